"""The text that a person would read in an item."""

from pipelines.formats.media_types import DOCX
from pipelines.formats.office import read_docx, read_pdf
from pipelines.html.page import body_of, head_title
from pipelines.sdk import Item
from pipelines.sdk.content_types import is_text

READERS = {"application/pdf": read_pdf, DOCX: read_docx}


def text_and_title(item: Item) -> tuple[str, str] | None:
    """What a person would read in a page, an XML or text document, a PDF or a Word file. None for anything else."""
    if item.is_page:
        return body_of(item.html).to_text(), head_title(item.html)
    if item.is_markup:
        return "\n".join(filter(None, map(str.strip, item.tree.itertext()))), ""
    if item.media_type in READERS:
        return READERS[item.media_type](item.content)
    return (item.text, "") if is_text(item.media_type) else None
