"""A log as a text file and a report as CSV, of any length."""

from collections.abc import Iterable, Iterator
from itertools import chain

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from logs.models import LogEntry
from pipelines.formats.tables import csv_for_excel
from pipelines.models import Omission, WorkItem
from pipelines.models.job import LOG_LEVELS
from projects.base.pages import download
from projects.db import bulk

LEVEL_NAMES = {number: name.upper() for name, number in LOG_LEVELS.items()}


def log_text(name: str, lines: QuerySet[LogEntry]) -> StreamingHttpResponse:
    """Return the log as a text file. An entry starts at the margin, and its further lines are indented."""
    zone = timezone.get_current_timezone()

    def entries() -> Iterator[str]:
        fields = "timestamp", "level", "step", "uri", "message", "traceback"
        for moment, level, step, uri, message, traceback in lines.values_list(*fields).iterator():
            stamp = moment.astimezone(zone).isoformat(timespec="milliseconds")
            head = " ".join(filter(None, (stamp, LEVEL_NAMES[level], step and f"[{step}]", uri, message)))
            yield "\n    ".join([*head.splitlines(), *traceback.splitlines()]) + "\n"

    return download(name, "text/plain; charset=utf-8", map("".join, bulk.chunks(entries())))


def items_csv(name: str, items: QuerySet[WorkItem]) -> StreamingHttpResponse:
    rows = (
        (
            item.uri, item.status, item.bin, item.effect,
            " > ".join(f"{step['step']} ({step['outcome']})" for step in item.steps),
            round(sum(step["ms"] for step in item.steps), 2), item.error, item.note, item.origin.get("referrer"),
        )
        for item in items.iterator()
    )  # fmt: skip
    return table_csv(name, "uri status bin effect steps ms error note referrer".split(), rows)  # noqa: SIM905


def omissions_csv(name: str, omissions: QuerySet[Omission]) -> StreamingHttpResponse:
    columns = ["uri", "reason", "referrer"]
    return table_csv(name, columns, omissions.values_list(*columns).iterator())


def table_csv(name: str, header: list[str], rows: Iterable[Iterable[object]]) -> StreamingHttpResponse:
    return download(name, "text/csv; charset=utf-8", csv_for_excel(chain([header], rows)))
