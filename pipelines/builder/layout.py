"""Where the boxes, captions and lanes of a diagram go. fast-sugiyama orders each row, and the rows are then packed."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from fast_sugiyama import from_edges

from projects.errors import CpfError

GAP = 14
MAX_PLACES = 20_000


class Edge(NamedTuple):
    source: str
    target: str
    width: float  # Of its caption.


class Position(NamedTuple):
    x: float  # Of its middle.
    row: int  # Boxes are in even rows, and captions in odd ones.


class Arrangement(NamedTuple):
    boxes: dict[str, Position]
    routes: list[list[Position]]  # For each edge, the rows between its ends. The first holds its caption.
    width: float


def arrange(widths: Mapping[str, float], edges: Sequence[Edge]) -> Arrangement:
    """Lay boxes out from top to bottom, starting with the first. Edges that lead to the same box share a lane."""
    row_of: dict[Hashable, int] = dict(_rows(list(widths), edges).items())
    width_of: dict[Hashable, float] = dict(widths.items())
    routes: list[list[Hashable]] = []
    pairs: dict[tuple[Hashable, Hashable], None] = {}
    for number, edge in enumerate(edges):
        start, end = row_of[edge.source], row_of[edge.target]
        way = 1 if end >= start else -1
        lane: dict[Hashable, int] = {(edge.target, way, row): row for row in range(start + 2 * way, end, way)}
        row_of |= {number: start + way, **lane}
        width_of[number] = edge.width
        routes.append([number, *lane])
        chain = [edge.source, *routes[-1], *([edge.target] if start != end else [])]
        pairs |= dict.fromkeys(pairwise(chain[::way]))
        if len(row_of) > MAX_PLACES:
            raise CpfError("There are too many long wires to draw.")
    xs = _packed(_sketch(row_of, list(pairs)), row_of, width_of)
    return Arrangement(
        {name: Position(xs[name], row_of[name]) for name in widths},
        [[Position(xs[key], row_of[key]) for key in route] for route in routes],
        max((x + width_of.get(key, 0) / 2 for key, x in xs.items()), default=0),
    )


def _rows(names: list[str], edges: Sequence[Edge]) -> dict[str, int]:
    """Return each box's row. Each box lies below all that lead to it, except by an edge that closes a loop."""
    onward = defaultdict(list)
    for edge in edges:
        onward[edge.source].append(edge.target)
    finished: list[str] = []
    seen = set()
    path = [("", iter(names))]
    while path:
        if (name := next((each for each in path[-1][1] if each not in seen), None)) is None:
            finished.append(path.pop()[0])
        else:
            seen.add(name)
            path.append((name, iter(onward[name])))
    order = {name: number for number, name in enumerate(reversed(finished[:-1]))}
    rows = dict.fromkeys(names, 0)
    for name in order:
        for target in onward[name]:
            if order[target] > order[name]:
                rows[target] = max(rows[target], rows[name] + 2)
    return rows


def _sketch(row_of: dict[Hashable, int], pairs: list[tuple[Hashable, Hashable]]) -> dict[Hashable, float]:
    """Return rough x positions, with few crossings. A root above the first row joins separate parts into one."""
    number = {key: index for index, key in enumerate(row_of, 1)}
    edges = [(0, number[key]) for key, row in row_of.items() if row == 0]
    edges += [(number[upper], number[lower]) for upper, lower in pairs]
    positions = dict(from_edges(edges, ranking_type="up", transpose=False)[0][0]) if edges else {}
    xs = {key: round(positions[index][0]) for key, index in number.items()}
    # The mirror image is as good, so take the one in which the first edge of a fork is on the left.
    forks = defaultdict(list)
    for upper, lower in pairs:
        forks[upper].append(xs[lower])
    mirror = sum((fork[0] > fork[-1]) - (fork[0] < fork[-1]) for fork in forks.values()) > 0
    return {key: -x if mirror else x for key, x in xs.items()}


def _packed(
    sketch: dict[Hashable, float], row_of: dict[Hashable, int], width_of: dict[Hashable, float]
) -> dict[Hashable, float]:
    """Return x positions that put each column of the sketch as far left as the real widths allow."""
    xs: dict[Hashable, float] = {}
    free: dict[int, float] = defaultdict(float)
    x = 0.0
    for _, members in groupby(sorted(sketch, key=sketch.__getitem__), sketch.__getitem__):
        column = [(key, row_of[key], width_of.get(key, 0) / 2) for key in members]
        x = max(x, *(free[row] + half for _, row, half in column))
        for key, row, half in column:
            xs[key] = max(x, free[row] + half)
            free[row] = xs[key] + half + GAP
    return xs
