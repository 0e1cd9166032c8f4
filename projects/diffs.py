"""The differences between two texts, as `console/diff.html` shows them."""

from difflib import SequenceMatcher
from itertools import takewhile
from typing import Literal, NamedTuple

MAX_LINES = 2000  # Of each text, from the first that differs. Matching takes time quadratic in this.
MAX_WIDTH = 2000


class Line(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    text: str
    old: int | None = None
    new: int | None = None


def text_diff(before: str, after: str, context: int = 3) -> list[Line]:
    """The changed lines, with some around them. It is empty if no line differs."""
    old, new = _lines(before), _lines(after)
    if old == new:
        return []
    start = max(_shared_start(old, new) - context, 0)
    tail = max(_shared_start(old[start:][::-1], new[start:][::-1]) - context, 0)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    lines: list[Line] = []
    for group in SequenceMatcher(None, old[:MAX_LINES], new[:MAX_LINES]).get_grouped_opcodes(context):
        if lines:
            lines.append(Line("gap", "…"))
        for tag, old_from, old_to, new_from, new_to in group:
            olds, news = range(old_from, old_to), range(new_from, new_to)
            if tag == "equal":
                lines += [Line("same", old[i], start + i + 1, start + j + 1) for i, j in zip(olds, news, strict=True)]
            else:
                lines += [Line("removed", old[i], old=start + i + 1) for i in olds]
                lines += [Line("added", new[j], new=start + j + 1) for j in news]
    if max(len(old), len(new)) > MAX_LINES:
        lines.append(Line("gap", f"Only {MAX_LINES:,} lines from the first difference are compared."))
    return lines


def _lines(text: str) -> list[str]:
    return [line[at : at + MAX_WIDTH] for line in text.splitlines() for at in range(0, len(line) or 1, MAX_WIDTH)]


def _shared_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))
