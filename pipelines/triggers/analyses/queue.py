"""The analysis queue. An entry is a row of the standing job for its project and task."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson
from django.db import transaction
from django.db.models import QuerySet

from pipelines import renaming
from pipelines.engine import jobs, leases
from pipelines.engine.log import log_job_event
from pipelines.engine.rows import NewItem
from pipelines.grants import Actor
from pipelines.models import Job, Pipeline, WorkItem
from pipelines.triggers import callables, standing
from projects.db import bulk
from projects.db.storable import checked_uri, storable_text, uri_key
from projects.errors import ConflictError, CpfError, NotFoundError
from projects.models import Project
from projects.models.project import lock_project_row


class Backlog(NamedTuple):
    """What one task has left in one project."""

    job_id: int
    project: str  # Its slug.
    project_name: str
    task: str
    waiting: int  # Those that are running or backing off too.
    failed: int
    status: str  # The job's.


def consumer_name(project: Project, task: str) -> str:
    """Return the name under which a task's or a pipeline's entries are queued. Refuse one that could not run."""
    target = callables.find(task)
    try:
        callables.stage_of(callables.plan_of(project, target).graph)
    except CpfError as error:
        hint = "" if isinstance(target, Pipeline) else " To give it options, put it in a task pipeline."
        raise CpfError(f"{target.name!r} cannot analyse documents: {error}{hint}") from None
    return renaming.consumer_name(target.name) if isinstance(target, Pipeline) else target.name


def entry(uri: str, version: int | None = None, event: str = "", hops: int = 0) -> NewItem:
    """Return a new row of the queue. `event` is the change that a listener matched."""
    origin = orjson.dumps({name: value for name, value in (("version", version), ("event", event)) if value})
    return NewItem(uri_key(f"{version} {event == 'deleted'} {uri}"), uri, origin.decode(), hops=hops)


def job_id(project_id: int, task: str) -> int:
    return standing.job_id(project_id, Job.Kind.ANALYSIS, task[:200], task)


def add(project: Project, uris: Sequence[str], task: str, version: int | None = None) -> list[int]:
    """Add an entry for each URI, and return their ids. One that is waiting already is not added again."""
    if version is not None and not (isinstance(version, int) and 0 < version < 2**31):
        raise CpfError(f"A version is a whole number from 1, not {version!r}.")
    asked = [entry(checked_uri(uri), version) for uri in uris]
    # While its job is at work, the consumer has only just been checked.
    found = standing.find(project.pk, Job.Kind.ANALYSIS, storable_text(task))
    name = task if found and found[1] in ("queued", "running") else consumer_name(project, task)
    ids: dict[str | None, int] = {}
    for chunk in bulk.chunks(asked, 2000):
        with transaction.atomic():
            lock_project_row(project.pk)
            job = job_id(project.pk, name)
            ids.update(standing.join(job, chunk).items())
            sql = "SELECT i.key, id FROM pipelines_workitem i WHERE job_id = %s AND i.key IN ({})"
            ids.update(bulk.query_in(sql, [job], {each.key for each in chunk if each.key not in ids}))
    return [ids[each.key] for each in asked]


def backlog(project: Project | None = None) -> list[Backlog]:
    found = Job.objects.filter(kind=Job.Kind.ANALYSIS, **({"project": project} if project else {}))
    found = found.order_by("name", "project__name")
    fields = "pk", "project__slug", "project__name", "name", "total", "done", "failed", "status"
    return [
        Backlog(pk, slug, name, task, total - done - failed, failed, status)
        for pk, slug, name, task, total, done, failed, status in found.values_list(*fields)
    ]


def queue_sizes(project: Project | str | None = None) -> dict[str, Any]:
    """Return how many entries have yet to end: the `total`, `by_task`, and `by_project` (by slug, and then by task)."""
    sizes: dict[str, Any] = {"total": 0, "by_task": {}, "by_project": {}}
    for each in backlog(Project.named(project) if isinstance(project, str) else project):
        if each.waiting:
            sizes["total"] += each.waiting
            sizes["by_task"][each.task] = sizes["by_task"].get(each.task, 0) + each.waiting
            sizes["by_project"].setdefault(each.project, {})[each.task] = each.waiting
    return sizes


def entries(project: Project | None = None, task: str = "", status: str = "") -> QuerySet[WorkItem]:
    """Return the entries that match, oldest first."""
    wanted = {"job__project": project, "job__name": storable_text(task), "status": storable_text(status)}
    found = WorkItem.objects.filter(job__kind=Job.Kind.ANALYSIS, **{key: each for key, each in wanted.items() if each})
    return found.report().select_related("job__project").defer("job__plan", "job__tallies")


def entry_with(entry_id: int) -> WorkItem:
    if not (found := entries().filter(pk=entry_id).first()):
        raise NotFoundError(f"There is no analysis {entry_id}.")
    return found


def retry(failed: WorkItem) -> None:
    if failed.status != WorkItem.Status.FAILED:
        raise ConflictError(f"Analysis {failed.pk} is {failed.status}. Only a failed one can be retried.")
    jobs.requeue(Job.objects.get(pk=failed.job_id), WorkItem.objects.filter(pk=failed.pk))


def dismiss(job: Job, actor: Actor, entry_id: int | None = None) -> int:
    """Remove one failed entry from a queue, or all of them, and return how many. Their log lines stay."""
    failed = job.items.filter(status=WorkItem.Status.FAILED, **({"pk": entry_id} if entry_id else {}))
    with leases.locked_job(job):
        if not (count := failed.delete()[0]):
            raise ConflictError("Only a failed analysis can be dismissed.")
        job.total, job.failed = job.total - count, job.failed - count
        log_job_event(job, f"{actor.name} dismissed {count:,} that had failed.")
    return count
