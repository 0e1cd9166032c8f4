"""What a job's splitters have left in named bins. The page, the API and `cpf bins` all read them here."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery, Sum

from pipelines.models import BinValue, Job, WorkItem
from projects.db.storable import storable_text
from projects.errors import NotFoundError
from projects.search import filter_contains


def bins_of(job: Job) -> list[dict[str, Any]]:
    """Return every bin that children reached. `output` and `trash` count them, but keep no values."""
    return [
        {"bin": name, "count": sum(levels.values()), "levels": levels, "keeps_values": name not in ("output", "trash")}
        for name, levels in sorted(job.tallies.get("children", {}).items())
    ]


def _values(job: Job, bin: str) -> QuerySet[BinValue]:
    named = [each["bin"] for each in bins_of(job) if each["keeps_values"]]
    if bin not in named:
        raise NotFoundError(f"Job {job.pk} has no values in a bin {bin!r}. It has: {', '.join(named) or 'none'}.")
    return job.bin_values.filter(bin=bin)


def value_counts(job: Job, bin: str, search: str = "") -> "QuerySet[Any, Any]":
    """Return each `value` with its `total` and how many `items` it is in, the commonest first."""
    values = filter_contains(_values(job, bin), search, "value")
    counts = values.values("value").annotate(total=Sum("count"), items=Count("item_id", distinct=True))
    return counts.order_by("-total", "value")


def occurrences(job: Job, bin: str, value: str | None = None) -> "QuerySet[Any, Any]":
    """Return a row for each value in each item: `id`, `uri`, `level`, `value` and `count`."""
    values = _values(job, bin).filter(**{} if value is None else {"value": storable_text(value)})
    uri = Subquery(WorkItem.objects.filter(pk=OuterRef("item_id")).values("uri"))
    return values.annotate(uri=uri).values("id", "uri", "level", "value", "count").order_by("id")


def as_table(rows: "QuerySet[Any, Any]") -> tuple[list[str], Iterator[list[object]]]:
    """Return the header and the cells of `value_counts` or `occurrences`."""
    header = list(rows.first() or ["value"])
    return header, ([row[name] for name in header] for row in rows.iterator())
