"""The HTML site and the built Hugo site, which say the same."""

import subprocess
from urllib.parse import unquote, urljoin, urlsplit

import pytest
import turbohtml
from lxml import etree

from pipelines.websites.export.targets.html.layout import read_layout
from projects.errors import CpfError
from tests.support.samples.gazette import gazette
from tests.support.samples.site_plans import export, listing, page, post, site

NEW = "https://new.example/town/"


def build(planned, folder, program):
    files = export(planned, folder)
    if planned.label == "Hugo":
        command = [program("hugo"), "--source", files, "--destination", files / "site", "--printPathWarnings"]
        said = subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
        assert "WARN" not in said
    return files / "site"


@pytest.fixture(scope="module", params=["html", "hugo"])
def root(request, tmp_path_factory, program):
    return build(gazette(request.param, site_url=NEW), tmp_path_factory.mktemp("site"), program)


def opened(root, url):
    return turbohtml.parse((root / url.strip("/") / "index.html").read_bytes())


def texts(node, selector):
    return [" ".join(each.text.split()) for each in node.select(selector)]


def links(root, url, selector):
    return [urljoin(NEW + url[1:], each.attr("href")).removeprefix(NEW) for each in opened(root, url).select(selector)]


def test_main_holds_the_title_the_featured_image_and_the_content_and_the_rest_stands_outside(root):
    flood = opened(root, "/2014/02/flood/")
    assert [each.tag for each in flood.select("main > *")] == ["h1", "img", "p"]
    assert (texts(flood, "main"), flood.select_one("main img").attr("alt")) == (["Flood & fire Text"], "The pier")
    assert texts(flood, "body > .byline") == ["3 February 2014 · The clerk"]
    assert links(root, "/2014/02/flood/", "[rel=author], [rel=tag], [rel=prev], [rel=next]") == [
        "author/the-clerk/", "category/town/river/", "tag/boats/", "2013/01/notice-21/",
    ]  # fmt: skip


def test_comments_are_threaded_relinked_and_stay_text(root):
    flood = opened(root, "/2014/02/flood/")
    assert texts(flood, "#comments > ol > li > .byline") == ["<A reader> 4 February 2014"]
    assert texts(flood, "#comment-7 #comment-8 div") == ["See this."]
    assert links(root, "/2014/02/flood/", "#comments a") == ["about/"]


def test_the_menu_is_the_old_one_with_its_nesting_and_without_what_is_gone(root):
    staff = opened(root, "/about/staff/")
    assert (texts(staff, ".menu > ul > li > a"), texts(staff, ".menu ul ul a")) == (
        ["About us", "More"], ["Staff", "Boats", "County"],
    )  # fmt: skip
    assert links(root, "/about/staff/", ".menu a[href]") == [
        "about/", "about/staff/", "tag/boats/", "https://county.example/",
    ]  # fmt: skip


def test_listings_are_paged_newest_first_with_each_title_as_a_heading(root):
    for url in ("/news/", "/tag/boats/"):
        titles = texts(opened(root, url), "main h2") + texts(opened(root, f"{url}page/2/"), "main h2")
        assert titles == ["Flood & fire", *(f"Notice-{n}" for n in reversed(range(22)))]
    assert texts(opened(root, "/tag/boats/"), "main > p") == ["All about boats."]
    for url in ("/category/town/", "/2014/", "/2014/02/", "/author/the-clerk/"):
        assert texts(opened(root, url), "main h2") == ["Flood & fire"]


def test_the_feed_has_the_newest_posts(root):
    items = etree.parse(root / "feed.xml").findall("channel/item")
    assert [items[0].findtext(name) for name in ("title", "link", "pubDate", "description")] == [
        "Flood & fire", f"{NEW}2014/02/flood/", "Mon, 03 Feb 2014 09:00:00 +0100", "The river &lt;rose&gt;.",
    ]  # fmt: skip
    assert len(items) == 20


def assert_whole(root, planned):
    for path in root.rglob("index.html"):
        for link in turbohtml.parse(path.read_bytes()).links():
            url = urljoin(NEW + path.relative_to(root).as_posix(), link.url)
            file = root / unquote(urlsplit(url).path).removeprefix("/town/")
            assert "new.example" not in url or file.is_file() or (file / "index.html").is_file(), (path, link.url)
    for each in planned.tree.walk():
        assert texts(opened(root, unquote(each.target_url)), "main h1") == [each.title]


def test_every_planned_page_is_there_and_no_link_is_broken(root):
    assert_whole(root, gazette("html"))


@pytest.mark.parametrize("to", ["html", "hugo"])
def test_pages_may_lie_under_posts_and_listings_and_where_hugo_keeps_its_own(to, tmp_path, program):
    paths = ["/posts/", "/posts/a/", "/tagsoup/", "/2013/fair/map/", "/2013/plan/", "/blog/team/", "/x/index/", "/x/y/"]
    posts = post("/2013/fair/", terms=["Ünï & co", {"name": "Ale", "taxonomy": "drink"}]), post("/b/", terms=["γάτες"])
    planned = site(
        page("/"),
        listing("/blog/"),
        listing("/fun/"),
        post("/fun/a/"),
        page("/fun/b/"),
        *posts,
        *map(page, paths),
        to=to,
        site_url=NEW,
    )
    assert_whole(build(planned, tmp_path, program), planned)


def test_hugo_splits_a_sitemap_that_is_too_long(tmp_path, program):
    files, limit = export(gazette("hugo"), tmp_path), {"HUGOxPARAMSxSITEMAP_LIMIT": "20"}
    subprocess.run([program("hugo"), "--source", files], env=limit, check=True, capture_output=True)
    parts = [each.text.rpartition("/")[2] for each in etree.parse(files / "public/sitemap.xml").iter("{*}loc")]
    urls = [each.text for part in parts for each in etree.parse(files / "public" / part).iter("{*}loc")]
    assert (len(parts), sorted(urls)) == (2, sorted(f"https://new.example{url}" for url in gazette("hugo").tree.pages))


def test_a_steps_field_reaches_the_front_matter_and_the_head(tmp_path):
    matter = (export(gazette("hugo"), tmp_path / "a") / "content/posts/2014/02/flood.md").read_text()
    assert {'fields: {"ward":"East"}', 'tags: ["boats"]', 'categories: ["river"]'} <= set(matter.splitlines())
    head = opened(export(gazette("html"), tmp_path / "b") / "site", "/2014/02/flood/")
    assert head.select_one("meta[name=ward]").attr("content") == "East"


def test_a_projects_layout_replaces_the_themes(tmp_path):
    layout = read_layout(
        "own.html", b"\xef\xbb\xbf<style>p { top: 0 }</style>{{title}}, {{ fields.ward }}: {{ content }}"
    )
    written = export(gazette("html", layout=layout), tmp_path) / "site/2014/02/flood/index.html"
    assert written.read_text() == "<style>p { top: 0 }</style>Flood &amp; fire, East: <p>Text</p>"


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"{{ title }}", "has no {{ content }}"), (b"{{ content }}{{ body }}", "has {{ body }}"), (b"\xff", "UTF-8")],
)
def test_a_layout_that_cannot_work_is_refused(content, message):
    with pytest.raises(CpfError, match=message):
        read_layout("own.html", content)
