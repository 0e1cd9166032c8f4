"""EPUB books: their chapters, in order, as one page."""

from posixpath import dirname, join, normpath
from urllib.parse import unquote, urlsplit

from pipelines.formats.documents.ooxml import read_parts, read_properties
from pipelines.formats.documents.parts import Converted, data_url
from pipelines.formats.media_types import media_type_of
from pipelines.html.page import body_of
from pipelines.sdk import Item, ItemError
from pipelines.sdk.content_types import XHTML
from pipelines.sdk.markup import parse_xml

_PROPERTIES = {"title": "title", "author": "creator", "date": "date", "modified": "meta[@property='dcterms:modified']"}


def convert(item: Item) -> Converted:
    parts = read_parts(item.content)
    package_name = next(parse_xml(parts["META-INF/container.xml"]).iter("{*}rootfile")).attrib["full-path"]
    package = parse_xml(parts[package_name])
    names = {each.get("id"): _beside(package_name, each.get("href", "")) for each in package.iter("{*}item")}
    chapters = {names[each.get("idref")]: f"part-{number}" for number, each in enumerate(package.iter("{*}itemref"), 1)}
    if any(f'URI="{name}"'.encode() in parts.get("META-INF/encryption.xml", b"") for name in chapters):
        raise ItemError("The book is encrypted.")
    html = "".join(_chapter(name, chapters, parts) for name in chapters)
    return Converted(html, read_properties(parts[package_name], _PROPERTIES))


def _chapter(name: str, chapters: dict[str, str], parts: dict[str, bytes]) -> str:
    """Return a chapter as HTML. Each anchor starts with its chapter's, so that none is repeated in the page."""

    def relink(link: str) -> str:
        path, _, fragment = link.partition("#")
        if urlsplit(path).scheme:
            return link
        if (target := _beside(name, path) if path else name) in chapters:
            return f"#{chapters[target]}{fragment and f'-{fragment}'}"
        return data_url(parts[target], media_type_of(target)) if target in parts else link

    body = body_of(Item(name, parts[name], XHTML).html)
    for element in body.select("[id], a[name]"):
        element.attrs["id"] = f"{chapters[name]}-{element.attr('id') or element.attr('name')}"
    body.rewrite_links(relink)
    return f'<div id="{chapters[name]}">{body.inner_html}</div>'


def _beside(name: str, link: str) -> str:
    return normpath(join(dirname(name), unquote(link)))
