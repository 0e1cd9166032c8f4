"""Erasing: what has expired, what a purge asks for, and whole projects. All in short transactions, so jobs go on."""

import time
from array import array
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.db import models, transaction
from django.db.models import F, Max, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from pipelines.engine.drafts import discard_drafts
from pipelines.models import Cluster, Job, Lease, Pipeline, Receipt, WorkItem
from pipelines.models.job import ACTIVE
from pipelines.models.worker import clock
from pipelines.renaming import listeners_of
from pipelines.sharing import check_may_change
from projects.db import bulk
from projects.errors import ConflictError
from projects.models import Blob, BlobPart, Document, FormerAccess, Project, Version, VisibilityChange
from projects.models.project import lock_project_row

JOBS_ALWAYS_KEPT = 10
Guard = Callable[[], AbstractContextManager[Any]]


def _by_id(rows: "models.QuerySet[Any]", **ids: object) -> "models.QuerySet[Any]":
    """Return `rows.filter(**ids)`, looked up by id. Given both conditions together, SQLite reads all of `rows`."""
    among_rows = models.Exists(rows.filter(pk=models.OuterRef("pk")))
    return models.QuerySet(rows.model).filter(among_rows, **ids)


def _erase(rows: "models.QuerySet[Any]", guard: Guard = transaction.atomic, size: int = 1000) -> int:
    """Delete the rows in chunks, and return how many. A row that no longer matches when its chunk comes is kept."""
    count = 0
    for chunk in bulk.chunks(array("q", rows.order_by("pk").values_list("pk", flat=True).iterator()), size):
        started = time.monotonic()
        with guard():
            count += _by_id(rows, pk__in=chunk).only("pk").delete()[1].get(rows.model._meta.label, 0)
        time.sleep((time.monotonic() - started) / 2)  # SQLite's lock goes to whoever asks, not to who waited longest.
    return count


def _dependents(owner: models.Model, *on_delete: object) -> list["models.QuerySet[Any]"]:
    return [
        relation.related_model._base_manager.filter(**{relation.field.name: owner})
        for relation in owner._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete in on_delete
    ]


def _erase_job(job: Job, guard: Guard = transaction.atomic) -> None:
    for rows in _dependents(job, models.CASCADE):
        _erase(rows, guard)
    _erase(VisibilityChange.objects.filter(job_id=job.pk), guard)
    with guard():
        discard_drafts(job)
        job.delete()


def expire() -> None:
    """Erase the jobs, items and log lines that are past their time. Documents and versions never expire."""
    now = timezone.now()
    cutoff = now - timedelta(days=settings.CPF_RETENTION_DAYS)
    newness = Window(RowNumber(), partition_by=["project", "name"], order_by="-id")
    older = Job.objects.played().annotate(place=newness).filter(place__gt=JOBS_ALWAYS_KEPT).values("pk")
    ended = Job.objects.exclude(status__in=ACTIVE).defer("plan", "tallies")
    for job in [
        *ended.filter(pk__in=older, finished_at__lt=cutoff),
        *ended.filter(kind=Job.Kind.PREVIEW, created_at__lt=now - timedelta(hours=1)),
        *ended.filter(kind=Job.Kind.FLOW, finished_at__lt=cutoff, failed=0),
    ]:
        _erase_job(job)
    for job in Job.objects.listed().exclude(kind=Job.Kind.PLAYED).filter(created_at__lt=cutoff).only("pk"):
        _erase(job.items.filter(status="done", finished_at__lt=cutoff))
        _erase(job.bin_values.filter(~models.Exists(WorkItem.objects.filter(pk=models.OuterRef("item_id")))))
        _erase(job.log.filter(timestamp__lt=cutoff))
    Cluster.objects.filter(seen_at__lt=clock() - 3600).delete()


class Purged(NamedTuple):
    documents: int
    versions: int
    blobs: int


def _holding(project: Project, *, idle: bool = False) -> Guard:
    @contextmanager
    def guard() -> Iterator[None]:
        with transaction.atomic():
            lock_project_row(project.pk)
            if idle:
                _refuse_while_running(project)
            yield

    return guard


