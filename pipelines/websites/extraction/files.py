"""A file of the site as a page."""

from pipelines.formats.documents.convert import convert_item, is_media
from pipelines.html.page import body_of, line_of
from pipelines.sdk import Item, ItemError, Source
from pipelines.sdk.content_types import HTML


def file_as_page(file: Item) -> None:
    """Convert a file. The page becomes its source too, since the account and Compare read a page there."""
    if is_media(file):
        raise ItemError("It is no document.")
    convert_item(file)
    if vars(file).pop("found", None):
        raise ItemError("It has other files inside it.")
    file.source, body = Source(file.content, file.content_type), body_of(file.html)
    if (first := body.select_one("*")) and line_of(first) == file.metadata.get("title") and not first.select_one("img"):
        first.decompose()  # Each target shows the title itself.
        file.replace(file.html.html, HTML)
    file.tidy()
