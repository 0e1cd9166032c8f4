"""Reading a table of page views, as analytics tools export it."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

from pipelines.formats.archives import MAX_FILE_BYTES, check_file_size, open_archive, read_member
from pipelines.formats.csv_file import decode_table
from pipelines.formats.tables import read_cells
from projects.errors import CpfError

_ADDRESS = re.compile(r"(?i)https?://|/|[\w-]+(?:\.[\w-]+)+(?::\d+)?/")
_COUNT = re.compile(r"(\d{1,3}(?:([,.'’\s])\d{3})(?:\2\d{3}){0,3}|\d{1,15})(?:[.,]0+)?(?: *\([\d.,\s]+%\))?")
# The headings of counts, best first. Those of rates and averages, and of unique views, come only after the others.
_HEADINGS = [
    re.compile(f"(?i){pattern}")
    for pattern in (
        r"views?\b|aufrufe|ansichten|\bvues\b|vistas|visualiza|visualizza|weergaven|visningar|wyświetlenia|odsłony"
        r"|просмотр|表示回数|ページビュー|浏览|nb_hits",
        r"hits|viewed|requests|visit|besuch|sessions|sitzungen|users|nutzer|cli(?:ck|c|que)|klick|count|total",
    )
]
_DERIVED = re.compile(r"(?i)\b(?:per|pro|par|por|avg|average|rate|time)\b|[/%]")
_UNIQUE = re.compile(r"(?i)unique|eindeutig|einzeln|einmalig|únic")
# How Matomo and Google name a row that adds up the pages that they do not list.
_OTHERS = re.compile(r"(?i)(?:^| - )\(?(?:others?|andere|sonstige|autres|otros|outros|altri|overige|inne)\)?$")


@dataclass(frozen=True)
class PageViews:
    counts: Counter[str]  # By address, as it is written.
    heading: str
    sums: Counter[str]  # Rows that may add up pages that the table does not list, by the folder that those are in.


def read_views(content: bytes, name: str) -> PageViews:
    """Read the addresses and their counts. Notes, totals and other tables in the file are passed over."""
    if content.startswith(b"PK") and (tables := _tables_in_zip(content, name)):
        return max(tables, key=lambda each: (bool(_HEADINGS[0].search(each.heading)), len(each.counts)))
    rows = read_cells(content := _without_notes(content, name), name)
    if all(len(row) == 1 for row in rows):  # Several tables of different widths are taken for a single column.
        rows = read_cells(content, name, ",")
    found = Counter(place for row in rows for place, cell in enumerate(row) if _ADDRESS.match(cell))
    if not found:
        raise CpfError(f"{name} has no column of addresses or paths, such as /about/. Export the report by page path.")
    # Matomo has each page's name, which may look like a path, and its whole URL.
    whole = Counter(place for row in rows for place, cell in enumerate(row) if cell.startswith("http"))
    column = max(found, key=lambda place: (2 * found[place] > max(found.values()), whole[place], found[place]))
    header, lines = _first_table(rows, column)
    pages = [line for line in lines if _has_address(line, column) and not _OTHERS.search(line[column])]
    place = _column_of_counts(header, pages or lines, column, name)
    counts, sums = Counter[str](), Counter[str]()
    for line in pages:
        if (count := _count_in(line, place)) is None:
            raise CpfError(f"{name}: {line[place][:40]!r}, beside {line[column][:200]}, is not a whole number.")
        counts[line[column]] += count
    for line in lines:
        if line[0] and (not _has_address(line, column) or _OTHERS.search(line[0])):
            folder = _OTHERS.sub("", line[0]).strip("/ ")
            sums[f"/{folder}/" if folder else "/"] += _count_in(line, place) or 0
    if not counts:
        raise CpfError(f"{name} lists no page. Export the report by page path.")
    return PageViews(counts, header[place] if place < len(header) else "", sums)


def _tables_in_zip(content: bytes, name: str) -> list[PageViews]:
    """Return the tables of addresses among a zip's CSV files. Plausible and Search Console export all reports so."""
    tables = []
    with open_archive(BytesIO(content), name, 5 * MAX_FILE_BYTES) as archive:
        members = [each for each in archive.infolist() if each.filename.lower().endswith(".csv")]
        for member in members:
            with suppress(CpfError):
                if not (table := read_member(archive, member)).startswith(b"PK"):
                    tables.append(read_views(table, member.filename))
    if members and not tables:
        raise CpfError(f"No file in {name} has a column of addresses or paths, and one of counts.")
    return tables


def _has_address(row: Sequence[str], column: int) -> bool:
    return column < len(row) and bool(_ADDRESS.match(row[column]))


def _without_notes(content: bytes, name: str) -> bytes:
    """Return a text file without the `#` lines that Google and Adobe put around their tables."""
    check_file_size(name, len(content))
    if content.startswith((b"PK", b"\xd0\xcf")):
        return content
    return re.sub(r'(?m)^"?#(?![,;\t]\w).*', "", decode_table(content, name)[0]).encode("utf-8-sig")


def _first_table(rows: Sequence[Sequence[str]], column: int) -> tuple[Sequence[str], list[Sequence[str]]]:
    """Return the header above the first address, if there is one, and the rows down to the next header."""
    header: Sequence[str] = ()
    lines: list[Sequence[str]] = []
    has_begun = False
    for row in rows:
        if _has_address(row, column) or any(cell[:1].isdigit() for cell in row):
            has_begun = has_begun or _has_address(row, column)
            lines.append(row)
        elif sum(any(map(str.isalpha, cell)) for cell in row) > 1 and row != header:
            if has_begun:
                break
            header, lines = row, []
    return header, lines


def _column_of_counts(header: Sequence[str], lines: Sequence[Sequence[str]], addresses: int, name: str) -> int:
    numeric = [
        place
        for place in range(max(map(len, lines)))
        if place != addresses
        and any(place < len(line) and _COUNT.fullmatch(line[place]) for line in lines)
        and not (place < len(header) and _DERIVED.search(header[place]))
    ]
    headings = {place: header[place] for place in numeric if place < len(header)}
    for pattern in _HEADINGS:
        if named := [place for place, heading in headings.items() if pattern.search(heading)]:
            return min(named, key=lambda place: bool(_UNIQUE.search(headings[place])))
    if len(numeric) == 1:
        return numeric[0]
    problem = "several columns of numbers" if numeric else "no column of whole numbers"
    raise CpfError(f"{name} has {problem} beside its addresses. Give the one with the counts the heading Views.")


def _count_in(line: Sequence[str], place: int) -> int | None:
    if place >= len(line) or line[place] in ("", "-"):
        return 0
    return int(re.sub(r"\D", "", found[1])) if (found := _COUNT.fullmatch(line[place])) else None
