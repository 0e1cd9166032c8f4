"""Writes the lines of jobs to the database."""

import logging
from collections import deque
from datetime import UTC, datetime
from typing import Any


class JobLogHandler(logging.Handler):
    """Keeps lines until the engine flushes, which it does outside its transactions, so that no rollback loses them."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[Any] = deque()

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record)

    def flush(self) -> None:
        if not self.lines:
            return
        # Logging is set up before the models can be imported.
        from django.db import transaction

        from logs.models import LogEntry
        from projects.db import bulk

        with self.lock:  # type: ignore[union-attr]
            lines = [self.lines.popleft() for _ in range(len(self.lines))]
        rows = [
            (
                line.job_id, bulk.timestamp(datetime.fromtimestamp(line.created, UTC)),
                min(max(line.levelno // 10, 1), 5) * 10, line.msg, line.step, line.item_id, line.uri, line.traceback,
            )
            for line in lines
        ]  # fmt: skip
        try:
            with transaction.atomic(savepoint=False):
                bulk.insert(LogEntry, "job_id timestamp level message step item_id uri traceback", rows)
        except BaseException:
            self.lines.extendleft(reversed(lines))
            raise
