import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from turbohtml import parse

from pipelines.html import references
from pipelines.http.urls import Cleaner, folder_of, origin_of, resolve, resolve_plain
from pipelines.websites.crawler import traps
from pipelines.websites.crawler.scope import EXCLUDED, NOT_INCLUDED, OTHER_HOST, OUTSIDE_FOLDER, Scope, names_a_file
from pipelines.websites.crawler.sitemaps import parse_sitemap

BASE = "http://town.example/a/b.html"
TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("reference", "encoding", "url"),
    [
        (" \n c.html#top\t", None, "http://town.example/a/c.html"),
        ("..\\d e.html", None, "http://town.example/d%20e.html"),
        ("HTTP://guest:pw@TOWN.example:80/x@y", None, "http://town.example/x@y"),
        ("é?q=é€", "windows-1252", "http://town.example/a/%C3%A9?q=%E9%80"),
        ("?q=中", "windows-1252", "http://town.example/a/b.html?q=%26%2320013%3B"),
        ("?q=똠", "EUC-KR", "http://town.example/a/b.html?q=%8Cc"),
        ("?q=é", "UTF-16LE", "http://town.example/a/b.html?q=%C3%A9"),
        ("mailto:clerk@town.example", None, None),
        ("http://[to follow]/", None, None),
    ],
)
def test_a_reference_is_read_as_a_browser_reads_it(reference, encoding, url):
    assert resolve(BASE, reference, encoding) == url


@given(
    st.text() | st.text("ab/\\.:?#@&=;%[] é"), st.sampled_from([None, "windows-1252", "Shift_JIS", "x-user-defined"])
)
def test_any_reference_resolves_to_nothing_or_to_a_url_that_stays_as_it_is(reference, encoding):
    if url := resolve(BASE, reference, encoding):
        assert resolve(BASE, url) == url and "#" not in url
        cleaned = Cleaner()(url)
        assert Cleaner()(cleaned) == cleaned
        assert folder_of(cleaned).startswith(f"{origin_of(url)}/")


@given(st.lists(st.sampled_from(["a", "b.c", "-", ".", "..", "", "%2e", "é", "x:", "?"]), max_size=6).map("/".join))
def test_the_short_cut_for_plain_paths_agrees_with_the_parser(reference):
    assert resolve_plain(folder_of(BASE), reference) in (None, resolve(BASE, reference))


@pytest.mark.parametrize(
    ("written", "cleaned"),
    [
        (f"/v.do;jsessionid={TOKEN}.n1?case=1", "/v.do?case=1"),
        ("/p?PHPSESSID=abc&id=3&utm_source=mail&fbclid=x", "/p?id=3"),
        ("/(S(lit3py55t21z5v55vlm25s55))/form.aspx", "/form.aspx"),
        (f"/topic.php?t=4&sid={TOKEN}", "/topic.php?t=4"),
        ("/files/?C=M;O=A", "/files/"),
        ("/article.php?sid=12&session=3", "/article.php?sid=12&session=3"),
        ("/wiki/Mercury_(planet)/?b=2&a=1", "/wiki/Mercury_(planet)/?b=2&a=1"),
    ],
)
def test_session_ids_and_tracking_go_and_what_chooses_the_page_stays(written, cleaned):
    assert Cleaner()(f"http://h{written}") == f"http://h{cleaned}"


def test_more_parameters_can_be_ignored_or_kept():
    assert Cleaner(["Sort*"], ["utm_id"])("http://h/?sortby=a&utm_id=1&utm_term=b") == "http://h/?utm_id=1"


