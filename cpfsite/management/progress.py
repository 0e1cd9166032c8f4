"""A job as a terminal shows it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db.models import Count, Min

from logs.queries import omissions_by_reason
from pipelines.models import Job
from pipelines.websites.crawler.growth import growth_warning


def progress_line(job: Job) -> str:
    stage = job.plan["stages"][job.stage]["head"] if job.status == "running" else job.status
    if not job.total:  # It has found no item yet, or has none to do, as when a site is audited again.
        return stage
    return f"{stage}: {job.ended:,} of {job.total:,}" + (f", {job.failed:,} failed" if job.failed else "")


@contextmanager
def progress_bar(job: Job) -> Iterator[Callable[[Job], None]]:
    """Yield a function that shows the job's progress: a bar on a terminal, or else a line every ten seconds."""
    shown = looked = time.monotonic()
    warned: set[str] = set()

    def warn(job: Job, say: Callable[[str], None]) -> None:
        """Name each family of URLs that keeps growing, once."""
        nonlocal looked
        if time.monotonic() - looked > 5:
            looked = time.monotonic()
            if (warning := growth_warning(job)) and (subject := warning.partition(": ")[0]) not in warned:
                warned.add(subject)
                say(printable(warning))

    def line(job: Job) -> None:
        nonlocal shown
        warn(job, lambda warning: print(warning, file=sys.stderr))
        if time.monotonic() - shown > 10:
            shown = time.monotonic()
            print(progress_line(job), file=sys.stderr)

    if not sys.stderr.isatty():
        yield line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = BarColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn(), TimeRemainingColumn()
    # With no thread to refresh it, the workers can be forked.
    with Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True) as bar:
        task = bar.add_task(progress_line(job))

        def redraw(job: Job) -> None:
            warn(job, lambda warning: bar.console.print(warning, markup=False, highlight=False))
            bar.update(task, description=progress_line(job), completed=job.ended, total=job.total or None, refresh=True)

        yield redraw


def summary(job: Job, resuming: str) -> str:
    """Return what became of the job. `resuming` says how to continue one that was stopped."""
    seconds = job.duration.total_seconds() if job.duration else 0
    written = (
        "nothing stored in a dry run" if job.plan["dry_run"] else f"{job.stored:,} stored, {job.unchanged:,} unchanged"
    )
    written += f", {job.hidden:,} hidden" if job.hidden else ""
    lines = [f"Job {job.pk} {job.status} in {seconds:.1f} s: {job.done:,} done, {job.failed:,} failed; {written}."]
    failures = job.items.filter(status="failed").values_list("cause").annotate(count=Count("pk"), example=Min("uri"))
    for cause, count, example in failures.order_by("-count")[:5]:
        lines.append(f"  {count:,} failed in {cause} (such as {example})")
    for reason, count in omissions_by_reason(job):
        lines.append(f"  {count:,} left out: {reason}")
    if job.failed:
        lines.append(f"List the failures with: cpf report --project {job.project.slug} --failed")
    if job.status == "stopped":
        lines.append(f"{job.waiting:,} are waiting. To continue, {resuming}.")
    return "\n".join(map(printable, lines))


def printable(line: str) -> str:
    """Replace control characters with spaces. URIs and errors come from outside, and must not drive the terminal."""
    return "".join(char if char.isprintable() else " " for char in line)
