"""OpenDocument text files, by way of pandoc."""

from html import escape

from lxml import etree
from lxml.etree import _Element
from turbohtml import parse

from pipelines.formats.documents.ooxml import packed, read_parts, read_properties
from pipelines.formats.documents.pandoc import run_pandoc, with_pictures
from pipelines.formats.documents.parts import Converted
from pipelines.html.page import body_of
from pipelines.sdk import Item, ItemError
from pipelines.sdk.markup import parse_xml

_PROPERTIES = {"title": "title", "author": "initial-creator", "date": "creation-date", "modified": "date"}


def convert(item: Item) -> Converted:
    parts = read_parts(item.content)
    if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise ItemError("The file needs a password.")
    root = parse_xml(parts["content.xml"])
    etree.strip_elements(root, "{*}tracked-changes", "{*}annotation", with_tail=False)
    # pandoc skips what is in these.
    etree.strip_tags(root, "{*}table-header-rows", "{*}table-rows", "{*}table-row-group")
    parts["content.xml"] = etree.tostring(root)
    html = run_pandoc(packed(parts).getvalue(), "odt", "An ODT file")
    html += _passed_over(root, html)
    return Converted(with_pictures(html, parts), read_properties(parts.get("meta.xml"), _PROPERTIES))


def _passed_over(root: _Element, html: str) -> str:
    """Return the paragraphs that pandoc left out, as it does those in some frames and indexes."""
    shown = "".join(body_of(parse(html)).text.split())
    markup = []
    for paragraph in root.iter("{*}p", "{*}h"):
        own = [text for text in paragraph.xpath("text() | *[not(.//*[local-name()='p'])]//text()") if text.strip()]
        if not all("".join(text.split()) in shown for text in own):
            markup.append(f"<p>{escape(''.join(own))}</p>")
    return "".join(markup)
