"""A thread beside the work. It renews the lease, writes the log, and ends a worker that has run away."""

import os
import resource
import sys
import time
from contextlib import suppress
from threading import Event, Thread
from typing import Self

from django.conf import settings
from django.db import connection

from pipelines.engine import leases, log
from pipelines.models import Job, Lease
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS
from projects.large_files import LargeFile

BEAT_SECONDS = 0.25


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def over_memory_limit() -> bool:
    """Is it time to replace this worker, between items?"""
    return bool(peak_memory() > settings.CPF_MAX_WORKER_BYTES / 2)


class Heartbeat(Thread):
    """A step that hangs without letting other threads run stops this one too. Then the lease runs out instead."""

    def __init__(self, lease: Lease) -> None:
        super().__init__(daemon=True)
        self.lease, self.over = lease, Event()
        self.allow(settings.CPF_ITEM_SECONDS)

    def allow(self, seconds: float) -> None:
        """Give what is about to start this long."""
        self.limit = seconds, time.monotonic()

    def deadline(self) -> float:
        """Return when the time is up. It begins anew with each piece of a large file."""
        seconds, began = self.limit
        return max(began, LargeFile.moved_at) + seconds

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.over.set()

    def run(self) -> None:
        flushed = renewed = time.monotonic()
        while not self.over.wait(BEAT_SECONDS):
            if (now := time.monotonic()) > self.deadline():
                self._end_worker(f"ran past the time limit of {self.limit[0]:g} s")
            if peak_memory() > settings.CPF_MAX_WORKER_BYTES:
                self._end_worker(f"used more than the limit of {settings.CPF_MAX_WORKER_BYTES >> 20} MB")
            try:
                if now - flushed >= 1:
                    flushed = now
                    log.flush()
                    if self._is_stopped_preview():
                        self._end_worker("was stopped")
                if now - renewed >= settings.CPF_LEASE_SECONDS / 5:
                    leases.renew(self.lease)
                    renewed = now
            except TRANSIENT_DB_ERRORS:
                connection.close()
        connection.close()

    def _is_stopped_preview(self) -> bool:
        """Return whether the work is a preview that has been stopped. It stores nothing, so it need not finish."""
        job = self.lease.job
        return job.kind == Job.Kind.PREVIEW and Job.objects.filter(pk=job.pk, status=Job.Status.STOPPING).exists()

    def _end_worker(self, how: str) -> None:
        try:
            with suppress(*TRANSIENT_DB_ERRORS):
                leases.release(Lease.objects.get(pk=self.lease.pk), blame=how)
        finally:
            os._exit(1)
