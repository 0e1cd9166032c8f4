"""Filters on a job's log and report. Pages and the API both call these."""

from django.db.models import Count, QuerySet

from logs.models import LogEntry
from pipelines.models import Job, Omission, WorkItem
from pipelines.models.job import LOG_LEVELS
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.search import filter_contains, matching


def log_entries(
    job: Job, *, level: str = "", search: str = "", item: int | None = None, newest_first: bool = False
) -> QuerySet[LogEntry]:
    """Lines at or above the level. `search` is a fragment of the message, URI, step or traceback."""
    if level and level not in LOG_LEVELS:
        raise CpfError(f"The level is one of {', '.join(LOG_LEVELS)}.")
    lines = LogEntry.objects.filter(job=job)
    if level and level != "debug":
        lines = lines.filter(level__gte=LOG_LEVELS[level])
    if item is not None:
        lines = lines.filter(item_id=item)
    lines = filter_contains(lines, search, "message", "uri", "step", "traceback").order_by("timestamp", "id")
    return lines.reverse() if newest_first else lines


def report_items(
    job: Job,
    *,
    status: str = "",
    bin: str = "",
    cause: str = "",
    step: str = "",
    outcome: str = "",
    search: str = "",
    pattern: str = "",
) -> QuerySet[WorkItem]:
    """Items, oldest first. `search` is a fragment of the URI, and `pattern` a regular expression for it."""
    if status and status not in WorkItem.Status.values:
        raise CpfError(f"The status is one of {', '.join(WorkItem.Status.values)}.")
    exactly = {"status": status, "bin": bin, "cause": cause}
    items = job.items.report().filter(**{name: storable_text(value) for name, value in exactly.items() if value})
    if step:
        items = items.through(storable_text(step), storable_text(outcome) or None)
    return matching(filter_contains(items, search, "uri"), pattern, "uri")


def failures_by_cause(job: Job, most: int | None = None) -> list[tuple[str, int]]:
    """Each cause with its count, the commonest first."""
    causes = job.items.filter(status="failed").values_list("cause").annotate(count=Count("pk"))
    return list(causes.order_by("-count", "cause")[:most])


def left_out(job: Job, *, reason: str = "", search: str = "") -> QuerySet[Omission]:
    """The URIs that selectors met and did not take."""
    omissions = job.omissions.standing().order_by("id")
    return filter_contains(omissions.filter(reason=storable_text(reason)) if reason else omissions, search, "uri")


def omissions_by_reason(job: Job) -> list[tuple[str, int]]:
    return list(job.omissions.standing().values_list("reason").annotate(count=Count("pk")).order_by("-count", "reason"))
