import pytest

from pipelines.formats.media_types import DOCX
from pipelines.sdk import Item
from projects.errors import CpfError
from tests.support.tasks import after, attempt, body, docx, page, pdf, xml, zipped

LAYOUT = {"new.html": b"<title>{{title}}</title><style>p{color:red}</style><main>{{ content }}</main>by {{author|us}}"}


def test_content_is_laid_out_in_a_template_and_is_not_read_as_one():
    item = page("Hello <b>{{author}}</b>!", "<title>A &lt;/title></title>")
    after("apply-layout", item, resources=LAYOUT, template="new.html")
    assert body(item) == "<main>Hello <b>{{author}}</b>!</main>by us"
    assert item.html.select_one("title").text == "A </title>"


def test_a_layout_can_take_a_part_of_a_tidy_page():
    item = after("tidy", page("<nav>Menu</nav><article>Text</article>tail", title="T", author="<me>"))
    after("apply-layout", item, resources=LAYOUT, template="new.html", select="article")
    assert body(item) == "<main><article>Text</article></main>by &lt;me&gt;"
    assert item.text.startswith('<html xmlns="http://www.w3.org/1999/xhtml"')


def test_a_layout_that_would_lose_the_content_is_refused():
    with pytest.raises(CpfError, match=r"must have \{\{content}} once"):
        after("apply-layout", page("Text"), resources={"t": b"<p>{{body}}"}, template="t")
    with pytest.raises(CpfError, match="The page has no article"):
        after("apply-layout", page("Text"), resources=LAYOUT, template="new.html", select="article")


@pytest.mark.parametrize("tidy", [False, True])
def test_sanitising_leaves_nothing_that_runs(tidy):
    item = page(
        '<p id="a" onclick="x()">Hi <a href="javascript:x()">there</a><script>x()</script><iframe src="/x"></iframe>',
        '<title>T</title><script src="x()"></script><meta http-equiv="refresh" content="0;x()">',
    )
    after("sanitise", after("tidy", item) if tidy else item)
    assert body(item) == '<p id="a">Hi <a>there</a></p>'
    assert "x()" not in item.text and "<title>T</title>" in item.text
    assert item.media_type == ("application/xhtml+xml" if tidy else "text/html")


def test_embeds_can_be_kept():
    assert "<iframe" in after("sanitise", page('<iframe src="https://video.example/1"></iframe>'), embeds=True).text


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


def test_the_text_can_go_into_metadata_and_a_scan_is_kept():
    item = Item("/a.pdf", pdf(["One"]), "application/pdf")
    assert (after("convert-to-text", item, name="text").metadata, item.media_type) == (
        {"text": "One", "title": "One"},
        "application/pdf",
    )
    scan = Item("/scan.pdf", pdf([""]), "application/pdf")
    assert attempt("convert-to-text", scan).log == ["It has no text, and stays as it is."] and scan.content == pdf([""])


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
