"""A job's log, failures and omissions, as pages, routes and commands list them."""

from django.db.models import Count, QuerySet

from logs.models import LogEntry
from pipelines.models import Job, Omission


def log_entries(job: Job) -> QuerySet[LogEntry]:
    """Return the job's log, oldest line first."""
    return LogEntry.objects.filter(job=job).order_by("timestamp", "id")


def failures_by_cause(job: Job, most: int | None = None) -> list[tuple[str, int]]:
    """Return each cause with its count, the commonest first."""
    causes = job.items.filter(status="failed").values_list("cause").annotate(count=Count("pk"))
    return list(causes.order_by("-count", "cause")[:most])


def left_out(job: Job) -> QuerySet[Omission]:
    """Return the URIs that selectors met and did not take."""
    return job.omissions.standing().order_by("id")


def omissions_by_reason(job: Job) -> list[tuple[str, int]]:
    return list(job.omissions.standing().values_list("reason").annotate(count=Count("pk")).order_by("-count", "reason"))
