"""Finding a table's header among its first rows, below any titles."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipelines.formats.workbooks import Line

SAMPLE = 100  # The header lies among this many rows that are not empty.
# A number, an amount, a date or an address: a cell that is seldom a heading. A bare year often is one.
_VALUE = re.compile(r"(?!(?:19|20)\d\d$)(?:[^\w/]*\d[\d\W_TZ]*$|https?://|/|\S+@\S+\.\w)")
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{2,4}|\d\d?\W+[^\W\d]{3,}\W+\d{4}|[^\W\d]{3,}\W+\d\d?, \d{4}")
_SPELT = {"%": "percent", "#": "number", "&": "and", "@": "at", "*": "star", "?": "query"}


class Header(NamedTuple):
    at: int
    rival: int | None = None  # Another row that may as well be the header.


def column_name(heading: str, *, symbols: bool = False) -> str:
    """Return the name of a heading's column: `Source URL`, `source-url` and `SOURCE_URL` all give `source_url`.

    With `symbols`, those are spelt out, which tells `Margin %` from `Margin`.
    """
    text = unicodedata.normalize("NFKC", heading).casefold()
    words = "".join(
        each if unicodedata.category(each)[0] in "LMN" else f" {_spelt(each)} " if symbols else " " for each in text
    )
    return "_".join(words.split()) or text.strip()


def _spelt(symbol: str) -> str:
    if unicodedata.category(symbol) in ("Sc", "Sm", "So"):
        return re.sub(r" sign$|-", " ", unicodedata.name(symbol, "").lower())
    return _SPELT.get(symbol, "")


def names_in(line: Line) -> set[str]:
    return {column_name(cell[:200]) for cell in line[1]}


def width_of(line: Line) -> int:
    """Return the place of the row's last cell that is filled, from 1."""
    return max(place for place, cell in enumerate(line[1], 1) if cell)


def has_values(line: Line) -> bool:
    return any(_VALUE.match(cell[:200]) for cell in line[1])


def find_header(sample: Sequence[Line], wanted: set[str]) -> Header | None:
    """Return the first row with the wanted columns. If none are wanted, go by the shapes of the rows."""
    if wanted:
        found = [at for at, line in enumerate(sample) if wanted <= names_in(line)]
        # A title may happen to be the name of a column.
        return Header(next((at for at in found if width_of(sample[at]) > 1), found[0])) if found else None
    body = sample[next((at for at, line in enumerate(sample) if _filled(line) > 1), len(sample)) :]
    if len(body) < 2 or sum(len(cells) > 1 for _, cells in body) * 2 <= len(body):
        return Header(0) if sample else None
    filled, width = max(2, _usual(map(_filled, body))), _usual(map(width_of, body))
    whole = (at for at, line in enumerate(sample) if _filled(line) >= filled and width_of(line) >= width)
    at = next(whole, len(sample) - len(body))
    while at + 2 < len(sample) and _is_labelled_value(sample[at]):
        at += 1
    return _or_next(sample, at) or _or_above(sample, at) or Header(at)


def _or_next(sample: Sequence[Line], at: int) -> Header | None:
    """Return the header if it is the line after this one.

    A title with a date may fill as many cells as the header below it.
    """
    if at + 2 >= len(sample) or not _has_date(sample[at]) or has_values(sample[at + 1]):
        return None
    if _filled(sample[at + 1]) < _filled(sample[at]) or sum(bool(_DATE.search(cell)) for cell in sample[at][1]) > 1:
        return None
    is_sure = _contrast(sample, at + 1) > 0 or sample[at + 1][0] > sample[at][0] + 1
    return Header(at + 1) if is_sure else Header(at, at + 1)


def _or_above(sample: Sequence[Line], at: int) -> Header | None:
    """Return the header if it is above this line.

    The first whole row is not the header if a heading was left blank in a row above it.
    """
    contrast, columns = _contrast(sample, at), _filled(sample[at])
    if contrast > 0:
        return None
    for above in range(at - 1, -1, -1):
        line = sample[above]
        if has_values(line) or _has_date(line) or _is_labelled_value(line):
            continue
        if contrast < 0:
            return Header(above) if 2 * _filled(line) >= columns else None
        # Every column is text, and only the row's place and its cells tell a title from a header.
        may_be = line[0] + 1 == sample[at][0] and _filled(line) >= columns - 1
        if may_be and not line[1][0] and width_of(line) == width_of(sample[at]):
            return Header(above)  # An index has no heading.
        return Header(at, above) if may_be and _filled(line) > 1 and len(line[1]) >= width_of(sample[at]) else None
    return None


def _contrast(sample: Sequence[Line], at: int) -> int:
    """Count the columns of values in which this row has a word, less those in which it has a value too."""
    total = 0
    for place, cell in enumerate(sample[at][1]):
        below = [cells[place] for _, cells in sample[at + 1 : at + 21] if place < len(cells) and cells[place]]
        if cell and 2 * sum(bool(_VALUE.match(each[:200])) for each in below) > len(below):
            total += -1 if _VALUE.match(cell[:200]) else not cell.isdigit()
    return total


def _is_labelled_value(line: Line) -> bool:
    """Return whether the line is a label and a value, such as `Exported by:` and a name."""
    cells = [cell for cell in line[1] if cell]
    return cells[0].endswith(":") and not cells[-1].endswith(":")


def _has_date(line: Line) -> bool:
    return any(_DATE.search(cell[:200]) for cell in line[1])


def _filled(line: Line) -> int:
    return sum(map(bool, line[1]))


def _usual(numbers: Iterable[int]) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number))
