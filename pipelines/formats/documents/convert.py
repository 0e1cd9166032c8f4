"""Choosing a document's converter, and making a clean page of what that gives."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from html import escape
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from django.utils.module_loading import import_string
from turbohtml import Element, parse

from pipelines.formats import media_types as types
from pipelines.formats.documents.members import items_of, list_of
from pipelines.formats.documents.parts import Converted, Member
from pipelines.html.page import body_of, line_of, parse_body
from pipelines.html.sanitising import sanitise
from pipelines.sdk import Item, ItemError
from pipelines.sdk.content_types import HTML, is_text
from projects.blobs import digest_of
from projects.errors import CpfError

CONVERTERS = {
    types.DOCX: "word.convert",
    types.PPTX: "slides.convert",
    types.XLSX: "sheets.convert_xlsx",
    types.XLS: "sheets.convert_other",
    types.ODS: "sheets.convert_other",
    "text/csv": "sheets.convert_csv",
    "text/tab-separated-values": "sheets.convert_csv",
    types.ODT: "odt.convert",
    types.RTF: "rtf.convert",
    types.EPUB: "epub.convert",
    types.PDF: "pdf.convert",
    types.MARKDOWN: "text.convert_markdown",
    "text/plain": "text.convert_plain",
    types.MAIL: "mail.convert",
    types.ZIP: "archive.convert",
}
_MEDIA = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/javascript")
_ZIP_PARTS = {"word/": types.DOCX, "ppt/": types.PPTX, "xl/": types.XLSX}
# What programs write where the author gave nothing.
_NO_VALUE = re.compile(
    r"(?i)\(?(anonymous|unspecified|untitled|unknown|none|no title|title|author|user|slide \d+|(document|book|sheet)\d*"
    r"|(powerpoint )?presentation\d*|word document)\)?"
    r"|microsoft \w+ - .*|.*\.(docx?|pptx?|xlsx?|odt|rtf|pdf|dvi|tex|indd|txt)"
)


@dataclass
class ConvertedPage:
    """A converted document."""

    body: str  # Sanitised HTML.
    metadata: dict[str, str]
    members: list[Member]
    warnings: list[str]

    @property
    def html(self) -> str:
        return f"<!DOCTYPE html><title>{escape(self.metadata.get('title', ''))}</title><body>{self.body}"


def is_media(item: Item) -> bool:
    """Return whether the item is a picture, a sound, a film or part of a site's design, and so no document."""
    return item.media_type.startswith(_MEDIA)


def is_readable(item: Item) -> bool:
    return format_of(item) in CONVERTERS or is_text(item.media_type)


def format_of(item: Item) -> str:
    """Return the media type that the content shows, or else the declared one. A `.doc` is often RTF, for instance."""
    start = item.raw[:1024]
    if start.startswith(b"PK\3\4") and isinstance(item.raw, bytes):
        with suppress(BadZipFile, NotImplementedError, ValueError), ZipFile(BytesIO(item.content)) as archive:
            names = archive.namelist()
            if "[Content_Types].xml" in names:
                return next((kind for part, kind in _ZIP_PARTS.items() if any(n.startswith(part) for n in names)), "")
            if "mimetype" in names:
                with archive.open("mimetype") as declared:
                    return declared.read(100).decode().strip()
        return types.ZIP if "zip" in item.media_type else item.media_type
    if start.lstrip().startswith(b"%PDF-"):
        return types.PDF
    if start.startswith(b"{\\rtf"):
        return types.RTF
    is_web_page = re.match(rb"(?i)\W*(!doctype html|html|table)", start) and not is_text(item.media_type)
    return HTML if is_web_page else item.media_type


def convert(item: Item) -> ConvertedPage:
    """Return the item as a page, and leave it as it is. Raises `CpfError` with the cause if it cannot be read."""
    if item.content.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in item.content:
        raise ItemError("The file needs a password.")
    if not item.content and not is_text(item.media_type):
        raise ItemError("The file is empty.")
    if (kind := format_of(item)) == HTML:
        converted = Converted(body_of(parse(item.content)).inner_html)
    elif kind in CONVERTERS or is_text(kind):
        converter = import_string(f"{__package__}.{CONVERTERS.get(kind, 'text.convert_code')}")
        try:
            converted = converter(item)
        except (CpfError, MemoryError):
            raise
        except Exception as error:  # Each library has its own ways to say that a file is not what it claims to be.
            raise ItemError(f"The file is damaged, or is not {kind} ({type(error).__name__}: {error}).") from None
    else:
        raise ItemError(
            f"The format {kind or item.media_type or 'of this file'} cannot be read. Save it as .docx, .xlsx, .pptx or "
            "PDF, or send it to a converter with call-service."
        )
    body = parse_body(converted.html)
    return ConvertedPage(sanitise(body), _metadata(converted, body), converted.members, converted.warnings)


def convert_item(item: Item) -> list[str]:
    """Make the item a page, with its members in `found`. Return warnings about what the page does not show."""
    page = convert(item)
    if members := items_of(item, page.members):
        page.body += list_of(item, members)
        item.found.extend(members)
        item.origin["members"] = {member.uri: digest_of(member.content) for member in members}
    item.metadata |= {name: value for name, value in page.metadata.items() if not item.metadata.get(name)}
    item.replace(page.html, HTML)
    return page.warnings


def _metadata(converted: Converted, body: Element) -> dict[str, str]:
    """Return the properties that say something. Failing a title, a heading or a short line at the top serves."""
    metadata = {}
    for name, value in converted.properties.items():
        if isinstance(value, datetime):
            metadata[name] = value.isoformat(timespec="seconds") if value.year > 1980 else ""
        elif (text := " ".join(str(value or "").split())) and not _NO_VALUE.fullmatch(text):
            metadata[name] = text
    first = body.select_one("h1, h2, h3, p, table, li")
    if "title" not in metadata and first and first.tag not in ("table", "li") and len(line := line_of(first)) <= 200:
        is_title = first.tag != "p" or (line[-1:].isalnum() and not first.select_one("br, sup, math"))
        metadata["title"] = line if is_title and not _NO_VALUE.fullmatch(line) else ""
    return {name: value for name, value in metadata.items() if value}
