"""The only module that knows django-q2. It supplies the processes; our own tables say what there is to do."""

import logging
import os
import select
import signal
import threading
import time
import uuid
from contextlib import suppress
from multiprocessing import Event
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signing import SignedPackage

from pipelines.engine import leases, worker
from pipelines.engine.heartbeat import over_memory_limit
from pipelines.models import Cluster, Lease
from pipelines.models.worker import MACHINE, clock
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS
from projects.db import bulk

GRACE_SECONDS = 8  # For the items in hand, once the cluster is closing.
logger = logging.getLogger(__name__)


class Lifeline:
    """A pipe from the supervisor, which serves django-q2 as its stop event. It closes however the supervisor ends."""

    current: "Lifeline | None" = None

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def wait(self, seconds: float | None) -> bool:
        return bool(select.select([self.descriptor], [], [], seconds)[0])

    def is_set(self) -> bool:
        return self.wait(0)

    def watch(self) -> None:
        """End the cluster when the supervisor has gone. Every process watches, in case the others have died."""

        def end_all() -> None:
            self.wait(None)
            time.sleep(GRACE_SECONDS)
            os.killpg(0, signal.SIGKILL)

        threading.Thread(target=end_all, daemon=True).start()


def work() -> None:
    """Work on jobs. This one django-q2 task names no job and no item, so a lost or doubled one does no harm."""
    try:
        if Lifeline.current:
            worker.work(30, Lifeline.current.is_set)
        else:
            worker.work(5)  # Nothing tells a worker of plain `qcluster` that it is closing.
    except TRANSIENT_DB_ERRORS as error:
        logger.warning("The database failed: %s", error)
        connection.close()
        time.sleep(1)
    if over_memory_limit():
        Conf.MAX_RSS = 1  # django-q2 then replaces this worker, before a leak becomes some item's fault.


class WorkBroker(ORM):  # type: ignore[misc]
    """Makes up a message whenever a job can be claimed. Messages that others have stored are still delivered."""

    keeper: threading.Thread | None = None
    stored_due = 0.0

    def dequeue(self) -> list[tuple[int | None, str]] | None:
        try:
            if not self.keeper:
                recover_leases()
                self.keeper = threading.Thread(target=keep_for_ever, daemon=True)
                self.keeper.start()
                if connection.vendor == "sqlite":
                    threading.Thread(target=checkpoint_for_ever, daemon=True).start()
            if leases.claimable_jobs():
                time.sleep(0.002)
                name = uuid.uuid4().hex
                task = {"id": name, "name": name, "func": work, "args": (), "kwargs": {}, "started": timezone.now()}
                return [(None, SignedPackage.dumps(task))]
            if time.monotonic() > self.stored_due:
                self.stored_due = time.monotonic() + 1
                return super().dequeue()  # type: ignore[no-any-return]
            time.sleep(Conf.POLL)
        except TRANSIENT_DB_ERRORS:
            connection.close()
            time.sleep(0.5)
        return None


def recover_leases() -> None:
    """Say that this cluster is alive, and take back the rows of workers that are not. It runs in the pusher."""
    sentinel, lost = os.getppid(), leases.lost()
    for lease, _ in lost:
        # It comes first, since a worker that hangs may hold the database's lock. Only our own are ours to kill.
        if (lease.machine, lease.cluster) == (MACHINE, sentinel):
            with suppress(ProcessLookupError):
                os.kill(lease.pid, signal.SIGKILL)
    for lease, blame in lost:
        leases.release(lease, blame=blame)
    now, ours = clock(), Cluster.objects.filter(machine=MACHINE, pid=sentinel)
    if not ours.filter(seen_at__gt=now - settings.CPF_LEASE_SECONDS / 5).exists():
        ours.update_or_create(machine=MACHINE, pid=sentinel, defaults={"workers": Conf.WORKERS, "seen_at": now})


def keep_for_ever() -> None:
    while True:
        time.sleep(1)
        try:
            recover_leases()
        except TRANSIENT_DB_ERRORS:
            connection.close()
        except Exception:
            logger.exception("Lost work could not be taken back.")


def checkpoint_for_ever() -> None:
    """Copy SQLite's log into its file, so that neither a worker nor the end of a command waits for the disk."""
    while True:
        time.sleep(0.25)
        with suppress(DatabaseError):
            bulk.query("PRAGMA wal_checkpoint(PASSIVE)")


class _Sentinel(Sentinel):  # type: ignore[misc]
    def reincarnate(self, process: Any) -> None:
        timer = getattr(process, "timer", None)
        if timer is None or timer.value == -1:
            # An idle process may have died holding a lock of the queues, which would hang the others for good.
            os.killpg(0, signal.SIGKILL)
        with suppress(*TRANSIENT_DB_ERRORS):
            for lease in Lease.objects.filter(machine=MACHINE, pid=process.pid):
                leases.release(lease, blame=leases.KILLED if process.exitcode == -signal.SIGKILL else "died")
        super().reincarnate(process)


def serve(descriptor: int, workers: int) -> None:
    """Be a cluster's sentinel, in a process group of its own, until the pipe closes."""
    Lifeline.current = lifeline = Lifeline(descriptor)
    lifeline.watch()
    os.register_at_fork(after_in_child=lifeline.watch)
    Conf.WORKERS = workers
    _Sentinel(lifeline, Event(), uuid.uuid4())
