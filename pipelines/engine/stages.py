"""How a job moves on when its workers have left. Callers hold the project's row lock, and save the job."""

import logging

from django.dispatch import Signal
from django.utils import timezone

from pipelines.engine.drafts import discard_drafts
from pipelines.engine.log import log_job_event
from pipelines.models import Job, WorkItem

# Sent with `job`, inside the transaction that ends a played job.
job_ended = Signal()


def enter(job: Job, number: int, *, select: bool = True) -> None:
    stage = job.plan["stages"][number]
    limits = [limit for limit in (stage["slots"], job.plan["max_workers"]) if limit]
    job.stage, job.slots, job.max_workers = number, stage["slots"], min(limits, default=None)
    job.finishing, job.phase, job.taken, job.spent = False, Job.Phase.STEPS, 0, 0
    log_job_event(job, f"Stage {number + 1} of {len(job.plan['stages'])}: {stage['head']}.")
    if select:
        _add_control_row(job)


def _add_control_row(job: Job) -> None:
    WorkItem.objects.create(job=job, stage=job.stage, control=True, uri=job.plan["stages"][job.stage]["head"])


def fail(job: Job, error: str) -> None:
    """Have the job stop with an error. It keeps its lock until its workers have left."""
    if job.is_active and not job.error:
        job.status, job.error = Job.Status.STOPPING, error
        log_job_event(job, error, logging.CRITICAL)


def settle(job: Job) -> None:
    """If no worker is left on the job, end it or open its next stage, as far as that is due."""
    if not job.is_active or job.leases.exists():
        return
    if job.status == Job.Status.STOPPING:
        _end(job, Job.Status.FAILED if job.error else Job.Status.STOPPED)
    elif job.items.filter(status="waiting").exists():
        return
    elif job.kind != Job.Kind.PLAYED:
        _end(job, Job.Status.FINISHED)
    else:
        _advance(job)


def _advance(job: Job) -> None:
    stage, selected = job.plan["stages"][job.stage], job.stage != job.plan["retried_stage"]
    loads = job.tallies.get("steps", {}).get(stage["head"], {})
    following = job.plan["stages"][job.stage + 1 : job.stage + 2]
    if job.phase != Job.Phase.STEPS:
        _go_on(job)
    elif limit := job.tallies.get("overflowed"):
        fail(job, f"Items were left out, since a job has at most {limit:,} (CPF_MAX_ITEMS).")
        _end(job, Job.Status.FAILED)
    elif selected and "failed" in loads and "next" not in loads:
        first = job.items.filter(stage=job.stage).exclude(error="").order_by("id").first()
        cause = f" {first.uri}: {first.error}" if first else ""
        fail(job, f"The step {stage['head']!r} could load none of its items.{cause}")
        _end(job, Job.Status.FAILED)
    elif selected and stage["finishes"] and not job.finishing:
        job.finishing = True
        _add_control_row(job)
    elif not job.plan["dry_run"] and (not following or following[0].get("delivers")):
        job.phase = Job.Phase.CHECKING
        _add_control_row(job)
    else:
        _go_on(job)


def _go_on(job: Job) -> None:
    if job.stage + 1 < len(job.plan["stages"]):
        enter(job, job.stage + 1)
    else:
        _end(job, Job.Status.FINISHED)


def _end(job: Job, status: Job.Status) -> None:
    job.status, job.finished_at = status, timezone.now()
    if job.kind == Job.Kind.PLAYED:
        if status != Job.Status.STOPPED:
            job.shared_values.all().delete()
            discard_drafts(job)
        waiting = f", {job.waiting:,} waiting" if job.waiting else ""
        log_job_event(job, f"{status.label}: {job.done:,} done, {job.failed:,} failed{waiting}.")
        job_ended.send(Job, job=job)
