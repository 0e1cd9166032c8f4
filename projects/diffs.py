"""The differences between two texts, as `projects/base/diff.html` shows them."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import Literal, NamedTuple

MAX_LINES = 2000  # Of each text, from the first that differs. Matching takes time quadratic in this.
MAX_WIDTH = 2000


class Line(NamedTuple):
    kind: Literal["same", "removed", "added", "gap"]
    text: str
    old: int | None = None
    new: int | None = None
    span: tuple[int, int] = (0, 0)  # Where it differs from the line that it replaces, or is replaced by.

    @property
    def parts(self) -> tuple[str, str, str]:
        start, end = self.span
        return self.text[:start], self.text[start:end], self.text[end:]


def text_diff(before: str, after: str, context: int = 3) -> list[Line]:
    """Return the changed lines, with some around them. It is empty if no line differs."""
    old, new = _lines(before), _lines(after)
    if old == new:
        return []
    start, tail = (max(shared - context, 0) for shared in _shared_ends(old, new))
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    lines: list[Line] = []
    for group in SequenceMatcher(None, old[:MAX_LINES], new[:MAX_LINES]).get_grouped_opcodes(context):
        if lines:
            lines.append(Line("gap", "…"))
        for tag, old_from, old_to, new_from, new_to in group:
            olds, news = range(old_from, old_to), range(new_from, new_to)
            if tag == "equal":
                lines += [Line("same", old[i], start + i + 1, start + j + 1) for i, j in zip(olds, news, strict=True)]
                continue
            removed = [Line("removed", old[i], old=start + i + 1) for i in olds]
            added = [Line("added", new[j], new=start + j + 1) for j in news]
            if len(removed) == len(added):
                removed, added = list(map(_marked, removed, added)), list(map(_marked, added, removed))
            lines += removed + added
    if max(len(old), len(new)) > MAX_LINES:
        lines.append(Line("gap", f"Only {MAX_LINES:,} lines from the first difference are compared."))
    return lines


def _lines(text: str) -> list[str]:
    return [line[at : at + MAX_WIDTH] for line in text.splitlines() for at in range(0, len(line) or 1, MAX_WIDTH)]


def _marked(line: Line, other: Line) -> Line:
    start, tail = _shared_ends(line.text, other.text)
    return line._replace(span=(start, len(line.text) - tail)) if start or tail else line


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """Return how much is the same at the start, and of the rest at the end."""
    start = sum(takewhile(bool, map(eq, old, new)))
    return start, sum(takewhile(bool, map(eq, reversed(old[start:]), reversed(new[start:]))))
