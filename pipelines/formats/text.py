"""The text that a person would read in an item."""

from turbohtml import parse

from pipelines.html.page import body_of, head_title
from pipelines.sdk import Item
from pipelines.sdk.content_types import is_text


def text_and_title(item: Item) -> tuple[str, str] | None:
    """Return the text and the title of a page, a text or a document. A picture, a scan or an unknown file has none."""
    if item.is_page:
        return body_of(item.html).to_text(), head_title(item.html)
    if item.is_markup:
        return "\n".join(filter(None, map(str.strip, item.tree.itertext()))), ""
    if is_text(item.media_type):
        return item.text, ""
    from pipelines.formats.documents.convert import convert, is_media, is_readable
    from pipelines.formats.documents.parts import NoTextError

    try:
        page = convert(item) if not is_media(item) and is_readable(item) else None
    except NoTextError:
        return None
    return (body_of(parse(page.html)).to_text(), page.metadata.get("title", "")) if page else None
