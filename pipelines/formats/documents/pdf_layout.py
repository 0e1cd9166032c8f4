"""From a PDF's lines to paragraphs, headings, lists and tables, without its running headers and footers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from pipelines.formats.documents.parts import nested_list, table

MARGIN = 0.13  # Running lines lie within this share of the page's height from its top or its bottom.
_BULLET = re.compile("(?:[•◦▪■●○‣∙·–*\uf0b7\uf0a7\uf0d8-]|(?P<number>\\d{1,2})[.)]) ")
_BROKEN_WORD = re.compile("[\x02\ufffe](</a>)? ?")
_LEADER = re.compile(r"\. ?\. ?\. ?\w+$")  # It ends a line of a table of contents.
_NUMBER_AT_AN_END = re.compile(r"^\d{1,4}\b|\b\d{1,4}$")
_PAGE_NUMBER = re.compile(r"(?i)\W*(page )?(\d{1,4}|[ivx]{1,5})( (of|/) \d+)?\W*")


@dataclass(slots=True)
class Line:
    cells: list[tuple[float, str]]  # The left edge and the HTML of each run of words that stands apart.
    left: float
    right: float
    top: float  # In points from the top of the page,
    depth: float  # and as a share of its height.
    size: float
    is_bold: bool

    @property
    def html(self) -> str:
        return " ".join(markup for _, markup in self.cells)


class Picture(NamedTuple):
    html: str
    top: float


Block = list[Line] | Picture


def lay_out(pages: Sequence[tuple[list[Line], list[Picture]]]) -> str:
    kept = _without_running_lines([lines for lines, _ in pages])
    sizes = Counter[float]()
    for line in (line for lines in kept for line in lines):
        sizes[line.size] += len(line.html)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size > 1.12 * usual), reverse=True)
    blocks: list[Block] = []
    for lines, (_, pictures) in zip(kept, pages, strict=True):
        _add_page(blocks, lines, sorted(pictures, key=lambda each: each.top))
    return nested_list(_item(block, usual, larger) for block in blocks)


def _without_running_lines(pages: list[list[Line]]) -> list[list[Line]]:
    """Return the pages without their numbers, and without lines that many repeat at one place in the margin."""

    def key(line: Line) -> tuple[int, float, str]:
        return round(line.top / 4), line.size, re.sub(r"\d+", "0", line.html)

    def margins(lines: list[Line]) -> list[Line]:
        tops = sorted({round(line.top) for line in lines})
        return [
            each for each in lines if not MARGIN < each.depth < 1 - MARGIN and round(each.top) in tops[:2] + tops[-2:]
        ]

    outer = list(map(margins, pages))
    repeats = Counter(each for lines in outer for each in set(map(key, lines)))
    # A header that names its chapter changes, but keeps its place, and has the page's number at one end.
    numbered = Counter(
        (key(line)[0], int(number) - page)
        for page, lines in enumerate(outer)
        for line in lines
        for number in set(_NUMBER_AT_AN_END.findall(line.html))
    )

    def is_running(line: Line, page: int) -> bool:
        numbers = _NUMBER_AT_AN_END.findall(line.html)
        counts_pages = any(numbered[key(line)[0], int(number) - page] >= max(3, len(pages) / 4) for number in numbers)
        is_number = len(pages) > 1 and _PAGE_NUMBER.fullmatch(line.html)
        return counts_pages or bool(is_number) or repeats[key(line)] >= max(2, min(len(pages) / 3, 5))

    running = {id(line) for page, lines in enumerate(outer) for line in lines if is_running(line, page)}
    return [[line for line in lines if id(line) not in running] for lines in pages]


def _add_page(blocks: list[Block], lines: list[Line], pictures: list[Picture]) -> None:
    steps = sorted(step for a, b in pairwise(lines) if 0.9 < (step := (b.top - a.top) / b.size) < 3)
    leading = min(steps[len(steps) // 4], 2.1) if len(steps) > 2 else 1.3
    for line in lines:
        while pictures and pictures[0].top < line.top:
            blocks.append(pictures.pop(0))
        block = blocks[-1] if blocks else None
        if isinstance(block, list) and _continues(block, line, 0 if line is lines[0] else leading):
            block.append(line)
        else:
            blocks.append([line])
    blocks += pictures


def _continues(block: list[Line], line: Line, leading: float) -> bool:
    """Return whether a line belongs to the block before it. With no `leading`, it is the first of its page."""
    last, step = block[-1], (line.top - block[-1].top) / line.size
    if _is_row(last) or _is_row(line):
        return len(last.cells) == len(line.cells) and _is_row(last) and _is_row(line) and (0 < step < 3 or not leading)
    if _BROKEN_WORD.search(last.html[-5:]):
        return True
    if abs(line.size - last.size) > 0.6 or line.is_bold != last.is_bold or _BULLET.match(line.html):
        return False
    if _LEADER.search(last.html):
        return False
    if not leading or step < -1:  # It starts a page or a column.
        return line.html[0].islower() and not last.html.endswith((".", ":", "?", "!"))
    # A line that left room for the next one's first word has ended its paragraph.
    right = max(line.right, *(each.right for each in block[-3:]))
    first_word = len(line.html.partition(" ")[0]) * line.size * 0.6
    is_short = right - last.right > first_word + 2 * line.size and not line.html[0].islower()
    is_indented = line.left - last.left > 0.9 * line.size and len(block) > 1
    return step < 1.2 * leading and not is_short and not is_indented


def _is_row(line: Line) -> bool:
    return len(line.cells) > 1 + bool(_BULLET.fullmatch(f"{line.cells[0][1]} "))


def _item(block: Block, usual: float, larger: list[float]) -> tuple[int, str, str]:
    """Return a block as `nested_list` takes it."""
    if isinstance(block, Picture):
        return 0, "", f"<p>{block.html}</p>"
    first = block[0]
    if len(block) > 1 and _is_row(first):
        return 0, "", table([_joined(markup) for _, markup in line.cells] for line in block)
    html = _joined(" ".join(line.html for line in block))
    may_head = (
        len(block) <= 3
        and len(re.sub("<[^>]*>", "", html)) < 200
        and re.search(r"[^\W\d]", html)
        and ". . ." not in html
    )
    if may_head and (
        first.size in larger or (first.is_bold and first.size >= usual and len(block) == 1 and html[-1] not in ".,")
    ):
        level = min(larger.index(first.size) + 1 if first.size in larger else len(larger) + 1, 6)
        return 0, "", f"<h{level}>{html}</h{level}>"
    if (bullet := _BULLET.match(html)) and not bullet["number"]:
        return round(first.left / 10), "ul", html[bullet.end() :]
    return 0, "", f"<p>{html}</p>"


def _joined(html: str) -> str:
    """Mend the words and the links that the ends of lines and words have cut."""
    html = _BROKEN_WORD.sub(r"\1", html)
    return "".join(_merged_links(html)) if "<a " in html else html


def _merged_links(html: str) -> Iterator[str]:
    pieces = re.findall(r'<a href="([^"]*)">([^<]*)</a>( ?)|([^<]+)', html)
    for address, run in groupby(pieces, key=lambda piece: piece[0]):
        text = "".join("".join(piece[1:]) for piece in run)
        yield f'<a href="{address}">{text.rstrip()}</a>{text[len(text.rstrip()) :]}' if address else text