def purge(project: Project, keep_versions: int | None = None) -> Purged:
    """Erase hidden documents, all but the newest versions of the others if a number is given, and unused content."""
    guard = _holding(project)
    documents, versions = _erase(project.documents.filter(hidden=True), guard, 200), 0
    if keep_versions:
        old = Version.objects.filter(document__project=project, number__lte=F("document__version") - keep_versions)
        versions = _erase(old, guard)
    current = project.documents.filter(key=models.OuterRef("key"), fingerprint=models.OuterRef("fingerprint"))
    _erase(Receipt.objects.filter(~models.Exists(current), project=project), guard)
    return Purged(documents, versions, _erase_unused_blobs(project))


def _erase_unused_blobs(project: Project) -> int:
    """Delete content that nothing refers to, and return how many blobs went.

    Versions are read once without the lock. Those written since are read under it, before each chunk goes.
    """
    guard, versions = _holding(project), Version.objects.filter(document__project=project)
    with guard():
        newest = Version.objects.aggregate(id=Max("id"))["id"] or 0
    unused = dict(Blob.objects.filter(project=project).values_list("digest", "pk").iterator())
    for digests in versions.values_list("content", "source").iterator():
        for digest in digests:
            unused.pop(digest, None)
    count = 0
    used: set[str] = set()
    for chunk in bulk.chunks(unused, 100):
        with guard():
            for pk, content, source in _by_id(versions, pk__gt=newest).values_list("pk", "content", "source"):
                newest = max(newest, pk)
                used.update((content, source))
            used.update(project.resources.values_list("digest", flat=True))
            may_run = project.jobs.exclude(kind=Job.Kind.PLAYED, status__in=["finished", "failed"])
            used.update(
                digest
                for plan in may_run.values_list("plan", flat=True)
                for digest in plan.get("resources", {}).values()
            )
            count += Blob.objects.filter(pk__in=[unused[digest] for digest in chunk if digest not in used]).delete()[0]
        time.sleep(0.005)
    saved = Blob.objects.filter(project=project, digest=models.OuterRef("digest"))
    _erase(BlobPart.objects.filter(~models.Exists(saved), project=project), guard, 10)
    return count


def what_goes_with(owner: Project | Pipeline) -> dict[str, int]:
    """Return how many of each kind of thing deleting it would erase."""
    kinds = _dependents(owner, models.CASCADE)
    if isinstance(owner, Project):
        kinds = [rows for rows in kinds if rows.model not in (Blob, BlobPart, FormerAccess, Receipt)]
        kinds += [Version.objects.filter(document__project=owner), WorkItem.objects.filter(job__project=owner)]
    by_model: dict[type[models.Model], models.QuerySet[Any]] = {}
    for rows in kinds:  # A flow can have one project at both ends.
        by_model[rows.model] = by_model[rows.model] | rows if rows.model in by_model else rows
    counts = {str(model._meta.verbose_name_plural): rows.count() for model, rows in by_model.items()}
    return {label: count for label, count in counts.items() if count}


def _refuse_while_running(owner: Project | Pipeline) -> None:
    busy = owner.jobs.played().active().first() or owner.jobs.filter(pk__in=Lease.objects.values("job")).first()
    if busy:
        raise ConflictError(f"{owner} cannot be deleted while job {busy.pk} is running. Stop it first.")


def _refuse_while_needed(owner: Project | Pipeline) -> None:
    _refuse_while_running(owner)
    for rows in _dependents(owner, models.PROTECT, models.RESTRICT):
        if user := rows.first():
            raise ConflictError(f"{owner} cannot be deleted while the {user._meta.verbose_name} {user} uses it.")


def delete_project(project: Project) -> None:
    """Erase a project. If this is cut short, what is left is sound, and deleting it again finishes the work."""
    _refuse_while_needed(project)
    guard = _holding(project, idle=True)
    for job in project.jobs.defer("plan", "tallies"):
        _erase_job(job, guard)
    _erase(Document.objects.filter(project=project), guard, 200)
    _erase_unused_blobs(project)
    with guard():
        project.delete()


@transaction.atomic
def delete_pipeline(pipeline: Pipeline) -> None:
    """Delete a pipeline. Its jobs stay, with their reports and the steps that they froze."""
    check_may_change([pipeline.name], pipeline.kind)
    _refuse_while_needed(pipeline)
    if listener := listeners_of(pipeline.name).first():
        raise ConflictError(f"{pipeline} cannot be deleted while the listener {listener} uses it.")
    pipeline.delete()
