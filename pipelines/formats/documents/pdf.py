"""PDF files, by way of PDFium: the lines of text on each page, with their places, sizes and links, and its pictures."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from html import escape
from io import BytesIO
from math import hypot
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pipelines.formats.documents.parts import Converted, NoTextError, join_surrogates, picture
from pipelines.formats.documents.pdf_layout import MARGIN, Line, Picture, lay_out
from pipelines.sdk import Item, ItemError

MIN_PICTURE_POINTS, MAX_PICTURE_PIXELS = 24, 40_000_000
CELL_GAP = 1.2  # Words that are this many times their size apart are in different columns.
_WORD = re.compile(r"\S+")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(\d\d)?(\d\d)?(\d\d)?(Z|[+-]\d\d)?'?(\d\d)?")


def convert(item: Item) -> Converted:
    try:
        with closing(pypdfium2.PdfDocument(item.content)) as document:
            pages = [_read_page(page) for page in document]
            said = document.get_metadata_dict()
    except pypdfium2.PdfiumError as error:
        cause = "needs a password" if "password" in str(error).lower() else "is damaged, or is not a PDF"
        raise ItemError(f"The file {cause}.") from None
    scanned = [number for number, (lines, pictures) in enumerate(pages, 1) if pictures and not lines]
    if not any(lines for lines, _ in pages) or 2 * len(scanned) > len(pages) + 1:
        raise NoTextError("The file is a scan or a drawing, with no text. Send it to an OCR service with call-service.")
    properties = {"title": said["Title"], "author": said["Author"]}
    properties |= {"date": _date(said["CreationDate"]), "modified": _date(said["ModDate"])}
    warnings = [f"These pages have only pictures: {', '.join(map(str, scanned[:50]))}."] if scanned else []
    repeats = Counter(each.html for _, pictures in pages for each in set(pictures))
    # A picture on most pages is a letterhead.
    own = [
        (lines, [each for each in pictures if repeats[each.html] <= max(2, len(pages) / 2)])
        for lines, pictures in pages
    ]
    return Converted(lay_out(own), properties, warnings=warnings)


def _read_page(page: Any) -> tuple[list[Line], list[Picture]]:
    with closing(page), closing(page.get_textpage()) as text:
        return list(_lines(page, text)), list(_pictures(page))


def _lines(page: Any, text: Any) -> Iterator[Line]:
    """Yield a page's lines. Calls into PDFium cost, so only columns and links are read a character at a time."""
    handle, links, height, at = text.raw, _links(page), page.get_height(), 0
    rect, matrix = raw.FS_RECTF(), raw.FS_MATRIX()

    def box(index: int) -> tuple[float, float, float, float]:
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    # PDFium marks a hyphen that only broke a line, and goes on with the next line as if it were the same.
    for written in re.split(r"(?<=\r\n)|(?<=[\x02\ufffe])", _characters(text)):
        start, at = at, at + len(written)
        if not (words := list(_WORD.finditer(written))):
            continue
        first, middle, last = (
            start + place for place in (words[0].start(), words[len(words) // 2].start(), words[-1].end() - 1)
        )
        raw.FPDFText_GetMatrix(handle, middle, matrix)
        size = round(raw.FPDFText_GetFontSize(handle, middle) * hypot(matrix.c, matrix.d), 1) or 1
        left, (_, bottom, _, top), right = box(first)[0], box(middle), box(last)[2]
        if not MARGIN < top / height < 1 - MARGIN and _is_artifact(handle, middle):
            continue
        near = [link for link in links if link[1] < (bottom + top) / 2 < link[3]]
        is_loose = right - left > (last - first + 1) * size * 0.62 + size
        cells, before = [(left, "")], left
        for word in words:
            markup = escape(word[0] if word[0].isascii() else join_surrogates(word[0]))
            if near or is_loose:
                begins, ends = box(start + word.start())[0], box(start + word.end() - 1)[2]
                cells += [(begins, "")] if begins - before > CELL_GAP * size else []
                before = ends
                if url := next((link[4] for link in near if link[0] <= (begins + ends) / 2 <= link[2]), ""):
                    markup = f'<a href="{escape(url)}">{markup}</a>'
            cells[-1] = cells[-1][0], f"{cells[-1][1]} {markup}".lstrip()
        is_bold = all(_is_bold(handle, index) for index in (first, middle, last))
        yield Line(cells, left, right, height - top, (height - top) / height, size, is_bold)


def _characters(text: Any) -> str:
    """Return the page's text, with each character at PDFium's index for it."""
    count = text.count_chars()
    if len(whole := text.get_text_range()) == count:
        return str(whole)
    return "".join(chr(min(raw.FPDFText_GetUnicode(text.raw, index), 0x10FFFF) or 0x20) for index in range(count))


def _is_bold(handle: Any, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    return bool(re.search(rb"(?i)bold|black|demi|medi\b|CMBX|SFBX", name.value))


def _is_artifact(handle: Any, index: int) -> bool:
    """Return whether a tagged PDF says that the character is no part of its content, as a running header is not."""
    shape, name = raw.FPDFText_GetTextObject(handle, index), ctypes.create_string_buffer(64)
    for number in range(raw.FPDFPageObj_CountMarks(shape)):
        mark = raw.FPDFPageObj_GetMark(shape, number)
        raw.FPDFPageObjMark_GetName(
            mark, ctypes.cast(name, ctypes.POINTER(raw.FPDF_WCHAR)), len(name), ctypes.c_ulong()
        )
        if name.raw.startswith("Artifact".encode("utf-16-le")):
            return True
    return False


def _links(page: Any) -> list[tuple[float, float, float, float, str]]:
    """Return the left, bottom, right and top of each link to the web, and its address."""
    links, position, link, rect = [], ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    address = ctypes.create_string_buffer(4096)
    while raw.FPDFLink_Enumerate(page.raw, position, ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if action and 1 < raw.FPDFAction_GetURIPath(page.pdf.raw, action, address, len(address)) <= len(address):
            raw.FPDFLink_GetAnnotRect(link, rect)
            bottom, top = sorted((rect.bottom, rect.top))
            links.append((rect.left, bottom, rect.right, top, address.value.decode(errors="replace")))
    return links


def _pictures(page: Any) -> Iterator[Picture]:
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        (left, bottom, right, top), (width, height) = image.get_bounds(), image.get_px_size()
        if min(right - left, top - bottom) >= MIN_PICTURE_POINTS and width * height <= MAX_PICTURE_PIXELS:
            if image.get_filters(skip_simple=True) == ["DCTDecode"]:
                markup = picture(bytes(image.get_data(decode_simple=True)), "image/jpeg")
            else:
                image.get_bitmap().to_pil().save(file := BytesIO(), "png", compress_level=1)
                markup = picture(file.getvalue(), "image/png")
            yield Picture(markup, page.get_height() - top)


def _date(written: str) -> datetime | None:
    with suppress(ValueError):
        if found := _DATE.match(written):
            year, month, day, hour, minute, second, zone, zone_minutes = found.groups("00")
            offset = "" if not found[7] else "Z" if zone == "Z" else f"{zone}:{zone_minutes}"
            return datetime.fromisoformat(f"{year}-{month}-{day}T{hour}:{minute}:{second}{offset}")
    return None