@pytest.mark.parametrize(
    ("markup", "linked", "embedded"),
    [
        ('<a href="a#x">.</a><map><area href=b></map><img longdesc=c><link rel=next href=d>', "a b c d", ""),
        ("<img DATA-SRC=a.png><p data-url=b.mp3></p><p data-url=/no.html>", "", "a.png b.mp3"),
        ("""<p onclick="location='/a/'"><p onclick="if (confirm('Sure?')) location='/no/'">""", "/a/", ""),
        ("<frameset><frame src=a></frameset>", "", "a"),
        ('<iframe src=a srcdoc="<a href=b>"></iframe>', "b", "a"),
        ('<picture><source srcset="a,1.png 1x,b 2x"><img src=c lowsrc=d.gif></picture>', "", "a,1.png b c d.gif"),
        ('<img data-src=a.png data-srcset="b 1x, c 2x"><p data-bg="url(d.png)" data-lazy=true>', "", "a.png b c d.png"),
        ("<video src=a poster=b><track src=c></video><audio src=d></audio><embed src=e>", "", "a b c d e"),
        ("<object data=a><param name=Movie value=/b></object><applet codebase=j code=C.class>", "", "a /b j/C.class"),
        ("<style>@import 'a'; /* url(no) */ p{x:image-set('b' 1x)}</style><p style='x:url(c)'>", "", "a b c"),
        ("<link rel='Shortcut Icon' href=a><link rel=preconnect href=no><body background=b>", "", "a b"),
        ("<meta http-equiv=Refresh content=\"3;URL='a'\"><meta property=og:image content=b>", "a", "b"),
        ("<form action=no><input type=image src=a><select><option value=b.htm><option value=7>", "b.htm", "a"),
        ("<a href=\"javascript:pop('a.htm',1)\" onclick=\"go('no.htm?'+id); go(dir + 'no.htm')\">", "a.htm", ""),
    ],
)
def test_addresses_are_found_wherever_a_browser_finds_them(markup, linked, embedded):
    for source in (b"", markup.encode(), markup.encode("utf-16")):
        found = references.in_page(parse(markup), source)
        assert (found.linked, found.embedded) == (set(linked.split()), set(embedded.split()))


def test_by_default_pages_come_from_the_folder_and_files_from_the_site_and_its_aliases():
    scope = Scope("http://town.example/docs/start.html", asset_hosts=["https://cdn.example/"])
    assert scope.skip_reason("https://www.town.example/docs/a", anywhere=False) is None
    assert scope.skip_reason("http://town.example/news/a", anywhere=False) == OUTSIDE_FOLDER
    assert scope.skip_reason("http://town.example/news/a", anywhere=True) is None
    assert scope.skip_reason("http://town.example:8080/docs/a", anywhere=True) == OTHER_HOST
    assert scope.skip_reason("http://cdn.example/a", anywhere=True) is None
    assert scope.skip_reason("http://cdn.example/docs/a", anywhere=False) == OTHER_HOST
    assert scope.at_home("https://www.town.example/a?b") == "http://town.example/a?b"


def test_include_replaces_the_folder_and_exclude_wins_over_all_but_the_start():
    scope = Scope("http://h/docs/", include=[re.compile("/news/")], exclude=[re.compile(r"/docs/|\.zip$")])
    urls = "http://h/docs/", "http://h/news/a", "http://h/about", "http://h/news/a.zip"
    assert [scope.skip_reason(url, anywhere=False) for url in urls] == [None, None, NOT_INCLUDED, EXCLUDED]


def test_a_suffix_tells_a_file_from_a_page():
    names = "a.PDF", "a.tar.gz?v=1", "a.shtml", "a.php?f=b.pdf", "v1.2", "a/"
    assert [names_a_file(f"http://h.example/{name}") for name in names] == [True, True, False, False, False, False]
    assert not names_a_file("http://h.example/")


def test_a_url_that_repeats_itself_is_a_trap_but_a_date_is_not():
    assert traps.malformed("http://h/a/b/a/b/a/b/a/b/") == traps.REPEATING_PATH
    assert traps.malformed("http://h/?x=1&x=1&x=1&x=1") == traps.REPEATING_PATH
    assert traps.malformed("http://h/?back=" + "%25" * 700) == traps.TOO_LONG
    assert traps.malformed("http://h/news/01/01/01/01/news") is None


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_sloppy_sitemap_is_read(pack):
    xml = b"\n<?xml version='1.0'?><urlset><url><loc> /a?b=1&c=2&amp;d </loc></url><url><loc><![CDATA[/e?f&g]]></loc>"
    assert parse_sitemap(pack(xml)).pages == ["/a?b=1&c=2&d", "/e?f&g"]
    assert parse_sitemap(pack(b"http://h/a\r\nhttp://h/b\r\n")).pages == ["http://h/a", "http://h/b"]


@given(st.sampled_from([b"", b"\x1f\x8b", b"<urlset>", b"<html>"]), st.binary())
def test_what_is_no_sitemap_is_refused_with_a_cause(start, rest):
    try:
        assert parse_sitemap(start + rest).sitemaps == []
    except ValueError as error:
        assert str(error).startswith("it")
