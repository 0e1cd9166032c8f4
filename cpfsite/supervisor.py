"""Keeps a django-q2 cluster running as a child process group, which ends when this process does."""

import gc
import logging
import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Self

from django.conf import settings
from django.db import connection, connections

from pipelines.engine import leases
from pipelines.engine.heartbeat import peak_memory
from pipelines.models import Cluster, Lease
from pipelines.models.worker import MACHINE
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS

STALL_SECONDS = 15
STOP_SECONDS = 8
# What a new interpreter runs to be the sentinel.
_SENTINEL = """
import os, sys
os.setsid()
from cpfsite.settings import choose_settings
choose_settings(web=False)
import gc, django
gc.set_threshold(50_000)
django.setup()
from cpfsite.supervisor import be_sentinel
be_sentinel(*map(int, sys.argv[1:]))
"""
logger = logging.getLogger(__name__)


def be_sentinel(lifeline: int, workers: int) -> None:
    try:
        from pipelines.engine import cluster

        gc.freeze()  # Workers then share these pages, and never spend time collecting them.
        cluster.serve(lifeline, workers)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os.killpg(0, signal.SIGKILL)


class Supervisor:
    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.pid = self.lifeline = self.errors = 0
        self.checked = self.progressed = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def tend_until(self, interrupted: threading.Event) -> None:
        # A signal's handler sets the event, which could deadlock with a `wait` in this same thread.
        while not interrupted.is_set():
            self.tend()
            time.sleep(0.1)

    def tend(self) -> None:
        """Call this often. It starts the cluster, and starts it again when it has died or stalled."""
        ended, status = os.waitpid(self.pid, os.WNOHANG) if self.pid else (0, 0)
        if ended or (self.pid and self._has_stalled()):
            self._kill()
            self.errors = self.errors + 1 if ended and os.WIFEXITED(status) else 0
            if self.errors >= 3:
                raise SystemExit("The workers cannot start, for the cause above.")
            logger.warning("The workers have died or stalled, and are being started again.")
        if not self.pid and self.workers:
            self._start()

    def _start(self) -> None:
        theirs, self.lifeline = os.pipe()
        self.progressed = time.monotonic()
        if threading.active_count() > 1 or peak_memory() > settings.CPF_MAX_WORKER_BYTES / 8:
            # A fork starts sooner, but would inherit other threads' locks, and memory that counts against its limit.
            os.set_inheritable(theirs, True)
            command = [sys.executable, "-P", "-c", _SENTINEL, str(theirs), str(self.workers)]
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            output = [(os.POSIX_SPAWN_DUP2, 2, 1)]
            self.pid = os.posix_spawn(sys.executable, command, environment, file_actions=output)
        else:
            connections.close_all()
            sys.stdout.flush()
            self.pid = os.fork()
            if not self.pid:
                os.setsid()
                os.close(self.lifeline)
                os.dup2(2, 1)  # What tasks print must not mix with a command's output.
                sys.stdout = sys.stderr = sys.__stderr__
                be_sentinel(theirs, self.workers)
        os.close(theirs)

    def _leases(self) -> list[Lease]:
        return list(Lease.objects.filter(machine=MACHINE, cluster=self.pid))

    def _has_stalled(self) -> bool:
        """Return whether work has been waiting for some seconds while none of our workers had any."""
        if (now := time.monotonic()) - self.checked > 1:
            self.checked = now
            try:
                if not leases.claimable_jobs() or self._leases():
                    self.progressed = now
            except TRANSIENT_DB_ERRORS:
                connection.close()
                self.progressed = now
        return now - self.progressed > STALL_SECONDS

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            if not os.waitpid(self.pid, os.WNOHANG)[0]:
                os.kill(self.pid, signal.SIGKILL)  # It may not have made its group yet.
                os.waitpid(self.pid, 0)
        self._cut_lifeline()
        with suppress(*TRANSIENT_DB_ERRORS):
            for lease in self._leases():
                leases.release(lease)
            Cluster.objects.filter(machine=MACHINE, pid=self.pid).delete()
        self.pid = 0

    def _cut_lifeline(self) -> None:
        if self.lifeline:
            os.close(self.lifeline)
            self.lifeline = 0

    def stop(self) -> None:
        """Let workers finish the item in hand, and then end them. Unfinished jobs go on when workers are back."""
        if self.pid:
            self._cut_lifeline()
            deadline = time.monotonic() + STOP_SECONDS
            with suppress(*TRANSIENT_DB_ERRORS):
                while self._leases() and time.monotonic() < deadline:
                    time.sleep(0.02)
            self._kill()
