"""What a preview records of each step: its outcome, time and log, and what it did to the item."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from pipelines.engine.log import JobLog
from pipelines.sdk.content_types import is_text
from pipelines.sdk.item import Item
from projects.diffs import Line, text_diff
from projects.large_files import checksum
from projects.wording import counted

MAX_VISITS = 300
MAX_CHILDREN = 5  # Of each item that is split.
MAX_LOG_LINES = 100
MAX_DIFF_LINES = 400
MAX_EXCERPT = 20_000
MAX_COMPARED = 1_000_000


class Snapshot(NamedTuple):
    content: str = ""
    facts: str = ""  # URI, type, collections and metadata, a line each.


class Recorder(logging.Handler):
    """Collects an item's visits to steps. The walker calls `observe`, and the steps log to it as a handler."""

    def __init__(self, log: JobLog) -> None:
        super().__init__()
        self.log = log
        self.visits: list[dict[str, Any]] = []
        self.unrecorded = 0
        self._lines: dict[str, list[dict[str, str]]] = defaultdict(list)
        self._snapshots: dict[int, Snapshot] = {}  # The latest at each depth of splitting.
        self._children: list[int] = []  # At each depth, how many children the current item above it has had.

    def emit(self, record: logging.LogRecord) -> None:
        if len(lines := self._lines[vars(record)["step"]]) < MAX_LOG_LINES:
            level = record.levelname.lower().replace("critical", "fatal")
            lines.append({"level": level, "message": record.getMessage(), "traceback": vars(record)["traceback"]})

    def observe(self, step: str, item: Item, outcome: str, seconds: float, *, is_new_child: bool = False) -> bool:
        """Record an item's visit to a step, and return whether it was recorded.

        `is_new_child` says that a splitter has just given the item.
        """
        depth, lines = _depth(item), self._lines.pop(step, [])
        del self._children[depth:]
        if is_new_child:
            self._children += [0] * (depth - len(self._children))
            self._children[-1] += 1
            self._snapshots.pop(depth, None)
        crowded = len(self.visits) >= MAX_VISITS or max(self._children, default=0) > MAX_CHILDREN
        if crowded and (outcome != "failed" or len(self.visits) > MAX_VISITS):
            self.unrecorded += 1
            self._snapshots.pop(depth, None)
            return False
        before, after = self._snapshots.get(depth), self._snapshot(item)
        self._snapshots[depth] = after
        self.visits.append(
            {
                "step": step,
                "outcome": outcome,
                "ms": seconds * 1000,
                "depth": depth,
                "uri": item.uri,
                "size": item.size,
                "log": lines,
                "first": before is None,
                "facts": after.facts[:MAX_EXCERPT],
                "facts_diff": _diff(before.facts, after.facts) if before else [],
                "content_diff": _diff(before.content, after.content) if before else [],
                "content": after.content[:MAX_EXCERPT] if not before or before.content != after.content else None,
                "cut": len(after.content) > MAX_EXCERPT,
            }
        )
        return True

    def _snapshot(self, item: Item) -> Snapshot:
        """Return the item's present content and metadata.

        Secrets are masked before anything is cut, which could leave half of one.
        """
        if is_text(item.media_type) and isinstance(item.raw, bytes):
            content = self.log.mask(item.text)[:MAX_COMPARED]
            content = _spread(content) if item.is_markup else content
        else:
            content = f"{item.size:,} bytes, CRC-32 {checksum(item.raw):08x}" if item.size else ""
        facts = [f"URI: {item.uri}", f"Type: {item.content_type}"]
        facts += [f"Collection: {name}" for name in sorted(item.collections)]
        for name, value in sorted(item.metadata.items(), key=lambda pair: str(pair[0])):
            facts.append(f"{name} = {_spelt(self.log.mask_json(value))}")
        return Snapshot(content, self.log.mask("\n".join(facts)))


def _depth(item: Item) -> int:
    return 0 if item.parent is None else 1 + _depth(item.parent)


def _spelt(value: object) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError):
        return repr(value)


def _spread(markup: str) -> str:
    """Break long lines between tags, or a page that is written on one line would differ as a whole."""
    return "\n".join(re.sub(r"(?<=>)(?=<[^/])", "\n", line) if len(line) > 200 else line for line in markup.split("\n"))


def _interleaved(lines: list[Line]) -> Iterator[Line]:
    """Put each new line near the old one that it replaces, where a whole passage was rewritten, as by tidying."""
    for changed, group in groupby(lines, lambda line: line.kind in ("removed", "added")):
        run = list(group)
        sides = [[line for line in run if line.kind == kind] for kind in ("removed", "added")]
        if changed and min(map(len, sides)) > 5:
            run = [line for _, line in sorted([*_positions(sides[0]), *_positions(sides[1])], key=lambda pair: pair[0])]
        yield from run


def _positions(lines: list[Line]) -> Iterator[tuple[float, Line]]:
    """Pair each line with how far through the passage it begins."""
    *starts, length = accumulate((len(line.text) + 1 for line in lines), initial=0)
    return ((start / length, line) for start, line in zip(starts, lines, strict=True))


def _diff(before: str, after: str) -> list[dict[str, Any]]:
    lines = [] if before == after else list(_interleaved(text_diff(before, after)))
    more = [Line("gap", f"And {counted(len(rest), 'more line')}.")] if (rest := lines[MAX_DIFF_LINES:]) else []
    return [line._asdict() for line in [*lines[:MAX_DIFF_LINES], *more]]
