"""Starting, stopping, resuming, retrying and undoing jobs. Pages, the API, schedules and commands all call these."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from pipelines.catalogue import Catalogue
from pipelines.engine import leases, rows, stages
from pipelines.engine.context import StoredContext
from pipelines.engine.drafts import discard_drafts
from pipelines.engine.limits import own_limits
from pipelines.engine.log import log_job_event
from pipelines.engine.plan import Plan
from pipelines.grants import Actor, Grants
from pipelines.models import Attachment, Cluster, Job, Pipeline, Revision
from pipelines.models.job import PAUSABLE
from pipelines.models.worker import clock
from pipelines.sdk.definition import Definition
from projects import events, history
from projects.db import bulk
from projects.errors import ConflictError, CpfError, LockedError
from projects.models import Project, Version
from projects.models.project import lock_project_row
from projects.wording import counted


def lock_holder(project: Project | int) -> Job | None:
    return Job.objects.filter(project=project).played().active().first()


@contextmanager
def locking(project: Project) -> Iterator[None]:
    """Open a transaction in which the project's lock is free to take."""
    with transaction.atomic():
        lock_project_row(project.pk)
        if holder := lock_holder(project):
            raise LockedError(f"The project {project.name!r} is locked by job {holder.pk} ({holder.name}).")
        yield


def plan_for(
    project: Project,
    pipeline: Pipeline | Definition,
    actor: Actor,
    options: Mapping[str, object] = {},
    granted: Grants | None = None,
    **fields: Any,
) -> Plan:
    """Return a job's plan. A saved pipeline has the options on the project's panel, and `options` over them.

    An unsaved definition counts as written by the actor, unless it comes with what it was `granted`.
    `fields` are those of `Plan`.
    """
    if isinstance(pipeline, Definition):
        granted = granted or Grants.named_in(pipeline.steps, Catalogue.current()).by(actor)
        return Plan.make(project, pipeline, actor, options, granted, **fields)
    if pipeline.kind != Pipeline.Kind.TASK:
        raise CpfError(f"{pipeline.name!r} is a state pipeline. Add it to a domain instead of playing it.")
    revision = pipeline.current
    panel = Attachment.objects.filter(project=project, pipeline=pipeline).first() or Attachment()
    return Plan.make(
        project,
        revision.definition,
        actor,
        options,
        Grants(**revision.grants) | Grants(**panel.grants),
        remembered=panel.options,
        panel_options=panel.options,
        standing_permission=panel.allow_removal,
        **{"revision": revision.number, "log_level": panel.log_level} | fields,
    )


def start(
    project: Project,
    pipeline: Pipeline | Definition,
    actor: Actor,
    options: Mapping[str, object] = {},
    *,
    schedule_id: int | None = None,
    command: str = "",
    **fields: Any,
) -> Job:
    """Queue a job, which takes the project's lock. `fields` are such as `log_level`, `dry_run` and `limit`."""
    plan = plan_for(project, pipeline, actor, options, **{name: value for name, value in fields.items() if value})
    job = _played(project, pipeline, plan, actor)
    job.schedule_id, job.command, job.plan["limits"] = schedule_id, command, own_limits() if command else {}
    with locking(project):
        _take_over(job, f"Started by {actor.name}{', as a dry run' if plan.dry_run else ''}.")
        stages.enter(job, plan.first_stage)
        job.save()
    return job


def _take_over(job: Job, message: str) -> None:
    """Save a new job as the holder of its project's lock. A stopped one can then no longer publish its drafts."""
    if not job.plan["dry_run"] and (last := job.project.jobs.real().first()) and last.status == Job.Status.STOPPED:
        discard_drafts(last)
    job.plan["last_version"] = Version.objects.aggregate(id=Max("id"))["id"] or 0
    job.save()
    log_job_event(job, message)
    _note(job, "started it as a dry run" if job.plan["dry_run"] else "started it")


def _note(job: Job, action: str) -> None:
    events.note(job.project_id, "job", f"{job.pk}: {job.name}", action)


def _played(project: Project, pipeline: Pipeline | Definition, plan: Plan, actor: Actor) -> Job:
    saved = pipeline if isinstance(pipeline, Pipeline) else None
    job = Job(project=project, pipeline=saved, name=pipeline.name, started_by=actor.name, plan=plan.as_json())
    plan.verify(StoredContext(job, plan))
    if plan.graph.needs_trigger:
        raise CpfError(f"Nothing feeds the step {plan.stages[0]['head']!r}. To play {job.name!r}, add a selector.")
    job.plan, job.machine = plan.as_json(), plan.grants["machine"]
    return job


