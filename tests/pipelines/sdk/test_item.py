import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pipelines.sdk import Item, ItemError

XHTML = "{http://www.w3.org/1999/xhtml}"


def tidied(markup, content_type="text/html"):
    item = Item("/", markup, content_type)
    item.tidy()
    return item


def test_reading_the_tree_leaves_the_bytes_and_changing_it_does_not():
    item = Item("/", "<P>caf\xe9".encode("latin-1"), "text/html; charset=ISO-8859-1")
    assert item.tree.xpath("string(//p)") == "café"
    assert item.content == b"<P>caf\xe9"
    item.tree.find(".//p").text += "s"
    assert "<p>cafés</p>" in item.text
    assert item.html.select_one("p").text == "cafés"


def test_plain_names_match_before_and_after_tidying_and_the_bytes_carry_the_namespace():
    item = tidied(b'<title></title><h1>One</h1><pre>&lt;html xmlns="http://www.w3.org/1999/xhtml"&gt;</pre>')
    again = Item("/", item.content, item.media_type)
    assert again.html.select_one("h1").text == "One"
    again.tree.xpath("//h1")[0].text = "Two"
    stored = etree.fromstring(again.content)
    assert stored.findtext(f".//{XHTML}h1") == "Two"
    assert "xmlns" in stored.findtext(f".//{XHTML}pre")


def test_tidy_keeps_the_words_of_prefixed_markup_and_around_control_characters():
    item = tidied(b"<p x:y=1>one\x0btwo <o:p>three</o:p><svg><a xlink:href=z></a><foreignObject><p>four</p></svg>")
    root = etree.fromstring(item.content)
    assert "".join(root.itertext()) == "one two threefour"
    assert len(root.findall(f".//{XHTML}p")) == 2


def test_xhtml_that_is_not_well_formed_is_read_as_html():
    assert "a\xa0b" in tidied(b"<html><p>a&nbsp;b<br></html>", "application/xhtml+xml").text


@pytest.mark.parametrize("spelled", ["<br/>", "<br\n/>", "<br></br>"])
def test_a_line_break_in_xhtml_is_one_however_it_is_spelled(spelled):
    item = Item("/", f'<html xmlns="{XHTML[1:-1]}"><body>a{spelled}b</body></html>', "application/xhtml+xml")
    assert item.html.select_one("body").inner_html == "a<br>b"


def test_a_tidied_page_stays_well_formed_under_another_media_type():
    item = tidied("<p>a<br>b&nbsp;")
    item.media_type = "application/xml"
    assert item.tree.findtext(f".//{XHTML}p") == "a"


PIECES = [
    *"<>&\"'=/: \n\0\x01é", "<p ", "<o:p", "<a:b:c ", "x:y", "xmlns", "xmlns:x", "xml:", "xml:id", "<svg ", "<math>",
    "<!--", "-->", "<?", "<?x:y ", "?>", "<![CDATA[", "]]>", "</", "<script>", "<table>", "<template>", "xlink:href",
    "<frameset>", "&#0;", "&#xFFFF;", "=1 ", '<ahref="http://x">',
]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=10, max_size=10))
def test_any_soup_becomes_well_formed_xhtml(soups):
    for soup in soups:
        item = tidied(soup.encode())
        assert etree.fromstring(item.content, etree.XMLParser(collect_ids=False)).tag == f"{XHTML}html"


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        ("“é”".encode("cp1252"), "text/plain; charset=iso-8859-1"),
        ("“é”".encode("utf-16"), "text/plain; charset=iso-8859-1"),
        ("“é”".encode("utf-8-sig"), "text/css"),
        ("“é”".encode(), "text/html; charset=nonsense"),
        ('<?xml version="1.0" encoding="macintosh"?><a>“é”</a>'.encode("mac-roman"), "text/xml"),
    ],
)
def test_text_is_decoded_as_a_browser_would(content, content_type):
    text = Item("/", content, content_type).text
    assert "“é”" in text
    assert "\ufeff" not in text


def test_xml_loads_no_outside_entity_and_no_bomb(tmp_path):
    (file := tmp_path / "private.txt").write_text("private")
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    for document in (
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{file.as_uri()}">]><a>&e;</a>',
        f'<!DOCTYPE a [<!ENTITY e0 "boom">{entities}]><a>&e9;</a>',
        "<a>" * 5000 + "</a>" * 5000,
    ):
        with pytest.raises(ItemError, match="not well-formed"):
            _ = Item("/", document.encode(), "application/xml").tree


def test_a_copy_is_untouched_by_later_changes():
    item = Item("/", b"<a><b/></a>", "application/xml", {"list": [1]})
    item.tree.set("x", "1")
    copy = item.copy()
    item.tree.clear(), item.metadata["list"].append(2)
    assert (copy.content, copy.metadata) == (b'<a x="1"><b/></a>', {"list": [1]})
