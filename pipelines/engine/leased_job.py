"""A job as the holder of a lease sees it, and the transactions in which the holder may change it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction

from pipelines.engine import leases, rows
from pipelines.engine.context import StoredContext
from pipelines.engine.heartbeat import Heartbeat
from pipelines.engine.plan import Plan
from pipelines.engine.rows import NewItem
from pipelines.models import Job, Lease
from pipelines.sdk.exceptions import Interrupted
from projects.db import bulk
from projects.models.project import lock_project_row

BATCH_SECONDS = 0.2  # Batches are sized to take this long, so that slow items show progress and spread out.
MAX_BATCH_BYTES = 2**24
CONTROL_PATIENCE = 12  # A per-project step may go this many times an item's time limit between checkpoints.
_COUNTERS = "status phase total done failed stored unchanged hidden taken spent false_starts tallies"


class LeasedJob:
    """`closing` tells whether the cluster is shutting down."""

    def __init__(self, lease: Lease, closing: Callable[[], bool]) -> None:
        self.lease, self.job, self.closing = lease, lease.job, closing
        self.plan = Plan(**self.job.plan)
        self.context = StoredContext(self.job, self.plan, self.fenced, self.checkpoint)
        self.heartbeat = Heartbeat(lease)
        self._checked = time.monotonic()

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """Open a transaction that locks the project. Raise `Interrupted` if the lease has been taken back."""
        with transaction.atomic():
            lock_project_row(self.job.project_id)
            if not leases.renew(self.lease):
                raise Interrupted
            yield

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Read the job's counters anew, and save them afterwards. The caller is fenced."""
        bulk.refresh(self.job, _COUNTERS)
        yield
        bulk.save(self.job, _COUNTERS)

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.fenced(), self.counting():
            yield

    def add(self, entries: list[NewItem], budget: int | None = None) -> list[str]:
        """Add rows and omissions. Return the URIs of the items that came with content and were not added."""
        added = rows.add(self.job, entries, self.plan, budget)
        rows.omit(self.job, self.context.omissions)
        self.context.omissions.clear()
        return [entry.uri for entry in entries if entry.payload and added.pop(entry.key, None) is None]

    def be_patient(self) -> None:
        """Allow the time of a per-project step, except in a preview, whose one limit covers all that it does."""
        if self.job.kind != Job.Kind.PREVIEW:
            self.heartbeat.allow(settings.CPF_ITEM_SECONDS * CONTROL_PATIENCE)

    def checkpoint(self) -> None:
        """Renew a long step's time. Raise `Interrupted` if the job or the cluster is stopping."""
        self.be_patient()
        if time.monotonic() - self._checked > BATCH_SECONDS:
            self._checked = time.monotonic()
            if self.closing() or not Job.objects.filter(pk=self.job.pk, status="running", leases=self.lease).exists():
                raise Interrupted
