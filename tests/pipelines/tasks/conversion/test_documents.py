"""Documents of each format, made here, become XHTML with their structure, or fail with the cause."""

import subprocess
import tracemalloc
from email.message import EmailMessage
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from turbohtml import parse

from pipelines.formats.documents.parts import nested_list
from pipelines.formats.media_types import media_type_of
from pipelines.sdk import Item
from projects.errors import CpfError
from tests.support.tasks import after, attempt, docx, pdf, workbook, zipped

SURVEY = """---
title: Lock survey
author: Works office
---
# Findings

The gates leak,[^1] as [the plan](https://example.org/plan) feared.

- Top lock
- Bottom lock

| Lock | Depth |
|---|---|
| Top | 2.5 |

![A gate](gate.png)

[^1]: Measured in March.
"""


def picture():
    Image.new("RGB", (40, 30), "blue").save(file := BytesIO(), "png")
    return file.getvalue()


def item_of(name, content):
    return Item(f"/{name}", content, media_type_of(name))


def converted(name, content):
    item = after("convert-to-html", item_of(name, content))
    assert item.media_type == "application/xhtml+xml"
    return item


def texts(item, selector):
    return [" ".join(each.text.split()) for each in item.html.select(selector)]


@pytest.fixture
def written(program, tmp_path):
    """Markdown as a file of another format."""

    def written(ending, markdown=SURVEY):
        (tmp_path / "gate.png").write_bytes(picture())
        command = [program("pandoc"), "--standalone", "--output", f"survey.{ending}"]
        subprocess.run(command, input=markdown.encode(), cwd=tmp_path, check=True)
        return (tmp_path / f"survey.{ending}").read_bytes()

    return written


@pytest.mark.parametrize("ending", ["docx", "odt", "rtf", "epub", "md"])
def test_a_document_keeps_its_structure(ending, written):
    item = converted(f"survey.{ending}", SURVEY.encode() if ending == "md" else written(ending))
    assert "Findings" in texts(item, "h1") and "2.5" in texts(item, "td")
    assert any("Bottom lock" in each for each in texts(item, "li" if ending != "rtf" else "p, li"))
    assert item.html.select_one("a[href='https://example.org/plan']")
    assert item.html.select_one("img").attr("src").startswith("gate.png" if ending == "md" else "data:image/png")
    assert "Measured in March." in item.text and item.html.select_one("a[href^='#']")
    assert ending == "rtf" or (item.metadata["title"], item.metadata["author"]) == ("Lock survey", "Works office")


@pytest.mark.parametrize("ending", ["docx", "pptx"])
def test_equations_become_mathml_and_tex_and_need_pandoc(ending, written, monkeypatch):
    content = written(ending, "## Flow\n\nIt is $\\frac{a}{b}$ or $x^2$ in all.\n\n$$\\sqrt{y}$$")
    assert converted(f"a.{ending}", content).html.select_one("math[display=block] msqrt")
    assert len(converted(f"a.{ending}", content).html.select("math mfrac, math msup")) == 2
    assert (
        "It is $\\frac{a}{b}$ or $x^{2}$ in all." in after("convert-to-markdown", item_of(f"a.{ending}", content)).text
    )
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CpfError, match="needs the program pandoc"):
        converted(f"a.{ending}", content)


def test_rtf_is_known_under_another_name_and_keeps_rows_that_share_their_cells(program):
    program("pandoc")
    rows = rb"\trowd\cellx900\cellx1800\pard\intbl a\cell b\cell\row\pard\intbl c\cell d\cell\row"
    item = converted(
        "a.doc", rb"{\rtf1\ansi{\info{\title Caf\'e9\u-10180?\u-8311?}{\creatim\yr2026\mo3\dy1}}{%s}}" % rows
    )
    assert texts(item, "tr") == ["a b", "c d"]
    assert item.metadata == {"title": "Café🎉", "date": "2026-03-01T00:00:00"}


def test_slides_keep_their_lists_tables_charts_pictures_and_notes_but_not_a_hidden_slide():
    deck = Presentation()
    slide, hidden = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    slide.shapes.title.text, hidden.shapes.title.text = "Locks <b>", "Draft"
    hidden.element.set("show", "0")
    slide.placeholders[1].text = "Top\nIts gates"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    slide.shapes.add_table(2, 2, 0, 0, 900, 900).table.cell(1, 1).text = "2.5"
    figures = CategoryChartData()
    figures.categories = ["March"]
    figures.add_series("Boats", [41])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900, 900, figures)
    slide.shapes.add_picture(BytesIO(picture()), 0, 0)
    slide.notes_slide.notes_text_frame.text = "Speak slowly."
    deck.save(file := BytesIO())
    item = item_of("a.pptx", file.getvalue())
    assert attempt("convert-to-html", item).log == ["Hidden slides are only in the original: 1."]
    assert texts(item, "h2") == ["Locks <b>"] and texts(item, "li li") == ["Its gates"]
    assert {"2.5", "March", "41"} <= set(texts(item, "td")) and "Speak slowly." in texts(item, "p")
    assert item.html.select_one("img") and item.metadata["title"] == "Locks <b>"


def test_a_workbook_has_a_table_for_each_sheet():
    item = converted("a.xlsx", workbook(Locks=[["Survey"], [], ["Lock", None, "Depth"], ["Top", None, 2.0]], Empty=[]))
    assert (texts(item, "h2"), texts(item, "p")) == (["Locks"], ["Survey"])
    assert (texts(item, "th"), texts(item, "td")) == (["Lock", "Depth"], ["Top", "2"])


