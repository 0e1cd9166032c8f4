"""The loggers that the engine and tasks write a job's log with. The `logs` app supplies the handler."""

import logging
import re
import traceback
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus

from pipelines.models import Job
from pipelines.models.job import LOG_LEVELS
from projects.db.storable import storable_text

MAX_LINES_AN_ITEM = 1000
MAX_MESSAGE = 10_000
_PARENT = logging.getLogger("cpf.job")


@dataclass
class JobLog:
    """One process's view of a job's log: which item is in hand, and which secrets to hide."""

    job_id: int
    level: int = logging.INFO
    item_id: int | None = None
    uri: str = ""
    lines: int = 0
    masked: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, job: Job) -> "JobLog":
        return cls(job.pk, LOG_LEVELS[job.plan.get("log_level", "info")])

    def logger(self, step: str = "") -> logging.Logger:
        return _StepLogger(self, step)

    def turn_to(self, item_id: int | None = None, uri: str = "") -> None:
        self.item_id, self.uri, self.lines = item_id, uri, 0

    def hide(self, secret: str) -> None:
        # A server may repeat just the token out of `Authorization: Bearer TOKEN`.
        parts = [secret, *re.findall(r"(?<=\s)\S{8,}", secret)]
        spellings = {each for part in parts for each in (part, quote(part), quote_plus(part), repr(part)[1:-1])}
        self.masked = sorted({*self.masked, *spellings} - {""}, key=len, reverse=True)

    def mask(self, text: str) -> str:
        for secret in self.masked:
            text = text.replace(secret, "[secret]")
        return text

    def mask_json(self, value: Any) -> Any:
        if not self.masked:
            return value
        if isinstance(value, dict):
            return {self.mask(str(key)): self.mask_json(member) for key, member in value.items()}
        if isinstance(value, list | tuple | set):
            return [self.mask_json(member) for member in value]
        return self.mask(value) if isinstance(value, str) else value

    def clean(self, text: str) -> str:
        """Text that is fit to be stored and shown."""
        text = self.mask(text)
        return storable_text(text if len(text) <= MAX_MESSAGE else f"{text[:MAX_MESSAGE]}…")


class _StepLogger(logging.Logger):
    def __init__(self, log: JobLog, step: str) -> None:
        super().__init__(_PARENT.name, log.level)
        self.parent, self._job_log, self._step = _PARENT, log, step

    def findCaller(self, *_: Any) -> tuple[str, int, str, None]:
        return "", 0, "", None  # The step says where a line came from, for far less.

    def handle(self, record: logging.LogRecord) -> None:
        log = self._job_log
        log.lines += 1
        if log.item_id and log.lines > MAX_LINES_AN_ITEM and record.levelno < logging.ERROR:
            if log.lines > MAX_LINES_AN_ITEM + 1:
                return
            record.msg, record.args = f"After {MAX_LINES_AN_ITEM:,} lines, only this item's errors are logged.", ()
        elif log.item_id and log.lines > 2 * MAX_LINES_AN_ITEM:
            return
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            message = f"{record.msg} {record.args}"
        error = record.exc_info[1] if record.exc_info else None
        trace = log.clean("".join(traceback.format_exception(error, limit=-30))) if error else ""
        vars(record).update(
            msg=log.clean(message), args=(), exc_info=None, traceback=trace,
            job_id=log.job_id, step=self._step, item_id=log.item_id, uri=log.uri,
        )  # fmt: skip
        self.callHandlers(record)


def flush() -> None:
    for handler in _PARENT.handlers:
        handler.flush()


def log_job_event(job: Job, message: str, level: int = logging.INFO) -> None:
    """Log a line of the engine's own at once, in the transaction that makes it true."""
    JobLog(job.pk).logger().log(level, "%s", message)
    flush()