def stop(job: Job, actor: Actor) -> Job:
    """Let workers finish the item in hand and leave. A job that has ended, or has begun to remove, goes its way.

    A domain or an analysis queue is paused, even while it is idle.
    """
    with leases.locked_job(job):
        is_due = job.status in (Job.Status.QUEUED, Job.Status.RUNNING) or job.is_idle
        if is_due and not (is_committed(job) and has_workers(job)):
            job.status = Job.Status.STOPPING
            log_job_event(job, f"{actor.name} asked it to stop.")
            _note(job, "stopped it")
            stages.settle(job)
    return job


def is_committed(job: Job) -> bool:
    """Return whether the job is in a phase that must not be left half done."""
    return job.phase in (Job.Phase.PUBLISHING, Job.Phase.UNDOING)


def has_workers(job: Job) -> bool:
    """Return whether a cluster that may work on the job is alive."""
    return any(job.machine in ("", cluster.machine) for cluster in Cluster.alive())


def why_not_resumable(job: Job) -> str:
    if job.kind != Job.Kind.PLAYED:
        return "" if job.status in ("stopped", "failed") else f"Job {job.pk} is {job.status}, not stopped."
    if job.status != Job.Status.STOPPED:
        return f"Job {job.pk} is {job.status}. Only a stopped job can be resumed."
    if later := Job.objects.real().filter(project=job.project_id, pk__gt=job.pk).first():
        return f"Job {later.pk} has had the project since. Start the pipeline again instead."
    return "It has been undone. Start the pipeline again instead." if job.tallies.get("undone") else ""


def resume(job: Job, actor: Actor, command: str = "", *, allow_removal: bool = False) -> Job:
    """Continue a stopped job on the plan that it froze."""
    with leases.locked_job(job):
        if reason := why_not_resumable(job):
            raise ConflictError(reason)
        if job.kind == Job.Kind.PLAYED and (holder := lock_holder(job.project_id)):
            raise LockedError(f"The project {job.project.name!r} is locked by job {holder.pk} ({holder.name}).")
        if allow_removal:
            job.plan["allow_removal"] = True
        if job.kind == Job.Kind.PLAYED and job.started_at and job.finished_at:
            _leave_out_pause(job, (timezone.now() - job.finished_at).total_seconds())
        job.status, job.finished_at, job.error, job.command = Job.Status.QUEUED, None, "", command
        job.startup_failures = 0
        job.plan["limits"] = job.plan.get("limits", {}) | (own_limits() if command else {})
        log_job_event(job, f"Resumed by {actor.name}.")
        _note(job, "resumed it")
        stages.settle(job)
    return job


def _leave_out_pause(job: Job, seconds: float) -> None:
    """Keep the time that a job was stopped out of its duration, and out of its chart."""
    job.tallies["paused"] = job.tallies.get("paused", 0) + seconds
    for point in job.tallies.get("progress", ()):
        point[0] += seconds


def retry(job: Job, actor: Actor, cause: str | None = None, *, allow_removal: bool = False) -> Job:
    """Start a job on the current revision with the failed items, or those with one cause, and then the later stages.

    After a job that failed as a whole, the stage that failed starts again, or an earlier one whose export was
    discarded. One that was undone starts from its beginning. A standing job retries its items in place.
    """
    failed = job.items.filter(status="failed", **({"cause": cause} if cause else {})).order_by("id")
    if job.kind != Job.Kind.PLAYED:
        return requeue(job, failed)
    if job.is_active or job.status == Job.Status.STOPPED:
        raise ConflictError(f"Job {job.pk} is {job.status}. Let it finish, and then retry what has failed.")
    first = failed.first()
    if not first and job.status != Job.Status.FAILED:
        raise ConflictError(f"Job {job.pk} has no failed items.")
    whole = not first or (job.status == Job.Status.FAILED and first.stage == job.stage)
    old, number = Plan(**job.plan), first.stage if first else job.stage
    discarded = [] if job.status != Job.Status.FAILED else list(job.tallies.get("drafts", {}).values())
    if job.tallies.get("undone"):
        whole, number = True, old.first_stage
    elif discarded and min(discarded) <= number:
        whole, number = True, min(discarded)
    panel = Attachment.objects.filter(project=job.project_id, pipeline=job.pipeline_id).first() or Attachment()
    pipeline = job.pipeline or Definition.from_json(old.definition)
    revision = job.pipeline.current if job.pipeline else None
    plan = Plan.make(
        job.project,
        revision.definition if revision else Definition.from_json(old.definition),
        actor,
        granted=Grants(**old.grants) | Grants(**revision.grants if revision else {}) | Grants(**panel.grants),
        remembered=panel.options | _uncorrected_options(job, panel),
        panel_options=panel.options,
        revision=revision.number if revision else None,
        earlier_jobs=[job.pk, *old.earlier_jobs] if number > old.first_stage or not whole else [],
        first_stage=old.first_stage,
        allow_removal=allow_removal,
        standing_permission=panel.allow_removal,
        **{name: job.plan[name] for name in ("log_level", "dry_run", "limit", "max_workers", "parameters")},
    )
    again = _played(job.project, pipeline, plan, actor)
    if [stage["head"] for stage in plan.stages[: number + 1]] != [stage["head"] for stage in old.stages[: number + 1]]:
        raise ConflictError("The pipeline's stages have changed since that job. Play it from the start instead.")
    again.plan["limits"] = old.limits
    again.plan["retried_stage"] = None if whole else number
    with locking(job.project):
        _take_over(again, f"Started by {actor.name}, to retry job {job.pk}.")
        stages.enter(again, number, select=whole)
        for chunk in bulk.chunks(() if whole else failed.filter(stage=number).values_list("pk", flat=True), 100):
            sql = "SELECT i.key, uri, origin, payload FROM pipelines_workitem i WHERE id IN ({}) ORDER BY id"
            rows.add(again, [rows.NewItem(*values) for values in bulk.query_in(sql, [], chunk)])
        again.save()
    return again


