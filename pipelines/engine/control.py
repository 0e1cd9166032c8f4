"""The work that a control row stands for: a per-project step, a selector's own part, or the job's closing."""

import time

from pipelines.engine import log
from pipelines.engine.closing import Closing
from pipelines.engine.leased_job import BATCH_SECONDS, MAX_BATCH_BYTES, LeasedJob
from pipelines.engine.rows import ClaimedItem, NewItem
from pipelines.engine.runner import Runner, failing_the_job
from pipelines.models import Job, WorkItem
from pipelines.sdk.exceptions import Interrupted
from pipelines.sdk.item import Item
from pipelines.sdk.removal import RemovalRefused
from pipelines.sdk.tasks import ProjectTask, Selector


def run_control_row(leased: LeasedJob, runner: Runner, row: ClaimedItem) -> None:
    """Do the row's work, and delete the row."""
    job, started, closing = leased.job, time.perf_counter(), Closing(leased)
    leased.context.log.turn_to()
    leased.checkpoint()
    try:
        if job.phase == Job.Phase.STEPS:
            with failing_the_job(f"The step {row.uri!r} failed."):
                _run_head(leased, runner, row)
        elif job.phase == Job.Phase.CHECKING:
            closing.check()
            _begin(leased, Job.Phase.PUBLISHING)
    except RemovalRefused as refusal:
        _begin(leased, Job.Phase.UNDOING, refusal=leased.context.log.clean(str(refusal)))
    if job.phase == Job.Phase.UNDOING:
        raise closing.undo()
    if job.phase == Job.Phase.PUBLISHING:
        with failing_the_job("The job could not be completed."):
            closing.publish()
    log.flush()
    with leased.changing():
        WorkItem.objects.filter(pk=row.id).delete()
        leased.add([])
        if job.phase != Job.Phase.STEPS:
            job.tallies.pop("prepared", None)
        elif isinstance(head := runner.head, ProjectTask):
            job.tallies.setdefault("steps", {})[row.uri] = {"done": [1, (time.perf_counter() - started) * 1000]}
            if head.prepares() and not runner.walker.skips(head):
                job.tallies.setdefault("prepared", []).append(job.stage)


def _run_head(leased: LeasedJob, runner: Runner, row: ClaimedItem) -> None:
    head = runner.head
    if isinstance(head, Selector):
        head.finish() if leased.job.finishing else _select(leased, runner, head, row)
    elif runner.walker.skips(head):
        head.log.info("Skipped in a dry run, since it has outside effects.")
    elif isinstance(head, ProjectTask):
        head.run(leased.context.project)


def _begin(leased: LeasedJob, phase: Job.Phase, **tallies: str) -> None:
    """Enter a phase that is seen through, unless the job has been stopped."""
    with leased.changing():
        if leased.job.status != Job.Status.RUNNING:
            raise Interrupted
        leased.job.phase = phase
        leased.job.tallies |= tallies


def _select(leased: LeasedJob, runner: Runner, selector: Selector, row: ClaimedItem) -> None:
    """Add the selector's items as rows, a chunk at a time, so that other workers can begin on them."""
    job, limit = leased.job, leased.plan.limit
    first_run, repeated, control = not job.taken, [], WorkItem.objects.filter(pk=row.id)
    leased.context.last_selected = control.get().note
    chunk: list[NewItem] = []
    size, saved = 0, time.monotonic()

    def save() -> None:
        with leased.changing():
            before = job.taken
            repeated.extend(leased.add(chunk, runner.budget)[:1000])
            if job.taken > before:  # It is getting on, so the workers that it has lost are forgiven.
                control.update(crash_score=0, note=chunk[-1].uri)
        chunk.clear()

    for item in selector.select():
        chunk.append(entry := runner.entry(Item(item) if isinstance(item, str) else item))
        size += len(entry.payload or b"")
        full = len(chunk) >= min(1000, limit or 1000) or size > MAX_BATCH_BYTES // 2
        if full or time.monotonic() - saved > BATCH_SECONDS:
            save()
            leased.checkpoint()
            if "overflowed" in job.tallies or (limit and job.taken >= limit):
                return
            size, saved = 0, time.monotonic()
    save()
    if repeated and first_run and not limit and selector.budget is None:
        selector.log.warning("Items that repeat a URI were left out, such as %s.", ", ".join(repeated[:5]))
