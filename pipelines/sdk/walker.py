"""One item's walk through a stage."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Self

from pipelines.sdk.context import JobContext
from pipelines.sdk.definition import refuse_errors
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, ItemError, JobError, Postpone, Skip, describe
from pipelines.sdk.graph import Node
from pipelines.sdk.item import Item, Source
from pipelines.sdk.options import clean_options
from pipelines.sdk.tasks import Condition, ObjectTask, Selector, Splitter, Task
from projects.errors import CpfError

HOPS = 100  # Beyond one for each step.
MAX_DEPTH = 20
MAX_CHILDREN = 2_000_000
MAX_VALUES = 100_000

# Called after each step with its id, the item, the outcome and the seconds taken.
Observer = Callable[[str, Item, str, float], None]


@dataclass
class Walk:
    item: Item
    # By step and outcome, the seconds and the number of visits. Children's visits to a step are added up.
    trail: dict[tuple[str, str], list[Any]] = field(default_factory=dict)
    bin: str = ""  # Empty if the item failed or was postponed.
    error: str = ""
    failed_step: str = ""
    note: str = ""
    postponed: float | None = None
    writes: list[Any] = field(default_factory=list)
    children: Counter[tuple[str, str]] = field(default_factory=Counter)  # By bin and level.
    values: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # By bin, level and text.
    child_count: int = 0

    @property
    def failed(self) -> bool:
        return not self.bin and self.postponed is None


class _Failed(BaseException):
    """Ends the walk from any depth, past the handlers of the splitters above."""


@dataclass(slots=True)
class _ReadyStep:
    """A step with its task instantiated, and its exits resolved."""

    id: str
    task: Task
    act: Callable[[Item], Any] | None  # None for a splitter.
    exits: "dict[str, _ReadyStep | str]" = field(default_factory=dict)  # By outcome: a step, or a bin's name.
    has_failure_exit: bool = False


class Walker:
    """A stage's tasks, ready to work. As a context manager, it opens and closes them."""

    def __init__(
        self,
        stage: list[Node],
        job: JobContext,
        log_for: Callable[[str], logging.Logger],
        observe: Observer | None = None,
    ) -> None:
        self.job, self.observe, self.hops = job, observe, HOPS + len(stage)
        self._closing = ExitStack()
        self._steps: dict[str, _ReadyStep] = {}
        for node in stage:
            options, problems = clean_options(node.task, node.step, job)
            refuse_errors(problems)
            task = node.task(options, job, log_for(node.step.id))
            self._steps[node.step.id] = _ReadyStep(node.step.id, task, self._action(task, node))
        for node in stage:
            step = self._steps[node.step.id]
            step.exits = {
                outcome: self._steps[target] if kind == "step" else target
                for outcome, (kind, target) in node.exits.items()
            }
            step.has_failure_exit = "failed" in step.exits
        self._first = self._steps[stage[0].step.id]
        self.head, self.tasks = self._first.task, [step.task for step in self._steps.values()]

    def skips(self, task: Task) -> bool:
        return self.job.dry_run and task.outside_effects

    def _action(self, task: Task, node: Node) -> Callable[[Item], Any] | None:
        if isinstance(task, Selector):
            return self._arrive
        if self.skips(task):
            return lambda _: node.outcomes[0]
        if isinstance(task, Condition):
            return task.route
        return task.process if isinstance(task, ObjectTask) else None

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            for step in self._steps.values():
                if not self.skips(step.task):
                    try:
                        step.task.open()
                    except TRANSIENT_DB_ERRORS:
                        raise
                    except Exception as error:
                        raise JobError(f"The step {step.id!r} could not start. {describe(error)}") from error
                    opened.callback(step.task.close)
            self._closing = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def walk(self, item: Item, load_error: Exception | None = None, load_seconds: float = 0) -> Walk:
        """Take a loaded item through the steps. An item's error is recorded in the walk, and a job's is raised."""
        walk, self._load_error = Walk(item), load_error
        self.job.writes = walk.writes
        try:
            walk.item, walk.bin = self._walk_from(self._first, item, walk, 0, perf_counter() - load_seconds)
        except _Failed:
            pass
        except Postpone as later:
            walk.postponed, walk.note, walk.writes = later.seconds, str(later), []
        return walk

    def _arrive(self, item: Item) -> None:
        """Complete the selector's step: raise the error of loading, if any, and keep the item's source."""
        if self._load_error:
            raise self._load_error
        item.source = item.source or Source(item.raw, item.content_type)

    def _walk_from(self, at: _ReadyStep | str, item: Item, walk: Walk, depth: int, started: float) -> tuple[Item, str]:
        trail, observe, hops = walk.trail, self.observe, self.hops
        while isinstance(at, _ReadyStep):
            step = at
            if step.has_failure_exit:
                before, written = item.copy(), len(walk.writes)
            try:
                if (hops := hops - 1) < 0:
                    raise ItemError(f"The item has passed {self.hops} steps. Is there a loop without an exit?")
                if step.act:
                    outcome = step.act(item) or "next"
                else:
                    outcome, started = "parent", self._split(step, item, walk, depth + 1, started)
                if outcome == "failed" or outcome not in step.exits:
                    raise ItemError(f"The task gave the outcome {outcome!r}, which it does not declare.")
                at = step.exits[outcome]
            except Skip as skip:
                outcome = at = skip.bin
                walk.note = str(skip)
            except (Postpone, JobError, *TRANSIENT_DB_ERRORS):
                raise
            except (Exception, SystemExit) as error:
                outcome, at = "failed", ""
                walk.error, walk.failed_step = describe(error), step.id
                where = f"{item.uri}: " if depth else ""
                step.task.log.error("%s%s", where, walk.error, exc_info=not isinstance(error, CpfError))
                if step.has_failure_exit and hops >= 0:
                    item, at = before, step.exits["failed"]
                    del walk.writes[written:]
            now = perf_counter()
            if visit := trail.get((step.id, outcome)):
                visit[0] += now - started
                visit[1] += 1
            else:
                trail[step.id, outcome] = [now - started, 1]
            if observe:
                observe(step.id, item, outcome, now - started)
                now = perf_counter()
            started = now
        if not at:
            raise _Failed
        return item, at

    def _split(self, step: _ReadyStep, item: Item, walk: Walk, depth: int, started: float) -> float:
        """Walk the item's children. Returns the time at which the last one ended, from which the splitter is timed."""
        if depth > MAX_DEPTH:
            raise ItemError(f"Splitters are nested more than {MAX_DEPTH} deep. Is there a loop without an exit?")
        assert isinstance(step.task, Splitter)
        children = step.task.split(item)
        onward, visit = step.exits["next"], walk.trail.setdefault((step.id, "next"), [0.0, 0])
        for child in children:
            walk.child_count += 1
            if walk.child_count > MAX_CHILDREN:
                raise ItemError(f"The item has more than {MAX_CHILDREN:,} children.")
            child.parent = item
            now = perf_counter()
            visit[0] += now - started
            visit[1] += 1
            if self.observe:
                self.observe(step.id, child, "next", now - started)
                now = perf_counter()
            child, bin = self._walk_from(onward, child, walk, depth, now)
            walk.children[bin, child.level] += 1
            if bin not in ("output", "trash"):
                walk.values[bin, child.level, child.text] += 1
                if len(walk.values) > MAX_VALUES:
                    walk.values.clear()
                    raise ItemError(f"The item puts more than {MAX_VALUES:,} different values in named bins.")
            started = perf_counter()
        return started