def test_a_pdf_gives_headings_paragraphs_lists_and_tables_without_its_running_lines():
    def page(number, *lines):
        return [(9, 50, 30, "Canal trust, annual report"), *lines, (9, 300, 760, f"Page {number}")]

    first = [
        (18, 50, 120, "Findings"),
        (10, 50, 150, "The gates of the top lock leak, and so"),
        (10, 50, 162, "do those of the"),
    ]
    second = [(10, 50, 120, "bottom lock."), (10, 50, 150, "- Mend them."), (10, 50, 162, "- Paint them.")]
    cells = [(10, left, top, f"{text}{top}") for top in (200, 214) for left, text in ((50, "Lock "), (200, "m "))]
    item = converted("a.pdf", pdf([page(1, *first), page(2, *second, *cells)], "\\(anonymous\\)"))
    assert texts(item, "h1") == ["Findings"] == [item.metadata["title"]]
    assert texts(item, "p") == ["The gates of the top lock leak, and so do those of the bottom lock."]
    assert (texts(item, "li"), texts(item, "td")) == (["Mend them.", "Paint them."], ["Lock 214", "m 214"])


def mail(*attachments):
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = (
        "Agenda ☂",
        "Clerk <clerk@example.org>",
        "1 Mar 2026 09:00 +0100",
    )
    message.set_content("Dredging")
    message.add_alternative(
        '<ul><li>Dredging<img src="cid:gate" onerror="go()"></ul><script>go()</script>', subtype="html"
    )
    message.get_payload()[1].add_related(picture(), "image", "png", cid="<gate>")
    for name, content in attachments:
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return bytes(message)


def test_a_message_is_a_page_and_each_attachment_an_item():
    item = converted("a.eml", mail(("../silt.txt", b"A metre deep."), ("silt.txt", b"Two.")))
    assert item.metadata == {"title": "Agenda ☂", "author": "Clerk", "date": "2026-03-01T09:00:00+01:00"}
    assert texts(item, "li")[0] == "Dredging" and "go()" not in item.text and "data:image/png" in item.text
    assert [(each.uri, each.media_type, each.content) for each in item.found] == [
        ("/a.eml/silt.txt", "text/plain", b"A metre deep."),
        ("/a.eml/2/silt.txt", "text/plain", b"Two."),
    ]


def unpack(item):
    for member in after("convert-to-html", item).found:
        unpack(member)


def nested(levels, copies):
    return zipped(
        {f"{number}.zip": nested(levels - 1, copies) for number in range(copies)} if levels else {"a.txt": "a"}
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: nested(6, 1), "nested more than 5 deep"),
        (lambda: zipped({f"{number}.png": "" for number in range(10_001)}), "holds too much"),
        (
            lambda: zipped(dict.fromkeys(["a.zip", "b.zip", "c.zip"], zipped({"a.txt": bytes(70_000_000)}))),
            "would unpack",
        ),
    ],
    ids=["deep", "many", "large"],
)
def test_an_archive_past_its_limits_is_refused_in_little_memory(make, cause):
    item = item_of("a.zip", make())
    tracemalloc.start()
    try:
        with pytest.raises(CpfError, match=cause):
            unpack(item)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("task", ["convert-to-html", "convert-to-markdown", "convert-to-text"])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf([""]), "scan"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        ("old.doc", b"\xd0\xcf\x11\xe0", "application/msword cannot be read"),
        ("plan.dwg", b"AC1032", "cannot be read"),
        ("empty.docx", b"", "empty"),
        ("cut.docx", docx("<w:p>"), "damaged"),
        ("cut.pptx", zipped({"ppt/presentation.xml": ""}), "damaged"),
        ("note.eml", b"no headers here", "not an e-mail"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_fails_with_the_cause(task, name, content, cause):
    with pytest.raises(CpfError, match=cause):
        after(task, item_of(name, content))


def test_a_document_with_more_markup_than_can_be_read_is_refused():
    with pytest.raises(CpfError, match="tags of markup"):
        converted("a.docx", docx("<w:p/>" * 2_000_001))


def test_an_opendocument_workbook_gives_whole_numbers_as_such():
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    row = '<table:table-row><table:table-cell office:value-type="float" office:value="89"/></table:table-row>'
    sheet = f'<office:body><office:spreadsheet><table:table table:name="Locks">{row}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}>{sheet}</office:body></office:document-content>"
    parts = {"mimetype": media_type_of(".ods"), "META-INF/manifest.xml": "<a/>", "content.xml": content}
    assert texts(converted("a.ods", zipped(parts)), "h2, th") == ["Locks", "89"]


def test_plain_text_stays_text():
    item = converted("a.txt", "Café <b>\r\nnext\r\n\r\nTop\t2.5\r\n".encode("cp1252"))
    assert (item.html.select_one("p").inner_html, texts(item, "pre")) == ("Café &lt;b&gt;<br>next", ["Top 2.5"])


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["", "ul", "ol"]))))
def test_lists_of_any_depths_keep_each_item_in_its_order_and_kind(items):
    page = parse(nested_list((depth, tag, f"<b>{number}</b>") for number, (depth, tag) in enumerate(items)))
    found = [(each.text, each.parent.parent.tag if each.parent.tag == "li" else "") for each in page.select("b")]
    assert found == [(str(number), tag) for number, (_, tag) in enumerate(items)]
