"""PowerPoint files, by way of python-pptx: a section for each slide, with its shapes in reading order and its notes."""

from collections.abc import Iterator
from html import escape
from typing import Any

from pptx import Presentation

from pipelines.formats.documents.ooxml import Equations, diagram_list, packed, read_parts, read_properties
from pipelines.formats.documents.parts import Converted, lines, nested_list, picture, table
from pipelines.formats.values import as_text
from pipelines.sdk import Item

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_RUNNING = ("DATE", "FOOTER", "HEADER", "SLIDE_NUMBER")


def convert(item: Item) -> Converted:
    parts, equations, sections, hidden = read_parts(item.content), Equations(), [], 0
    for number, slide in enumerate(Presentation(packed(parts)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden += 1
            continue
        # python-pptx passes over a shape that has a fallback for older programs, as one with an equation does.
        for alternatives in list(slide.element.iter("{*}AlternateContent")):
            for shape in list(alternatives[0]):
                alternatives.addprevious(shape)
            alternatives.getparent().remove(alternatives)
        equations.take_out(slide.element, _DRAWING)
        title = slide.shapes.title
        heading = f"<h2>{escape(' '.join(title.text.split()))}</h2>" if title is not None and title.text.strip() else ""
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        remarks = f"<h3>Notes</h3>{_text(notes)}" if notes is not None and notes.text.strip() else ""
        sections.append(f'<div id="slide-{number}">{heading}{"".join(_shapes(slide.shapes, title))}{remarks}</div>')
    warnings = [f"Hidden slides are only in the original: {hidden}."] if hidden else []
    html = equations.put_back("<hr>".join(sections))
    return Converted(html, read_properties(parts.get("docProps/core.xml")), warnings=warnings)


def _shapes(shapes: Any, title: Any = None) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda each: (each.top or 0, each.left or 0)):
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if shape == title or role in _RUNNING:
            continue
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif shape.has_text_frame:
            yield _text(shape.text_frame, has_bullets=role in ("BODY", "OBJECT"))
        elif getattr(shape, "has_table", False):
            yield _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart)
        elif (diagram := shape.element.find(".//{*}relIds")) is not None:
            yield diagram_list(shape.part.related_part(diagram.get(f"{_RELATION}dm")).blob)
        elif (image := shape.element.find(".//{*}blip")) is not None and (relation := image.get(f"{_RELATION}embed")):
            part, alt = shape.part.related_part(relation), shape.element.find(".//{*}cNvPr").get("descr", "")
            yield f"<p>{picture(part.blob, part.content_type, ' '.join(alt.split()))}</p>"


def _text(frame: Any, *, has_bullets: bool = False) -> str:
    items = []
    for paragraph in frame.paragraphs:
        if markup := _paragraph(paragraph).strip():
            own = {each.tag.rpartition("}")[2] for each in paragraph._p.iterfind("{*}pPr/*")}
            is_item = "buNone" not in own and (has_bullets or "buChar" in own)
            tag = "ol" if "buAutoNum" in own else "ul" if is_item else ""
            items.append((paragraph.level, tag, markup if tag else f"<p>{markup}</p>"))
    return nested_list(items)


def _paragraph(paragraph: Any) -> str:
    runs, markup = {run._r: run for run in paragraph.runs}, ""
    for piece in paragraph._p.iterchildren("{*}r", "{*}br", "{*}fld"):
        text = "<br>" if piece.tag.endswith("}br") else escape(piece.findtext("{*}t") or "")
        if (run := runs.get(piece)) is not None and text.strip():
            text = f"<strong>{text}</strong>" if run.font.bold else text
            text = f"<em>{text}</em>" if run.font.italic else text
            text = f'<a href="{escape(address)}">{text}</a>' if (address := run.hyperlink.address) else text
        markup += text
    return markup


def _table(grid: Any) -> str:
    def cell(each: Any, tag: str) -> str:
        spans = f' colspan="{each.span_width}" rowspan="{each.span_height}"' if each.is_merge_origin else ""
        return f"<{tag}{spans}>{'<br>'.join(map(_paragraph, each.text_frame.paragraphs))}</{tag}>"

    rows = (
        "".join(cell(each, "td" if number else "th") for each in row.cells if not each.is_spanned)
        for number, row in enumerate(grid.rows)
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _chart(chart: Any) -> str:
    """Return a chart's figures as a table for each series."""
    has_title = chart.has_title and chart.chart_title.has_text_frame
    markup = f"<h3>{lines(chart.chart_title.text_frame.text)}</h3>" if has_title else ""
    for series in chart._chartSpace.iter("{*}ser"):
        name, labels, values = (
            {
                point.get("idx"): point.findtext("{*}v")
                for each in series.iterchildren(*tags)
                for point in each.iter("{*}pt")
            }
            for tags in (["{*}tx"], ["{*}cat", "{*}xVal"], ["{*}val", "{*}yVal"])
        )
        rows: list[list[str | None]] = [
            ["", " ".join(filter(None, name.values()))],
            *([labels.get(at), value] for at, value in values.items()),
        ]
        markup += table([escape(as_text(each)) for each in row] for row in rows)
    return markup
