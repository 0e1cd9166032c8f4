import pytest

from pipelines.formats.media_types import DOCX
from pipelines.sdk import Item
from projects.errors import CpfError
from tests.support.tasks import after, docx, page, pdf, xml, zipped


def test_a_page_becomes_markdown():
    item = after("convert-to-markdown", page("<h1>Top</h1><p>Some <b>bold</b>", "<title>T</title>"))
    assert (item.media_type, item.text.strip(), item.metadata) == (
        "text/markdown",
        "# Top\n\nSome **bold**",
        {"title": "T"},
    )


WORD = """<w:p><w:pPr><w:pStyle w:val="Title"/><w:tabs><w:tab/></w:tabs></w:pPr>
<w:r><w:t>O</w:t><w:t>ne</w:t></w:r></w:p>
<w:tbl><w:tr><w:tc><w:p><w:del><w:r><w:delText>Gone</w:delText></w:r></w:del>
<w:r><w:t>Two</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"""


@pytest.mark.parametrize(
    ("item", "title"),
    [
        (page("<p>One</p><script>x()</script><style>p{}</style><p>Two</p>", "<title>T</title>"), "T"),
        (page("<p>One<p>Two", "<title>T</title>", title="Kept"), "Kept"),
        (xml("<a><b>One</b><!--c--><b>Two</b></a>"), None),
        (Item("/a.pdf", pdf(["One", "Two"], "Report"), "application/pdf"), "Report"),
        (Item("/a.pdf", pdf(["One", "Two"]), "application/pdf"), "One"),
        (Item("/a.docx", docx(WORD, "Report"), DOCX), "Report"),
        (Item("/a.docx", docx(WORD), DOCX), "One"),
    ],
)
def test_text_and_title_are_taken_from_pages_xml_pdf_and_word(item, title):
    after("convert-to-text", item)
    assert (item.media_type, item.text.split(), item.metadata.get("title")) == ("text/plain", ["One", "Two"], title)


def test_the_text_can_go_into_metadata():
    item = Item("/a.pdf", pdf(["One"]), "application/pdf")
    assert (after("convert-to-text", item, name="text").metadata, item.media_type) == (
        {"text": "One", "title": "One"},
        "application/pdf",
    )


@pytest.mark.parametrize(
    ("content", "media_type", "cause"),
    [
        (b"%PDF-1.4 cut", "application/pdf", "damaged"),
        (b"text", DOCX, "damaged"),
        (zipped({"a": ""}), DOCX, "not a Word"),
    ],
    ids=range(3),
)
def test_a_damaged_file_fails_with_the_cause(content, media_type, cause):
    with pytest.raises(CpfError, match=cause):
        after("convert-to-text", Item("/a", content, media_type))
