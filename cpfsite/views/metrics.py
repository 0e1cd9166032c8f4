"""Figures for Prometheus. They are read from the database, so every server gives the same."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, Max, Sum
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from pipelines.models import Cluster, Job, Lease
from pipelines.models.worker import clock
from pipelines.triggers.analyses.queue import backlog
from projects.base.api.views import BaseAPIView
from projects.models import Project
from schedules.models import Schedule

ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


class Metrics(BaseAPIView):
    shows = Project

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        lines = [*_workers(), *_jobs(), *_queue(), *_schedules()]
        return HttpResponse("".join(f"{line}\n" for line in lines), "text/plain; version=0.0.4; charset=utf-8")


def _family(
    name: str, about: str, labels: str, samples: Iterable[tuple[Any, ...]], kind: str = "gauge"
) -> Iterator[str]:
    """Yield the lines of one metric.

    Each sample has a value for each of the space-separated labels, and then its figure.
    """
    yield f"# HELP cpf_{name} {about}"
    yield f"# TYPE cpf_{name} {kind}"
    for *values, figure in samples:
        pairs = zip(labels.split(), values, strict=True)
        inside = ",".join(f'{label}="{str(value).translate(ESCAPES)}"' for label, value in pairs)
        yield f"cpf_{name}{{{inside}}} {figure}" if inside else f"cpf_{name} {figure}"


def _workers() -> Iterator[str]:
    clusters, busy = Cluster.alive(), Lease.objects.filter(expires_at__gt=clock()).count()
    yield from _family("clusters", "Live clusters.", "", [(len(clusters),)])
    yield from _family("workers", "Live workers.", "", [(sum(cluster.workers for cluster in clusters),)])
    yield from _family("workers_busy", "Workers that are on a job.", "", [(busy,)])


def _jobs() -> Iterator[str]:
    jobs = Job.objects.listed().order_by()
    statuses = dict.fromkeys(Job.Status.values, 0) | dict(jobs.values_list("status").annotate(Count("pk")))
    yield from _family("jobs", "Jobs that are kept.", "status", statuses.items())
    totals = jobs.values_list("project__slug").annotate(Sum("total"), Sum("done"), Sum("failed"))
    items = [
        (slug, status, count)
        for slug, total, done, failed in totals
        for status, count in (("done", done), ("failed", failed), ("waiting", total - done - failed))
    ]
    yield from _family("items", "Items of the jobs that are kept.", "project status", items)
    finished = jobs.played().filter(status="finished").exclude(finished_at=None).values_list("project__slug", "name")
    times = [(*labels, moment.timestamp()) for *labels, moment in finished.annotate(Max("finished_at"))]
    yield from _family("last_finished_timestamp_seconds", "When a job last finished.", "project pipeline", times)


def _queue() -> Iterator[str]:
    queues = backlog()
    sizes = [(each.project, each.task, each.waiting) for each in queues]
    yield from _family("queue_size", "Analyses that have yet to end.", "project task", sizes)
    failures = [(each.project, each.task, each.failed) for each in queues]
    yield from _family("queue_failed", "Analyses that have failed for good.", "project task", failures)


def _schedules() -> Iterator[str]:
    schedules = list(Schedule.objects.values_list("pk", "name", "started", "skipped", "failure"))
    firings = [
        (pk, name, outcome, count)
        for pk, name, started, skipped, _ in schedules
        for outcome, count in (("started", started), ("skipped", skipped))
    ]
    yield from _family("schedule_firings_total", "Firings of a schedule.", "id schedule outcome", firings, "counter")
    failing = [(pk, name, int(bool(failure))) for pk, name, *_, failure in schedules]
    yield from _family("schedule_failing", "1 from a failure until a job finishes.", "id schedule", failing)
