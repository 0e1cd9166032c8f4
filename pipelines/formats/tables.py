"""Users' tables, as people save them: the one reader of CSV and Excel files, and the one writer of CSV."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import StringIO
from itertools import chain, islice
from typing import IO

from pipelines.formats.archives import check_file_size
from pipelines.formats.csv_file import SEPARATORS, decode_table, split_table
from pipelines.formats.table_header import SAMPLE, Header, find_header, names_in, width_of
from pipelines.formats.table_header import column_name as column_name
from pipelines.formats.workbooks import Line, read_sheets
from projects.db.bulk import chunks
from projects.errors import CpfError

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # How exports keep Excel from dropping leading zeros.
_NOTES = re.compile(r"(?i)\W*(notes?|read ?me|info|instructions?|about|cover|help|legend|key)\W*")


class Row(dict[str, str]):
    """Every column's cell, without the spaces around it. `number` is the row's in a spreadsheet."""

    number = 0


@dataclass(frozen=True)
class TableFormat:
    """How a table lies in its file. Whatever is not given is worked out."""

    sheet: str = ""
    separator: str = ""
    header_row: int | None = None
    encoding: str = ""

    def __str__(self) -> str:
        separator = {character: word for word, character in SEPARATORS.items()}.get(self.separator, self.separator)
        values = {"sheet": self.sheet, "encoding": self.encoding, "separator": separator, "header row": self.header_row}
        return ", ".join(f"{name} {value}" for name, value in values.items() if value)


@dataclass
class Table:
    """`headings` maps each column's name to its heading as written. The rows can be gone through once."""

    headings: dict[str, str]
    rows: Iterator[Row]
    format: TableFormat  # As it was read.

    def __iter__(self) -> Iterator[Row]:
        return self.rows


def column_for(heading: str, columns: Collection[str]) -> str:
    """Return the name that a heading has among a table's columns."""
    return spelt if (spelt := column_name(heading, symbols=True)) in columns else column_name(heading)


def read_table(
    content: bytes, name: str, required: Collection[str] = (), table_format: TableFormat = TableFormat()
) -> Table:
    """Read CSV with any usual separator, or an Excel workbook. `name` is the file's, for messages.

    The header is the first row that has the `required` columns, or else the one that looks like it. What is above it,
    empty rows and repeats of it are passed over. Faults raise `CpfError`, some only at their row, and so does a file
    that can be read in two ways.
    """
    wanted = {column_name(heading) for heading in required}
    sheets, table_format = _open(content, name, wanted, table_format)
    rest = {sheet: _filled(lines, table_format.header_row or 1) for sheet, lines in sheets.items()}
    samples = {sheet: sample for sheet, lines in rest.items() if (sample := list(islice(lines, SAMPLE)))}
    if not samples:
        raise CpfError(
            f"{name} is empty{f' from row {table_format.header_row} on' if table_format.header_row else ''}."
        )
    headers = {
        sheet: header
        for sheet, sample in samples.items()
        if (header := find_header(sample[:1] if table_format.header_row else sample, wanted))
    }
    if not headers:
        raise _no_header(name, next(iter(samples.values())), wanted)
    sheet = _choose_sheet(name, {sheet: samples[sheet][header.at :] for sheet, header in headers.items()})
    sample, (at, rival) = samples[sheet], headers[sheet]
    if rival is not None:
        first, second = sorted((sample[at][0], sample[rival][0]))
        raise CpfError(
            f"{name}: row {first} or row {second} may be the header. Set the header row, or give every column "
            "a heading and leave an empty row below any title."
        )
    return _table(sample[at:], rest[sheet], name, replace(table_format, sheet=sheet, header_row=sample[at][0]))


def read_cells(content: bytes, name: str, separator: str = "") -> list[Sequence[str]]:
    """Return the rows of every sheet that are not empty, for a list that may have no header."""
    sheets = _open(content, name, set(), TableFormat(separator=separator))[0]
    return [cells for lines in sheets.values() for _, cells in _filled(lines, 1)]


def _open(
    content: bytes, name: str, wanted: set[str], table_format: TableFormat
) -> tuple[dict[str, Iterator[Line]], TableFormat]:
    """Return the lines of each sheet, of which a CSV file has one, and the format as far as it is now known."""
    check_file_size(name, len(content))
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise CpfError(f"{name} is an old or encrypted Excel file. Save it as .xlsx or .csv, without a password.")
    if content.startswith(b"PK\3\4"):
        return read_sheets(content, name, table_format.sheet), replace(table_format, separator="", encoding="")
    text, encoding = decode_table(content, name, table_format.encoding)
    lines, separator = split_table(text, name, wanted, table_format.separator)
    return {"": lines}, replace(table_format, separator=separator, encoding=encoding)