def _uncorrected_options(job: Job, panel: Attachment) -> dict[str, list[str]]:
    """Return the options given for this job alone, unless the panel or the pipeline has changed them since."""
    old = Plan(**job.plan)
    ran = job.pipeline.revisions.filter(number=old.revision or 0).first() if job.pipeline else None
    then, now = ({}, {}) if not ran else (_written_options(each) for each in (ran, ran.pipeline.current))
    return {
        key: texts
        for key, texts in old.options.items()
        if texts != old.panel_options.get(key) == panel.options.get(key) and then.get(key) == now.get(key)
    }


def _written_options(revision: Revision) -> dict[str, list[str]]:
    return {f"{step.id}.{name}": texts for step in revision.definition.steps for name, texts in step.options.items()}


def requeue(job: Job, failed: Any) -> Job:
    """Let failed items of a standing job wait again. A paused one stays paused."""
    with leases.locked_job(job):
        blank = dict.fromkeys(("error", "cause", "note"), "")
        count = failed.filter(status="failed").update(
            status="waiting", attempts=0, crash_score=0, not_before=0, **blank
        )
        if not count:
            raise ConflictError(f"Job {job.pk} has no failed items.")
        job.failed -= count
        if not job.is_active and not (job.kind in PAUSABLE and job.status == Job.Status.STOPPED):
            job.status, job.finished_at, job.error = Job.Status.QUEUED, None, ""
    return job


def undo(job: Job, actor: Actor) -> int:
    """Put back the documents that are as the job left them, and return how many. History is kept."""
    if job.is_active:
        raise ConflictError(f"Job {job.pk} is {job.status}. Stop it first.")
    undone = history.undo(job.project_id, job.pk, lambda: locking(job.project))
    if undone.changed_since and not undone.documents:
        raise ConflictError(
            f"Nothing was put back: {undone.changed_since:,} of the documents that job {job.pk} changed have been"
            " changed again or purged. Undo the later jobs first."
        )
    with leases.locked_job(job):
        job.tallies |= {"undone": True, "changed_since": undone.changed_since}
        discard_drafts(job)
        log_job_event(job, f"{actor.name} undid its changes to {counted(undone.documents, 'document')}.")
        _note(job, "undid it")
    return undone.documents


def why_waiting(job: Job) -> str:
    """Return why no worker is on an active job, or nothing if one is."""
    if not job.is_active or job.leases.exists():
        return ""
    if job.kind not in (Job.Kind.PLAYED, Job.Kind.PREVIEW) and (holder := lock_holder(job.project_id)):
        return f"The project is locked by job {holder.pk}."
    if not has_workers(job):
        return f"No worker is running{f' on {job.machine}' if job.machine else ''}. Start one with `cpf worker`."
    first = job.items.filter(status="waiting").order_by("not_before", "id").values_list("not_before", "note").first()
    if first and (seconds := first[0] - clock()) > 0:
        return f"Backing off for {seconds:.0f} s. {first[1]}".strip()
    return "Waiting for a free worker."
