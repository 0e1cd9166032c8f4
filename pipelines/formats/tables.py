"""Users' tables, as people save them: the one reader of CSV and Excel files, and the one writer of CSV."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import chain, dropwhile, islice
from typing import IO

from pipelines.formats.archives import MAX_FILE_BYTES, check_size
from pipelines.formats.workbooks import Line, read_sheets
from pipelines.sdk.decoding import decode
from projects.errors import CpfError

SEPARATORS = ",;\t|"
SAMPLE = 100  # The header lies among this many rows that are not empty.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # How exports keep Excel from dropping leading zeros.

csv.field_size_limit(MAX_FILE_BYTES)


class Row(dict[str, str]):
    """Every column's cell, without the spaces around it. `number` is the row's in a spreadsheet."""

    number = 0


@dataclass
class Table:
    """`headings` maps each column's name to its heading as written. The rows can be gone through once."""

    headings: dict[str, str]
    rows: Iterator[Row]

    def __iter__(self) -> Iterator[Row]:
        return self.rows


def column_name(heading: str) -> str:
    """`Source URL`, `source-url` and `SOURCE_URL` all name the column `source_url`."""
    text = unicodedata.normalize("NFKC", heading).casefold()
    words = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text).split()
    return "_".join(words) or text.strip()


def read_table(content: bytes, name: str, required: Collection[str] = (), *, sheet: str = "") -> Table:
    """Read CSV with any usual separator, or an Excel workbook. `name` is the file's, for messages.

    The header is the first row that has the `required` columns, or else the first that is as wide as the table. What
    is above it, empty rows and repeats of it are passed over. Faults raise `CpfError`, some only at their row.
    """
    check_size(name, len(content))
    wanted = {column_name(heading) for heading in required}
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise CpfError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or .csv, without a password.")
    sheets = read_sheets(content, name, sheet) if content.startswith(b"PK\3\4") else [_csv(content, name, wanted)]
    seen: list[Line] = []
    for lines in map(_filled, sheets):
        sample = list(islice(lines, SAMPLE))
        if (at := _header_at(sample, wanted)) is not None:
            return _table(sample[at], chain(sample[at + 1 :], lines), name)
        seen = seen or sample
    if not seen:
        raise CpfError(f"{name} is empty.")
    nearest = max(seen, key=lambda line: len(wanted & _names(line))) if wanted else seen[0]
    nearest = nearest if wanted & _names(nearest) else seen[_header_at(seen, set()) or 0]
    missing, found = ", ".join(sorted(wanted - _names(nearest))), ", ".join(filter(None, nearest[1]))
    raise CpfError(f"{name} needs a header row with the column {missing}. Row {nearest[0]} has: {found[:200]}.")


def read_lookup(
    content: bytes, name: str, key: str, value: str, fold: Callable[[str], str] = str
) -> dict[str, list[str]]:
    """From each cell of the `key` column, after `fold`, to the different cells beside it in the `value` column.

    A key may have several rows. An empty value adds nothing to its list, and a value with no key is a fault.
    """
    key, value = column_name(key), column_name(value)
    lookup: dict[str, list[str]] = {}
    for row in read_table(content, name, (key, value)):
        if row[key]:
            values = lookup.setdefault(fold(row[key]), [])
            if row[value] and row[value] not in values:
                values.append(row[value])
        elif row[value]:
            raise CpfError(f"{name}, row {row.number}: {row[value]!r} has nothing beside it in the column {key}.")
    return lookup


def write_csv(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """The first row is the header. Open the file with `newline=""`, and as `utf-8-sig` if it is meant for Excel."""
    csv.writer(file).writerows(map(as_cell, row) for row in rows)


def as_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` takes off again."""
    text = "" if value is None else str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _csv(content: bytes, name: str, wanted: set[str]) -> Iterator[Line]:
    text = decode(content)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise CpfError(f"{name} is not a table, or has a NUL character in line {line}. Save it as .csv or .xlsx.")
    if text.startswith("```"):  # As copied from a Markdown page.
        text = text.rstrip().removesuffix("```")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        return _split(text[declared.end() :], declared[1], name)

    def fit(separator: str) -> tuple[bool, float, int]:
        """Is there a header, how many rows does it suit, and how wide is it?"""
        sample: list[Line] = []
        with suppress(CpfError):
            sample.extend(islice(_filled(_split(text[:1_000_000], separator, name)), SAMPLE))
        if (at := _header_at(sample, wanted)) is None:
            return False, 0, 0
        width, rows = _width(sample[at]), sample[at:]
        suited = sum(_width(line) <= width and (len(line[1]) > 1 or width == 1) for line in rows) / len(rows)
        # Any separator that the file lacks suits it as a single column, so that counts for less.
        return True, suited if width > 1 else suited / 2, width

    return _split(text, max(SEPARATORS, key=fit), name)


def _split(text: str, separator: str, name: str) -> Iterator[Line]:
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error:
        raise CpfError(
            f"{name}, row {number + 1}: a quoted cell is not closed, or goes on after its closing quotation mark. "
            "Write a quotation mark inside a cell twice."
        ) from None


def _filled(lines: Iterator[Line]) -> Iterator[Line]:
    for number, cells in lines:
        if any(cells := [_plain(cell.strip()) for cell in cells]):
            yield number, cells


def _plain(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:].lstrip()
    return found[1] if cell.startswith('="') and (found := _TEXT_FORMULA.fullmatch(cell)) else cell


def _width(line: Line) -> int:
    return max(place for place, cell in enumerate(line[1], 1) if cell)


def _names(line: Line) -> set[str]:
    return {column_name(cell[:200]) for cell in line[1]}


def _header_at(sample: list[Line], wanted: set[str]) -> int | None:
    if wanted:
        found = [at for at, line in enumerate(sample) if wanted <= _names(line)]
        # A title may happen to be the name of a column.
        return next((at for at in found if _width(sample[at]) > 1), found[0] if found else None)
    body = list(dropwhile(lambda line: sum(map(bool, line[1])) == 1, sample))
    if len(body) < 2 or sum(len(cells) > 1 for _, cells in body) * 2 <= len(body):
        return 0 if sample else None
    widths = Counter(map(_width, body))
    usual = max(widths, key=lambda width: (widths[width], width))
    return sample.index(next(line for line in body if _width(line) >= usual))


def _table(header: Line, lines: Iterator[Line], name: str) -> Table:
    places: dict[str, int] = {}
    for place, heading in enumerate(header[1]):
        if heading and places.setdefault(column_name(heading), place) != place:
            raise CpfError(f"{name}, row {header[0]}: two columns are named {heading!r}. Rename one.")
    width = _width(header)

    def rows() -> Iterator[Row]:
        for number, cells in lines:
            if stray := next(filter(None, cells[width:]), None):
                raise CpfError(
                    f"{name}, row {number}: {stray[:60]!r} lies beyond the last column of the header in row "
                    f"{header[0]}. Give its column a heading, or put quotation marks around a cell with a separator."
                )
            cells += [""] * (width - len(cells))
            if width == 1 or cells[:width] != header[1][:width]:
                row = Row({column: cells[place] for column, place in places.items()})
                row.number = number
                yield row

    # A column with cells and no heading is kept, under its number.
    places |= {f"column_{place + 1}": place for place in range(min(places.values()), width) if not header[1][place]}
    return Table({column: header[1][place] for column, place in places.items()}, rows())
