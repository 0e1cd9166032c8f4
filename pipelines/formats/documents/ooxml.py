"""What Word, PowerPoint and Excel files share: a zip of XML parts, with properties, equations and diagrams."""

import re
from contextlib import suppress
from datetime import datetime
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element

from pipelines.formats.archives import MAX_FILE_BYTES, open_archive, read_member
from pipelines.formats.documents.pandoc import run_pandoc
from pipelines.sdk import ItemError
from pipelines.sdk.markup import parse_xml

MAX_TAGS = 2_000_000  # Some thousands of pages, which take about a gigabyte to read.
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_POWERPOINT_WRAPPER = "{http://schemas.microsoft.com/office/drawing/2010/main}m"
_PROPERTIES = {"title": "title", "author": "creator", "date": "created", "modified": "modified"}
_MARK = re.compile("\ue000(\\d+)\ue001")
_PACKAGE = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" Type='
    '"http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
    "</Relationships>"
)


def read_parts(content: bytes, max_tags: float = MAX_TAGS) -> dict[str, bytes]:
    """Return every part of a zipped document by its name, within the limits for an archive."""
    with open_archive(BytesIO(content), "The file", 5 * MAX_FILE_BYTES) as archive:
        parts = {member.filename: read_member(archive, member) for member in archive.infolist()}
    markup = [part for part in parts.values() if part[:100].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \r\n\t").startswith(b"<")]
    if any(b"<!ENTITY" in part[:100_000] for name, part in parts.items() if name.endswith((".xml", ".rels"))):
        raise ItemError("The file declares XML entities, which no office program does.")
    if (tags := sum(part.count(b"<") for part in markup)) > max_tags:
        raise ItemError(f"The file has {tags:,} tags of markup, and the limit is {max_tags:,}. Split it.")
    return parts


def packed(parts: dict[str, bytes]) -> BytesIO:
    """Return the parts as a zip that a library may open safely, since its sizes are true."""
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file


def read_properties(part: bytes | None, names: dict[str, str] = _PROPERTIES) -> dict[str, object]:
    """Return a document's title, author and dates from the part that has them. `names` gives each one's element."""
    properties: dict[str, object] = {}
    root = parse_xml(part) if part else etree.Element("none")
    for name, element in names.items():
        text = (root.findtext(f".//{{*}}{element}") or "").strip()
        with suppress(ValueError):
            properties[name] = datetime.fromisoformat(text) if name in ("date", "modified") and "T" in text else text
    return properties


def diagram_list(part: bytes) -> str:
    """Return the text of a SmartArt diagram's boxes as a list."""
    boxes = ("".join(text.text or "" for text in each.iter("{*}t")) for each in parse_xml(part).iter("{*}p"))
    return f"<ul>{''.join(f'<li>{escape(box)}</li>' for box in boxes if box.strip())}</ul>"


class Equations:
    """Takes equations out of a document before a library that would drop them reads it, and puts them back after."""

    def __init__(self) -> None:
        self._found: list[tuple[_Element, bool]] = []  # Each with whether it has a line of its own.

    def take_out(self, root: _Element, namespace: str) -> None:
        """Put a mark, in a run of text of this namespace, in the place of each equation."""
        for equation in list(root.iter(f"{_MATH}oMath")):
            parent: Any = equation.getparent()
            run = parent.makeelement(f"{{{namespace}}}r")
            etree.SubElement(run, f"{{{namespace}}}t").text = f"\ue000{len(self._found)}\ue001"
            self._found.append((equation, parent.tag == f"{_MATH}oMathPara"))
            parent.replace(equation, run)
        etree.strip_elements(root, f"{_MATH}oMathParaPr", with_tail=False)
        etree.strip_tags(root, f"{_MATH}oMathPara", _POWERPOINT_WRAPPER)

    def put_back(self, html: str) -> str:
        """Return the HTML with MathML for each mark. pandoc reads all the equations at once, as one document."""
        if not self._found:
            return html
        sources = (etree.tostring(equation, with_tail=False) for equation, _ in self._found)
        body = b"<w:p><w:r><w:t>cpf-next</w:t></w:r></w:p>".join(b"<w:p>%s</w:p>" % each for each in sources)
        document = b'<w:document xmlns:w="%s"><w:body>%s</w:body></w:document>' % (WORD.encode(), body)
        file = packed({"_rels/.rels": _PACKAGE.encode(), "word/document.xml": document})
        written = run_pandoc(file.getvalue(), "docx", "A file with equations").split("<p>cpf-next</p>")
        formulas = [_formula(html, *found) for html, found in zip(written, self._found, strict=True)]
        return _MARK.sub(lambda mark: "".join(formulas[int(mark[1]) : int(mark[1]) + 1]), html)


def _formula(html: str, equation: _Element, is_block: bool) -> str:
    """Return what pandoc made of an equation, or its bare text if that is nothing."""
    html = re.sub(r"</?p>", "", html).strip() or escape("".join(text.text or "" for text in equation.iter("{*}t")))
    return html.replace('display="inline"', 'display="block"') if is_block else html
