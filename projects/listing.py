"""Paging through very many rows."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet


class Listing:
    """An ordered queryset for a paginator. It skips to a page over ids alone, which an index holds.

    With `scanned`, for a filter that no index serves, one pass gives both the count and the page.
    `source` is where the page's rows are then read.
    """

    def __init__(self, rows: QuerySet[Any], source: QuerySet[Any], *, scanned: bool = False) -> None:
        ids = rows.values_list("pk", flat=True)
        self.ids, self.source = list(ids) if scanned else ids, source

    @cached_property
    def _length(self) -> int:
        return len(self.ids) if isinstance(self.ids, list) else self.ids.count()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> list[Any]:
        ids = list(self.ids[part])
        found = self.source.in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]
