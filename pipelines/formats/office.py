"""The text and the title of PDF and Word files."""

from contextlib import closing
from io import BytesIO

from lxml.etree import _Element

from pipelines.formats.archives import MAX_FILE_BYTES, open_archive, read_member
from pipelines.html.trees import local_name, remove
from pipelines.sdk import ItemError
from pipelines.sdk.markup import parse_xml

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_pdf(content: bytes) -> tuple[str, str]:
    """The text, with an empty line between pages, and the recorded title or else the first line."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            pages = []
            for page in document:
                with closing(page), closing(page.get_textpage()) as text:
                    pages.append(text.get_text_bounded().strip())
            title = document.get_metadata_value("Title")
    except pypdfium2.PdfiumError as error:
        cause = "needs a password" if "password" in str(error).lower() else "is damaged, or is not a PDF"
        raise ItemError(f"The file {cause}.") from None
    # PDFium marks a hyphen that only broke a line.
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "")
    return text, title.strip() or text[:200].partition("\n")[0].strip()


def read_docx(content: bytes) -> tuple[str, str]:
    """The text, a paragraph a line and notes last, and the recorded title or else the paragraph in the style Title."""
    with open_archive(BytesIO(content), "The Word file", 5 * MAX_FILE_BYTES) as archive:
        names = archive.namelist()

        def parts(*beginnings: str) -> list[_Element]:
            chosen = [
                name for start in beginnings for name in names if name.startswith(start) and name.endswith(".xml")
            ]
            return [parse_xml(read_member(archive, archive.getinfo(name))) for name in chosen]

        if not (bodies := parts("word/document")):
            raise ItemError("This is a zip archive, but not a Word file.")
        bodies += parts("word/footnotes", "word/endnotes")
        title = "".join(each.findtext("{*}title") or "" for each in parts("docProps/core")).strip()
    lines = []
    for body in bodies:
        # A fallback repeats a text box for older programs, and moved text is also at its new place.
        remove(body, list(body.iter("{*}Fallback", "{*}moveFrom", "{*}tabs")))
        for paragraph in body.iter("{*}p"):
            lines.append(line := _own_text(paragraph).strip())
            style = paragraph.find("{*}pPr/{*}pStyle")
            if not title and style is not None and "Title" in style.values():
                title = line
    return "\n".join(filter(None, lines)), title


def _own_text(paragraph: _Element) -> str:
    """Without that of the text boxes that hang on it, which are paragraphs themselves."""
    pieces = paragraph.iter("{*}t", *(f"{{*}}{name}" for name in _CHARACTERS))
    own = (piece for piece in pieces if next(piece.iterancestors("{*}p")) is paragraph)
    return "".join(_CHARACTERS.get(local_name(piece)) or piece.text or "" for piece in own)
