"""The rows of a huge table, or the items of a huge list, a slice at a time.

A parsed page takes fifteen times its size in memory, and working on it several times that.
"""

from typing import NamedTuple

from turbohtml import Document, Element, Node

HUGE_PAGE = 2_000_000  # Characters or bytes.
SLICE = 300_000  # Characters.
_LONG = ":is(tbody, ul, ol) > :nth-child(100)"
KEPT = 20  # Members that stay where they are, since the first may be headings.


class Slice(NamedTuple):
    markup: str
    offset: int  # How many members the slices before it have.


def is_huge(size: int) -> bool:
    return size > HUGE_PAGE


def cut_longest_run(root: Document | Element) -> tuple[Element, list[Slice]] | None:
    """Take all but the first members out of the longest table or list. Return its element, and those in slices."""
    runs = (run for member in root.select(_LONG) if isinstance(run := member.parent, Element))
    if (run := max(runs, key=len, default=None)) is None:
        return None
    nodes, kept, count = iter(run), [], 0
    for node in nodes:
        kept.append(node.html)
        if (count := count + _is_member(node)) == KEPT:
            break
    slices, pieces, size, count, offset = [], [], 0, 0, 0
    for node in nodes:
        pieces.append(node.html)
        size, count = size + len(pieces[-1]), count + _is_member(node)
        if size > SLICE:
            slices.append(Slice("".join(pieces), offset))
            pieces, size, offset = [], 0, count
    if not slices:
        return None
    run.set_inner_html("".join(kept))
    return run, [*slices, Slice("".join(pieces), offset)]


def _is_member(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in ("tr", "li")
