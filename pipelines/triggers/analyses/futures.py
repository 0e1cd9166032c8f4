"""Analyses from Python. One thread watches the queue for all of a process's futures."""

import logging
import os
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

import orjson
from django.db import connection, transaction

from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS
from pipelines.triggers.analyses import queue
from projects.db import bulk
from projects.errors import CpfError
from projects.models import Project

logger = logging.getLogger(__name__)


class AnalysisError(CpfError):
    """An entry has failed for good."""


class Analysis(Future[dict[str, Any]]):
    """Its result is the metadata that the consumer set. It cannot be cancelled, since others may share the entry."""

    def __init__(self, entry_id: int) -> None:
        super().__init__()
        self.entry_id = entry_id
        self.set_running_or_notify_cancel()


def analyse(project: Project | str, uri: str, task: str, version: int | None = None) -> Analysis:
    """Queue a task or a task pipeline for a document, at a version or else the latest. Workers must be running."""
    return _watcher.watch(queue.add(_project(project), [uri], task, version))[0]


def analyse_all(project: Project | str, uris: Iterable[str], task: str) -> list[Analysis]:
    """Do what `analyse` does for each URI, in far fewer transactions."""
    return _watcher.watch(queue.add(_project(project), list(uris), task))


def _project(project: Project | str) -> Project:
    return Project.named(project) if isinstance(project, str) else project


class _Watcher:
    """Polls the queue, and completes futures as their entries end. Its thread runs while any future is open."""

    def __init__(self) -> None:
        self.lock, self.running = threading.Lock(), False
        self.open: dict[int, list[Analysis]] = {}

    def watch(self, entry_ids: list[int]) -> list[Analysis]:
        futures = [Analysis(entry_id) for entry_id in entry_ids]

        def begin() -> None:
            with self.lock:
                for future in futures:
                    self.open.setdefault(future.entry_id, []).append(future)
                if not self.running:
                    self.running = True
                    threading.Thread(target=self._run, daemon=True).start()

        # The thread has a connection of its own, which sees no entry before its commit.
        transaction.on_commit(begin)
        return futures

    def _run(self) -> None:
        pause = 0.01
        while entry_ids := self._remaining():
            started = time.monotonic()
            try:
                pause = 0.01 if self._settle(entry_ids) else min(pause * 1.2, 0.25)
            except TRANSIENT_DB_ERRORS as error:
                logger.warning("The database failed: %s", error)
                connection.close()
                pause = 1
            # Looking at many entries takes time, which workers could use.
            time.sleep(max(pause, min(4 * (time.monotonic() - started), 0.25)) if self.open else 0)
        connection.close()

    def _remaining(self) -> list[int]:
        with self.lock:
            self.running = bool(self.open)
            return list(self.open)

    def _settle(self, entry_ids: list[int]) -> bool:
        sql = "SELECT id FROM pipelines_workitem WHERE status IN ('waiting', 'running') AND id IN ({})"
        over = set(entry_ids).difference(pk for (pk,) in bulk.query_in(sql, [], entry_ids))
        sql = "SELECT id, status, error, result FROM pipelines_workitem WHERE id IN ({})"
        rows = {pk: row for pk, *row in bulk.query_in(sql, [], over)}
        for entry_id in sorted(over):
            status, error, result = rows.get(entry_id, ("failed", "The entry has been deleted.", None))
            with self.lock:
                futures = self.open.pop(entry_id) if status in ("done", "failed") else []
            for future in futures:
                if status == "done":
                    future.set_result(orjson.loads(result or "{}").get("metadata", {}))
                else:
                    future.set_exception(AnalysisError(error))
        return bool(over)


_watcher = _Watcher()
os.register_at_fork(after_in_child=_watcher.__init__)  # type: ignore[misc]
