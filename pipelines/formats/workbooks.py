"""The cells of an Excel workbook, as the text that a CSV file of it would hold."""

import re
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time
from io import BytesIO
from typing import Any

from pipelines.formats.archives import MAX_FILE_BYTES, open_archive, read_member
from projects.errors import CpfError

Line = tuple[int, list[str]]  # A row's number, as a spreadsheet shows it, and its cells.


def read_sheets(content: bytes, name: str, wanted: str = "") -> dict[str, Iterator[Line]]:
    """Return the lines of the wanted sheet, or else of each visible one, by the sheet's name."""
    from openpyxl import load_workbook

    with open_archive(BytesIO(content), name, 5 * MAX_FILE_BYTES) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise CpfError(f"{name} is not an Excel workbook. Save it as .xlsx or .csv.")
        for member in archive.infolist():
            # openpyxl would unpack a part that lies about its size, and expand the entities of one that has them.
            if member.file_size <= MAX_FILE_BYTES and b"<!ENTITY" in read_member(archive, member):
                raise CpfError(f"{name} declares XML entities, which no spreadsheet does.")
    try:
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
    except Exception as error:
        raise _damaged(name, error) from None
    if not wanted:
        return {sheet.title: _lines(sheet, name) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    named = [sheet for sheet in book.worksheets if sheet.title.strip().casefold() == wanted.strip().casefold()]
    if not named:
        raise CpfError(f"{name} has no sheet {wanted!r}. Its sheets are {', '.join(book.sheetnames)}.")
    return {named[0].title: _lines(named[0], name)}


def _damaged(name: str, error: Exception) -> CpfError:
    return CpfError(f"{name} is a damaged workbook ({error}).")


def _lines(sheet: Any, name: str) -> Iterator[Line]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut the table short.
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [cell_text(cell.value, cell.number_format or "") for cell in cells]
    except Exception as error:
        raise _damaged(name, error) from None


def cell_text(value: object, number_format: str = "") -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case int() | float():
            digits = str(value) if isinstance(value, int) else f"{value:.15g}"
            # A code such as 00417 is often a number that is formatted with leading zeros.
            return digits.zfill(len(number_format)) if re.fullmatch("0+", number_format) else digits
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case date() | time():
            return value.isoformat()
    # Excel writes a control character, such as a carriage return, as _x000D_.
    return re.sub(r"_x(00[01][0-9A-F])_", lambda found: chr(int(found[1], 16)).strip("\0"), str(value))
