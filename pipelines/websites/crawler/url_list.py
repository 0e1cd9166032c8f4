"""Reading a list of addresses that someone made, as lines of text or as a table."""

import re
from collections.abc import Sequence

from pipelines.formats.csv_file import decode_table
from pipelines.formats.tables import read_cells
from pipelines.http.urls import origin_of, resolve

_WHOLE = re.compile(r"(?i)https?://|/|www\.")
_BARE = re.compile(r"(?i)[^\s@]*[a-z][^\s@]*/\S*$|[^\s@]+\.[a-z]\w{1,4}(?:[?#]\S*)?$")  # As `a/b` or `c.html`.
_HOST = re.compile(r"(?i)www\.|[\w.-]+:\d+(?:/|$)|(?:[\w-]+\.)+(?!(?:php|aspx?|cgi|jsp|cfm|pl)/)[a-z]{2,}/")
_HEADING = re.compile(r"(?i)[^/.]*\b(?:urls?|uris?|address(?:es)?|links?|pages?|paths?|locations?)\b[^/.]*")


def parse_url_list(content: bytes, name: str) -> list[str]:
    """Return the lines of a file that has one address on each, or the cells of a table's column of addresses.

    Only titles and the heading are left out, so that a line that is no address is reported and not lost.
    """
    rows: list[Sequence[str]] = []
    if not content.startswith(b"PK"):
        text = decode_table(content, name)[0]
        rows = [[line.strip()] for line in text.splitlines() if line.strip() and not line.startswith(("#", "```"))]
    if content.startswith(b"PK") or any(_is_a_row(line) for (line,) in rows):
        rows = read_cells(content, name)
    columns = [
        [row[place] if place < len(row) else "" for row in rows] for place in range(max(map(len, rows), default=0))
    ]
    cells = max(
        columns,
        key=lambda column: (sum(map(_is_address, column)), sum(bool(_WHOLE.match(cell)) for cell in column)),
        default=[],
    )
    first = next((at for at, cell in enumerate(cells) if _is_address(cell)), len(cells))
    # A bare name, such as `contact`, may come before the first line that is plainly an address.
    while (
        len(cells) > first > (len(columns) > 1)
        and re.fullmatch(r"[a-z\d_-]+", cells[first - 1])
        and not _HEADING.fullmatch(cells[first - 1])
    ):
        first -= 1
    listed = [
        cell or next(filter(_WHOLE.match, row), "") for cell, row in zip(cells[first:], rows[first:], strict=True)
    ]
    return [cell for cell in listed if cell and cell not in cells[:first]]


def listed_url(line: str, start: str) -> str | None:
    """Return the URL that a line stands for. With no scheme it has the start URL's, and with no host its folder."""
    scheme, _, host = origin_of(start).partition("//")
    names_a_host = _HOST.match(line) or line.partition("/")[0].lower() == host.removeprefix("www.")
    return resolve(start, f"{scheme}//{line}" if names_a_host else line)


def _is_address(cell: str) -> bool:
    return bool(_WHOLE.match(cell) or _BARE.match(cell[:500]))


def _is_a_row(line: str) -> bool:
    """Return whether the line has cells. An address may hold commas and semicolons, so those need a closer look."""
    if _WHOLE.match(line) or _BARE.match(re.split(r"[,;\t|]", line[:500])[0]):
        return re.search(r"\t|[,;|](?:$|https?://|.*\s)", line) is not None
    return re.search(r'^"|[,;\t|]', line) is not None
