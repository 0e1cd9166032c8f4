"""Who is working. Times here are seconds by the database's clock, so that machines need not agree on theirs."""

import os
import socket
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import connection, models

from pipelines.models.job import Job
from projects.db.bulk import query
from projects.scope import ScopedManager

MACHINE = socket.gethostname()


def clock() -> float:
    """Return the database's time. How far that is from this machine's is measured once a second."""
    lead = 0 if connection.vendor == "sqlite" else _clock_lead(int(time.time()))
    return time.time() + lead


@lru_cache(maxsize=1)
def _clock_lead(second: int) -> float:
    return float(query("SELECT date_part('epoch', clock_timestamp())")[0][0]) - time.time()


def has_died(machine: str, pid: int, *, reaped: bool = False) -> bool:
    """Return whether the process is known to have ended, or also to have been reaped.

    That can only be known on its own machine.
    """
    if machine != MACHINE:
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        return False
    with suppress(OSError):
        return not reaped and Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] == b"Z"
    return False


class Cluster(models.Model):
    """A django-q2 cluster that has lately said that it is alive."""

    machine = models.CharField(max_length=255)
    pid = models.IntegerField()  # Its sentinel's.
    workers = models.PositiveIntegerField()
    seen_at = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["machine", "pid"], name="cluster_process")]

    def __str__(self) -> str:
        return f"{self.machine}:{self.pid}"

    @classmethod
    def alive(cls) -> list["Cluster"]:
        lately = cls.objects.filter(seen_at__gt=clock() - settings.CPF_LEASE_SECONDS).order_by("id")
        return [cluster for cluster in lately if not has_died(cluster.machine, cluster.pid)]


class Lease(models.Model):
    """A worker's right to the items of one job that carry this id. Ids are never reused, so this is the fence."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="leases")
    machine = models.CharField(max_length=255)
    cluster = models.IntegerField()  # The pid of the worker's sentinel.
    pid = models.IntegerField()
    share = models.PositiveIntegerField()  # Of the job's slots.
    expires_at = models.FloatField()

    objects = ScopedManager["Lease"]()

    def __str__(self) -> str:
        return f"{self.machine}:{self.pid}"
