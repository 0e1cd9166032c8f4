"""Reading a table of page views, as analytics tools export it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.formats.archives import check_size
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


@dataclass(frozen=True)
class PageViews:
    counts: Counter[str]  # By address, as it is written.
    heading: str


def read_views(content: bytes, name: str) -> PageViews:
    """Read the addresses and their counts. Notes, totals and other tables in the file are passed over."""
    rows = read_cells(_without_notes(content, name), name)
    found = Counter(place for row in rows for place, cell in enumerate(row) if _ADDRESS.match(cell))
    if not found:
        raise CpfError(f"{name} has no column of addresses or paths, such as /about/. Export the report by page path.")
    # Matomo has each page's name, which may look like a path, and its whole URL.
    whole = Counter(place for row in rows for place, cell in enumerate(row) if cell.startswith("http"))
    column = max(found, key=lambda place: (2 * found[place] > max(found.values()), whole[place], found[place]))
    header, lines = _first_table(rows, column)
    place = _column_of_counts(header, lines, column, name)
    counts = Counter[str]()
    for line in lines:
        if (count := _count_in(line, place)) is None:
            raise CpfError(f"{name}: {line[place][:40]!r}, beside {line[column][:200]}, is not a whole number.")
        counts[line[column]] += count
    return PageViews(counts, header[place] if place < len(header) else "")


def _without_notes(content: bytes, name: str) -> bytes:
    """Return a text file without the `#` lines that Google and Adobe put around their tables."""
    check_size(name, len(content))
    if content.startswith((b"PK", b"\xd0\xcf")):
        return content
    return re.sub(r'(?m)^"?#(?![,;\t]\w).*', "", decode_table(content, name)[0]).encode("utf-8-sig")


def _first_table(rows: Sequence[Sequence[str]], column: int) -> tuple[Sequence[str], list[Sequence[str]]]:
    """Return the header above the first address, if there is one, and the addresses down to the next header."""
    header: Sequence[str] = ()
    lines: list[Sequence[str]] = []
    for row in rows:
        if column < len(row) and _ADDRESS.match(row[column]):
            lines.append(row)
        elif sum(any(map(str.isalpha, cell)) for cell in row) > 1 and not any(cell[:1].isdigit() for cell in row):
            if lines and row != header:
                break
            header = row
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
