from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.sdk import Item
from projects.errors import CpfError
from tests.support.tasks import after, body, page


def test_replacing_changes_text_and_never_markup_or_scripts():
    item = page('<a href="/a">a</a> a<script>a</script><!--a-->')
    after("replace-text", item, text="a", replacement="<b>")
    assert body(item) == '<a href="/a">&lt;b&gt;</a> &lt;b&gt;<script>a</script><!--a-->'


def test_attributes_are_changed_when_xpath_selects_them():
    item = page('<a href="http://old/a">http://old/a</a>')
    after("replace-text", item, select="//a/@href", pattern=r"^http://old(/x)?/(\w+)", replacement=r"\1/né/\2")
    assert item.tree.find(".//a").get("href") == "/né/a" and ">http://old/a<" in item.text


def test_text_inside_nested_matches_is_changed_once():
    item = after("replace-text", page("a<div>a<div>a</div></div>"), select="div", text="a", replacement="aa")
    assert body(item) == "a<div>aa<div>aa</div></div>"


def test_plain_text_is_searched_whole():
    item = Item("/a", "Café\nCAFÉ".encode("cp1252"), "text/plain; charset=windows-1252")
    assert after("replace-text", item, pattern="(?i)café", replacement="thé").content == "thé\nthé".encode()


def test_a_group_that_the_pattern_lacks_is_refused():
    with pytest.raises(CpfError, match="no group 2"):
        after("replace-text", page(""), pattern="(a)", replacement=r"\2")


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See https://example.dev/a?x=1&y=2.", ["https://example.dev/a?x=1&y=2"]),
        ("(www.example.org) and <http://example.org/b>", ["http://www.example.org", "http://example.org/b"]),
        ("见https://example.org/a。好", ["https://example.org/a"]),
        ("Run setup.py, or write to desk@example.org", []),
        ("javascript://www.example.org/%0Aalert(1)", []),
    ],
)
def test_addresses_become_links(text, links):
    item = after("linkify", page(f"<p>{escape(text)}</p>"))
    assert [link.attr("href") for link in item.html.select("a") if "javascript" not in text] == links
    assert not item.html.select("a[href^=javascript]") and item.html.select_one("p").text == text


def test_code_and_links_are_left_alone_and_mail_is_an_option():
    kept = '<a href="/">www.example.org</a><code>http://example.org/</code>'
    item = after("linkify", page(f"{kept} desk@example.org"), email=True, rel="nofollow")
    assert body(item) == f'{kept} <a href="mailto:desk@example.org" rel="nofollow">desk@example.org</a>'


@given(
    st.lists(
        st.sampled_from(
            ["http://", "www.", "a.org", "/", "&", "&amp;", "&copy", ";", "<", ">", '"', " ", "(", ")", "@", "é", "."]
        )
    )
)
def test_linkifying_never_changes_the_text(pieces):
    text = "".join(pieces)
    assert after("linkify", page(f"<p>{escape(text)}</p>"), email=True).html.select_one("p").text == text