def _no_header(name: str, sample: list[Line], wanted: set[str]) -> CpfError:
    nearest = max(sample, key=lambda line: len(wanted & names_in(line)))
    nearest = nearest if wanted & names_in(nearest) else sample[(find_header(sample, set()) or Header(0)).at]
    missing, found = ", ".join(sorted(wanted - names_in(nearest) or wanted)), ", ".join(filter(None, nearest[1]))
    return CpfError(f"{name} needs a header row with the column {missing}. Row {nearest[0]} has: {found[:200]}.")


def _choose_sheet(name: str, tables: dict[str, list[Line]]) -> str:
    """Return the one sheet that holds a table. One column, no rows or a name such as Notes count against a sheet."""
    ranks = {
        sheet: (not _NOTES.fullmatch(sheet), len(lines) > 1, sum(map(bool, lines[0][1])) > 1)
        for sheet, lines in tables.items()
    }
    best = [sheet for sheet, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise CpfError(f"{name} has tables on the sheets {', '.join(best)}. Set the sheet, or hide the others.")
    return best[0]


def read_lookup(
    content: bytes, name: str, key: str, value: str, fold: Callable[[str], str] = str
) -> dict[str, list[str]]:
    """Map each cell of the `key` column, after `fold`, to the distinct cells beside it in the `value` column.

    A key may have several rows. An empty value adds nothing to its list, and a value with no key is a fault.
    """
    table = read_table(content, name, (key, value))
    key, value = column_for(key, table.headings), column_for(value, table.headings)
    lookup: dict[str, list[str]] = {}
    for row in table:
        if row[key]:
            values = lookup.setdefault(fold(row[key].replace("\xa0", " ")), [])  # A pasted space may be a fixed one.
            if row[value] and row[value] not in values:
                values.append(row[value])
        elif row[value]:
            raise CpfError(f"{name}, row {row.number}: {row[value]!r} has nothing beside it in the column {key}.")
    return lookup


def write_csv(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """Write rows as CSV.

    The first row is the header. Open the file with `newline=""`, and as `utf-8-sig` if it is meant for Excel.
    """
    csv.writer(file).writerows(map(as_cell, row) for row in rows)


def csv_for_excel(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Yield a CSV file in pieces. It starts with a byte order mark, without which Excel would not read it as UTF-8."""
    yield "\ufeff"
    for chunk in chunks(rows, 500):
        write_csv(text := StringIO(), chunk)
        yield text.getvalue()


def as_cell(value: object) -> str:
    """Return a value as a cell's text.

    Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` takes off again.
    """
    text = "" if value is None else str(value)
    return f"'{text}" if not text[:1].isalnum() and _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _filled(lines: Iterator[Line], first: int) -> Iterator[Line]:
    for number, cells in lines:
        if number >= first and any(cells := [_plain(cell.strip().replace("\r\n", "\n")) for cell in cells]):
            yield number, cells


def _plain(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell):
        return cell[1:].lstrip()
    return found[1] if cell.startswith('="') and (found := _TEXT_FORMULA.fullmatch(cell)) else cell


def _columns(header: Line, name: str) -> dict[str, int]:
    """Return each column's place by its name. Headings that differ only in a symbol have that spelt out."""
    plain = Counter(column_name(heading) for heading in header[1] if heading)
    places: dict[str, int] = {}
    for place, heading in enumerate(header[1]):
        if heading and places.setdefault(column_name(heading, symbols=plain[column_name(heading)] > 1), place) != place:
            raise CpfError(f"{name}, row {header[0]}: two columns are named {heading!r}. Rename one.")
    return places


def _table(sample: list[Line], rest: Iterator[Line], name: str, table_format: TableFormat) -> Table:
    """Return the table.

    The sample starts with the header. A column with cells and no heading is kept, under its number.
    """
    header, lines, places = sample[0], chain(sample[1:], rest), _columns(sample[0], name)
    first = min(place for _, cells in sample for place, cell in enumerate(cells) if cell)
    # Beyond the last heading, that takes most rows: a single stray cell is one with an unquoted separator.
    usual = sorted(map(width_of, sample[1:]))[len(sample) // 2 - 1] if sample[1:] else 0
    width = max(width_of(header), usual if table_format.sheet else min(usual, len(header[1])))
    header[1].extend([""] * (width - len(header[1])))
    places |= {f"column_{place + 1}": place for place in range(first, width) if not header[1][place]}

    def rows() -> Iterator[Row]:
        for number, cells in lines:
            if stray := next(filter(None, cells[width:] + cells[:first]), None):
                raise CpfError(
                    f"{name}, row {number}: {stray[:60]!r} lies beyond the columns of the header in row "
                    f"{header[0]}. Give its column a heading, or put quotation marks around a cell with a separator."
                )
            cells += [""] * (width - len(cells))
            if width == 1 or cells[:width] != header[1][:width]:
                row = Row({column: cells[place] for column, place in places.items()})
                row.number = number
                yield row

    return Table({column: header[1][place] for column, place in places.items()}, rows(), table_format)
