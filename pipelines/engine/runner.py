"""What a worker does with the rows that it holds. Each way of working has a runner; this is a played job's."""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Self

from django.utils.module_loading import import_string

from pipelines.engine.closing import spare_failed
from pipelines.engine.commit import ItemResult
from pipelines.engine.context import StoredContext
from pipelines.engine.receipts import StageReceipts
from pipelines.engine.rows import ClaimedItem, NewItem, new_item
from pipelines.models import Job
from pipelines.sdk.context import Kept
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, JobError, describe
from pipelines.sdk.graph import Node
from pipelines.sdk.item import Item
from pipelines.sdk.tasks import Loaded, Loader, Selector, Task
from pipelines.sdk.walker import Observer, Walk, Walker

RUNNERS: dict[str, str] = {
    Job.Kind.PLAYED: "pipelines.engine.runner.Runner",
    Job.Kind.DOMAIN: "pipelines.triggers.domains.runner.DomainRunner",
    Job.Kind.ANALYSIS: "pipelines.triggers.analyses.runner.AnalysisRunner",
    Job.Kind.FLOW: "pipelines.triggers.flows.runner.FlowRunner",
    Job.Kind.PREVIEW: "pipelines.builder.preview.PreviewRunner",
}


def runner_for(job: Job, context: StoredContext, share: int) -> "Runner":
    kind = import_string(RUNNERS[job.kind]) if job.phase == Job.Phase.STEPS else ClosingRunner
    runner: Runner = kind(job, context, share)
    return runner


@contextmanager
def failing_the_job(what: str) -> Iterator[None]:
    """Turn a step's error into one that fails the job. A failure of the database stays one that is waited out."""
    try:
        yield
    except (JobError, *TRANSIENT_DB_ERRORS):
        raise
    except (Exception, SystemExit) as error:
        raise JobError(f"{what} {describe(error)}") from error


class Runner:
    """Loads rows' items through the stage's selector, and walks them. As a context manager, it opens the tasks."""

    observe: Observer | None = None
    item_seconds: float | None = None  # Instead of CPF_ITEM_SECONDS.
    head: Task
    loader: Loader

    def __init__(self, job: Job, context: StoredContext, share: int) -> None:
        self.job, self.context, self.share = job, context, share
        self.log, self.logger = context.log, context.log.logger()
        self.rows: dict[int, ClaimedItem] = {}  # Those in hand, by the identity of their item.
        if job.kind == Job.Kind.PLAYED:  # In any other, a URI may come again.
            context.in_hand = self.rows.values()
        self._ready: deque[Loaded] = deque()  # Those that need no loading.

    def stage(self) -> list[Node]:
        return self.context.plan.graph.stages[self.job.stage]

    def __enter__(self) -> Self:
        self.walker = Walker(self.stage(), self.context, self.log.logger, self.observe).__enter__()
        self.head = self.walker.head
        if isinstance(self.head, Selector):
            self.loader = self.head.loader(self.share)
        works = [task.receipt_for for task in self.walker.tasks if task.receipt_for]
        if works and self.job.kind == Job.Kind.PLAYED and not self.context.dry_run:
            self.context.receipts = StageReceipts(self.context, works[-1], self.walker.tasks)
        return self

    def __exit__(self, *_: object) -> None:
        self.log.turn_to()
        self.walker.__exit__()

    @property
    def budget(self) -> int | None:
        return self.head.budget if isinstance(self.head, Selector) else None

    def entry(self, item: Item) -> NewItem:
        spends = self.budget is not None and isinstance(self.head, Selector) and self.head.spends(item)
        return new_item(item, self.job.stage, spends=spends)

    def add(self, rows: Sequence[ClaimedItem]) -> None:
        self.rows |= {id(row.item): row for row in rows}
        # What a step found inside another item, such as an attachment, is nothing that the selector knows.
        ready = {row.id for row in rows if row.error or ("container" in row.item.origin and not row.item.is_reference)}
        self._ready.extend((row.item, row.error) for row in rows if row.id in ready)
        self.loader.add([row.item for row in rows if row.id not in ready])

    def next(self) -> ItemResult | None:
        """Take one row to its end, unless none has loaded yet."""
        started = perf_counter()
        if coming := getattr(self.loader, "waiting", None):
            self.log.turn_to(self.rows[id(coming[0])].id, coming[0].uri)
        else:
            self.log.turn_to()
        if not (loaded := self._ready.popleft() if self._ready else self.loader.take()):
            return None
        item, error = loaded
        row = self.rows.pop(id(item))
        self.log.turn_to(row.id, row.uri)
        reads, self.context.kept = self.context.project.reads, Kept()
        result = self.walk(row, error, perf_counter() - started)
        if self.context.receipts:
            self.context.receipts.write_out(result, read_others=self.context.project.reads != reads)
        for write in result.walk.writes:
            write.hops = row.hops + 1
            if result.walk.error:
                write.leave_unfinished()
        self._log_result(result.walk)
        return result

    def walk(self, row: ClaimedItem, load_error: Exception | None, load_seconds: float) -> ItemResult:
        return ItemResult(row, self.walker.walk(row.item, load_error, load_seconds))

    def _log_result(self, walk: Walk) -> None:
        if self.logger.isEnabledFor(logging.DEBUG):
            steps = (f"{step} → {outcome} ({visit[0] * 1000:.1f} ms)" for (step, outcome), visit in walk.trail.items())
            self.logger.debug("Steps: %s", ", ".join(steps))
        if walk.postponed is not None:
            self.logger.info("Postponed by %.1f s. %s", walk.postponed, walk.note)
        elif walk.bin:
            self.logger.info("Ended in %s%s", walk.bin, f": {walk.note}" if walk.note else ".")

    def before_writes(self, results: Sequence[ItemResult]) -> None:
        """Prepare for the writes, in the commit and with the project locked. It may still empty a walk's list."""

    def after_writes(self, results: Sequence[ItemResult]) -> None:
        """React to the writes, in the commit, when each knows its effect and before the rows are recorded."""
        if self.context.project.removing_jobs and not self.context.dry_run:
            spare_failed(self.job, results)
        if self.context.receipts:
            self.context.receipts.commit()


class ClosingRunner(Runner):
    """Serves a job that is past its steps, and so opens none."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    @property
    def budget(self) -> None:
        return None
