"""Seeing a job through from a command or a program: with workers if there are none, and to its end."""

import os
import time
from collections.abc import Callable

from django.conf import settings
from django.db import connection

from cpfsite.supervisor import Supervisor
from pipelines.engine import jobs, leases
from pipelines.engine.drafts import discard_drafts
from pipelines.grants import COMMAND_LINE
from pipelines.models import Cluster, Job
from pipelines.models.worker import MACHINE, has_died
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS
from pipelines.webhooks import deliver_due
from projects.db import bulk
from projects.errors import CpfError
from projects.models import Project


def this_command() -> str:
    return f"{MACHINE}:{os.getpid()}"


def free_abandoned_lock(project: Project) -> None:
    """Stop the job of a command that was killed, unless workers are carrying it on. It can then be resumed."""
    if not (holder := jobs.lock_holder(project)) or not holder.command:
        return
    machine, _, pid = holder.command.rpartition(":")
    if has_died(machine, int(pid)) and not Cluster.alive():
        for lease, _ in leases.lost():
            leases.release(lease)
        holder.refresh_from_db()
        if jobs.is_committed(holder) and holder.machine in ("", MACHINE):
            follow(holder)
        jobs.stop(holder, COMMAND_LINE)


def resume_latest(project: Project, name: str, *, allow_removal: bool = False) -> Job:
    """Continue the project's latest job. Dry runs since then are passed over."""
    if not (latest := project.jobs.played().first()):
        raise CpfError(f"The project {project.name!r} has no job to resume.")
    job = (latest.status == Job.Status.FINISHED and project.jobs.real().first()) or latest
    if job.name != name:
        raise CpfError(f"The project's latest job, {job.pk}, ran {job.name!r}, not {name!r}.")
    return carry_on(job, allow_removal=allow_removal)


def carry_on(job: Job, *, allow_removal: bool = False) -> Job:
    """Resume a stopped job, or take up one whose command was killed."""
    if allow_removal and not jobs.is_committed(job):
        free_abandoned_lock(job.project)  # The permission can only be given to a job that is at rest.
        job.refresh_from_db()
    if job.status == Job.Status.STOPPING:
        follow(job)
    return job if job.is_active else jobs.resume(job, COMMAND_LINE, this_command(), allow_removal=allow_removal)


def follow(job: Job, workers: int | None = None, watch: Callable[[Job], None] = lambda _: None) -> Job:
    """Wait for the job to end. Whenever no cluster that can serve it is alive, run one."""
    started, looked = time.monotonic(), 0.0
    with Supervisor(settings.CPF_WORKERS if workers is None else workers) as supervisor:
        while job.is_active:
            try:
                if supervisor.pid:
                    supervisor.tend()
                elif time.monotonic() - looked > 0.5:
                    looked = time.monotonic()
                    if not jobs.has_workers(job):
                        supervisor.tend()
                watch(job)
                time.sleep(min(0.1, 0.015 + (time.monotonic() - started) / 300))
                bulk.refresh(job, "status stage total done failed")
            except TRANSIENT_DB_ERRORS:
                connection.close()
                time.sleep(0.5)
    job.refresh_from_db()
    if job.status == Job.Status.FAILED:
        discard_drafts(job)  # Our workers may have been ended while they were at it.
    deliver_due(job)
    return job
