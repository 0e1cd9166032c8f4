"""Boxes and arrows as SVG. A page that shows one links `builder/drawing.css`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from unicodedata import east_asian_width

from django.utils.safestring import SafeString

from pipelines.builder.layout import Edge, Position, arrange
from projects.errors import CpfError

MARGIN = 8
BOX_HEIGHT, END_HEIGHT, CAPTION_HEIGHT = 44, 28, 18
BARE_ROW, CAPTION_ROW = 26, 58
MAX_LETTERS = 28


@dataclass(frozen=True)
class Box:
    id: str
    label: str
    detail: str = ""  # A second line.
    count: int | None = None
    url: str = ""
    style: str = ""  # CSS classes.
    end: bool = False  # Drawn as a pill, with no second line.

    @property
    def heading(self) -> str:
        return _with_count(self.label, self.count)

    @property
    def width(self) -> float:
        if self.end:
            return max(64, _letters(self.heading) * 7.2 + 24)
        return max(132, _letters(self.heading) * 7.6 + 28, _letters(_short(self.detail)) * 6.2 + 28)

    @property
    def height(self) -> int:
        return END_HEIGHT if self.end else BOX_HEIGHT


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    label: str = ""
    count: int | None = None
    url: str = ""  # Of its caption.
    style: str = ""

    @property
    def caption(self) -> str:
        return _with_count(self.label, self.count)

    @property
    def width(self) -> float:
        return _letters(self.caption) * 6.6 + 16 if self.caption else 0


def draw(boxes: Sequence[Box], arrows: Sequence[Arrow], title: str) -> SafeString:
    """Draw boxes and arrows as SVG, with the first box at the top.

    Loops, parallel arrows and lone boxes are allowed.
    """
    by_id = {box.id: box for box in boxes}
    try:
        edges = [Edge(arrow.source, arrow.target, arrow.width) for arrow in arrows]
        layout = arrange({box.id: box.width for box in boxes}, edges)
    except CpfError as error:
        return SafeString(f'<p class="drawing-refusal">{escape(str(error))}</p>')
    heights: dict[int, float] = defaultdict(float)
    for name, position in layout.boxes.items():
        heights[position.row] = max(heights[position.row], by_id[name].height)
    for arrow, (first, *_) in zip(arrows, layout.routes, strict=True):
        roomy = arrow.caption or abs(first.x - layout.boxes[arrow.source].x) > 20
        heights[first.row] = max(heights[first.row], CAPTION_ROW if roomy else BARE_ROW)
    tops = [0, *accumulate(heights[row] or BARE_ROW for row in range(len(heights) and max(heights) + 1))]
    canvas = _Canvas(tops, by_id, layout.boxes)
    routed = list(zip(arrows, layout.routes, strict=True))
    parts = [
        *(canvas.arrow(arrow, route) for arrow, route in routed),
        *(canvas.box(box) for box in boxes),
        *(canvas.caption(arrow, route[0]) for arrow, route in routed if arrow.caption),
    ]
    width, height = round(layout.width + 2 * MARGIN), round(tops[-1] + 2 * MARGIN)
    return SafeString(
        f'<svg class="drawing" role="group" aria-label="{escape(title)}" width="{width}" height="{height}" '
        f'viewBox="-{MARGIN} -{MARGIN} {width} {height}" style="--width:{width}px">{"".join(parts)}</svg>'
    )


@dataclass
class _Canvas:
    tops: list[float]  # Of each row, and then the bottom of the last.
    boxes: dict[str, Box]
    positions: dict[str, Position]

    def middle(self, position: Position) -> float:
        return (self.tops[position.row] + self.tops[position.row + 1]) / 2

    def port(self, name: str, towards: Position, shift: float = 0) -> tuple[float, float]:
        """Return where a wire meets a box: on the side, and in the half, that faces the rest of the wire."""
        box, position = self.boxes[name], self.positions[name]
        reach = box.width / 2 - 22
        x = position.x + max(-reach, min(reach, towards.x - position.x + shift))
        return x, self.middle(position) + (box.height if towards.row > position.row else -box.height) / 2

    def arrow(self, arrow: Arrow, route: list[Position]) -> str:
        loop = 12 if arrow.source == arrow.target else 0
        points = [self.port(arrow.source, route[0], -loop)]
        way = 1 if route[0].row > self.positions[arrow.source].row else -1
        for position in route:
            # A wire runs straight past boxes, and bends only between them.
            half = 0 if position.row % 2 else (self.tops[position.row + 1] - self.tops[position.row]) / 2 * way
            points += [
                (position.x - loop, self.middle(position) - half),
                (position.x + loop, self.middle(position) + half),
            ]
        end_x, end_y = self.port(arrow.target, route[-1], loop)
        back = 7 if end_y > points[-1][1] else -7
        points.append((end_x, end_y - back))
        path = ["M{:.0f} {:.0f}".format(*points[0])]
        for (x0, y0), (x, y), following in zip(points, points[1:], [*points[2:], None], strict=False):
            if x != x0:
                path.append(f"C{x0:.0f} {(y0 + y) / 2:.0f} {x:.0f} {(y0 + y) / 2:.0f} {x:.0f} {y:.0f}")
            elif not following or following[0] != x:
                path.append(f"V{y:.0f}")
        head = f'<path class="head" d="M{end_x:.0f} {end_y:.0f}l-4 {-back}h8z"/>'
        return f'<g class="arrow {escape(arrow.style)}"><path d="{"".join(path)}"/>{head}</g>'

    def caption(self, arrow: Arrow, position: Position) -> str:
        shape = _rectangle(arrow.width, CAPTION_HEIGHT, CAPTION_HEIGHT / 2)
        ends = " → ".join(self.boxes[name].label for name in (arrow.source, arrow.target))
        title = f"{ends}: {_with_count(arrow.label, arrow.count, whole=True)}"
        return self._group(f"caption {arrow.style}", position, arrow.url, title, shape + _text(arrow.caption))

    def box(self, box: Box) -> str:
        shape = _rectangle(box.width, box.height, box.height / 2 if box.end else 8)
        two_lines = box.detail and not box.end
        words = _text(box.heading, -8) + _text(_short(box.detail), 9, "detail") if two_lines else _text(box.heading)
        title = ", ".join(filter(None, [_with_count(box.label, box.count, whole=True), box.detail]))
        style = f"{'end' if box.end else 'box'} {box.style}"
        return self._group(style, self.positions[box.id], box.url, title, shape + words)

    def _group(self, style: str, position: Position, url: str, title: str, inside: str) -> str:
        inside = f"<title>{escape(title)}</title>{inside}"
        inside = f'<a href="{escape(url)}">{inside}</a>' if url else inside
        x, y = position.x, self.middle(position)
        return f'<g class="{escape(style)}" transform="translate({x:.0f} {y:.0f})">{inside}</g>'


def _rectangle(width: float, height: float, radius: float) -> str:
    return f'<rect x="{-width / 2:.0f}" y="{-height / 2:.0f}" width="{width:.0f}" height="{height}" rx="{radius:g}"/>'


def _text(words: str, y: int = 0, style: str = "label") -> str:
    return f'<text class="{style}" y="{y}">{escape(words)}</text>'


def _with_count(label: str, count: int | None, *, whole: bool = False) -> str:
    return " · ".join(filter(None, [label if whole else _short(label), "" if count is None else f"{count:,}"]))


def _short(text: str) -> str:
    return text if len(text) <= MAX_LETTERS else f"{text[: MAX_LETTERS - 1]}…"


def _letters(text: str) -> float:
    """Return a text's width, in average letters."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(letter) in "WF" for letter in text))
