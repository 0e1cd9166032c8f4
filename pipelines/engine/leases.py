"""Which job a worker takes up, and how its rows come back when it leaves or dies."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from pipelines.engine import stages
from pipelines.engine.log import JobLog, flush, log_job_event
from pipelines.models import Cluster, Job, Lease, WorkItem
from pipelines.models.job import item_lost
from pipelines.models.worker import MACHINE, clock, has_died
from projects.db import bulk
from projects.models.project import lock_project_row

KILLED = "was killed"
# A row fails when its crash score reaches the limit. A kill from outside is seldom its doing, and so counts for little.
KILL_WEIGHT, CRASH_WEIGHT, MAX_CRASH_SCORE = 1, 20, 60

# Triggered work waits while a played job holds the project's lock.
_UNBLOCKED = """(j.kind IN ('played', 'preview') OR NOT EXISTS (
    SELECT 1 FROM pipelines_job other WHERE other.project_id = j.project_id
    AND other.kind = 'played' AND other.status IN ('queued', 'running', 'stopping')))"""
_CLAIMABLE = f"""
    SELECT j.id, j.project_id, j.slots, j.seats, COUNT(l.id), COALESCE(SUM(l.share), 0)
    FROM pipelines_job j LEFT JOIN pipelines_lease l ON l.job_id = j.id
    WHERE j.status IN ('queued', 'running') AND j.machine IN ('', %s) AND {_UNBLOCKED} AND (
        SELECT MIN(not_before) FROM pipelines_workitem i WHERE i.job_id = j.id AND i.status = 'waiting') <= %s
    GROUP BY j.id ORDER BY COUNT(l.id), j.served_at"""


class ClaimableJob(NamedTuple):
    job_id: int
    project_id: int
    slots: int | None
    max_workers: int | None
    workers: int
    shared_out: int


def claimable_jobs() -> list[ClaimableJob]:
    """Return the jobs that have room and work for a worker of this machine, the least served first.

    The broker offers work by this test and workers take it by this test. Were they to differ, the cluster would spin.
    """
    found = map(ClaimableJob._make, bulk.query(_CLAIMABLE, [MACHINE, clock()]))
    return [job for job in found if job.workers < (job.max_workers or 2**31) and job.shared_out < (job.slots or 2**31)]


def may_go_on(job: Job) -> bool:
    if job.status != Job.Status.RUNNING:
        return False
    sql = f"SELECT 1 FROM pipelines_job j WHERE j.id = %s AND {_UNBLOCKED}"
    return job.kind == Job.Kind.PLAYED or bool(bulk.query(sql, [job.pk]))


def live_workers() -> int:
    return sum(cluster.workers for cluster in Cluster.alive())


@contextmanager
def locked_job(job: Job) -> Iterator[Job]:
    """Yield the job as it is now, in a transaction that locks its project's row and then saves it."""
    with transaction.atomic():
        lock_project_row(job.project_id)
        job.refresh_from_db()
        yield job
        job.save()


def take() -> Lease | None:
    for candidate in claimable_jobs():
        with transaction.atomic():
            lock_project_row(candidate.project_id)
            if not (claimable := next((each for each in claimable_jobs() if each.job_id == candidate.job_id), None)):
                continue
            share = 1
            if claimable.slots and claimable.max_workers:
                fair = ceil(claimable.slots / min(claimable.max_workers, live_workers() or 1))
                share = min(fair, claimable.slots - claimable.shared_out)
            job = Job.objects.select_related("project").get(pk=claimable.job_id)
            job.status, job.started_at, job.served_at = Job.Status.RUNNING, job.started_at or timezone.now(), clock()
            job.save(update_fields=["status", "started_at", "served_at"])
            expires_at = job.served_at + settings.CPF_LEASE_SECONDS
            return job.leases.create(
                machine=MACHINE, cluster=os.getppid(), pid=os.getpid(), share=share, expires_at=expires_at
            )
    return None


def renew(lease: Lease) -> bool:
    """False means that the lease has been taken back, and that nothing done under it may be committed."""
    sql = "UPDATE pipelines_lease SET expires_at = %s WHERE id = %s RETURNING id"
    return bool(bulk.query(sql, [clock() + settings.CPF_LEASE_SECONDS, lease.pk]))


def release(lease: Lease, *, blame: str = "", job_error: str = "") -> None:
    """End a lease, and let its unfinished rows wait again. `blame` says how its worker died, if they may be why."""
    with locked_job(lease.job) as job:
        if not Lease.objects.filter(pk=lease.pk).delete()[0]:
            return
        is_preview = job.kind == Job.Kind.PREVIEW
        if blame and not (is_preview and job.status == Job.Status.STOPPING):
            _blame(job, lease, blame)
        if WorkItem.objects.filter(lease=lease.pk).update(status="waiting", lease=None) and is_preview:
            job.status = Job.Status.STOPPING  # It has had its one try, even if a restart cut that short.
        if job_error:
            stages.fail(job, job_error)
        stages.settle(job)


def _blame(job: Job, lease: Lease, how: str) -> None:
    rows = WorkItem.objects.filter(lease=lease.pk)
    count, weight = rows.count(), KILL_WEIGHT if how == KILLED else CRASH_WEIGHT
    log_job_event(job, f"The worker {lease} {how}, with {count:,} unfinished.", logging.WARNING)
    if count > 1:
        rows.filter(crash_score=0).update(crash_score=1)
    elif not count:
        job.startup_failures += weight
        if job.startup_failures >= 2 * MAX_CRASH_SCORE:
            stages.fail(job, f"One worker after another was lost before it began. The last one {how}.")
    elif (row := rows.defer("payload").get()).crash_score + weight < MAX_CRASH_SCORE:
        rows.update(crash_score=F("crash_score") + weight)
    elif row.control:
        stages.fail(job, f"The step {row.uri!r} ended its worker again and again. The last one {how}.")
    else:
        error = f"It is not tried again, since it ends its worker: the last one {how}."
        rows.update(status="failed", lease=None, error=error, cause=error, finished_at=timezone.now())
        job.failed += 1
        item_lost.send(Job, job=job, item=row, error=error)
        JobLog(job.pk, item_id=row.pk, uri=row.uri).logger().error("%s", error)
        flush()


def lost() -> list[tuple[Lease, str]]:
    """Return the leases whose workers are gone or no longer renew them, each with what to blame."""
    now, found = clock(), []
    for lease in Lease.objects.all():
        if has_died(lease.machine, lease.pid) and has_died(lease.machine, lease.cluster):
            found.append((lease, ""))  # Where the whole cluster went, no one item was the cause.
        elif has_died(lease.machine, lease.pid, reaped=True):  # Until then, its sentinel can tell how it died.
            found.append((lease, "died"))
        elif lease.expires_at < now:
            found.append((lease, "stopped responding"))
    return found
