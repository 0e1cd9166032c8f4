"""Paging through very many rows."""

from functools import cached_property
from typing import Any

import orjson
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

from projects.db import bulk


class Listing:
    """An ordered queryset for a paginator. It skips to a page over ids alone, and then reads that from `source`.

    With `scanned`, for a filter that no index serves, one pass gives both the count and the page.
    `key` is the field of the source that holds the ids, and of the rows too if they are of that model.
    """

    def __init__(self, rows: QuerySet[Any], source: QuerySet[Any], *, scanned: bool = False, key: str = "pk") -> None:
        ids = rows.values_list(key if rows.model is source.model else "pk", flat=True)
        self.ids, self.source, self.key = _all_of(ids) if scanned else ids, source, key

    @cached_property
    def _length(self) -> int:
        return len(self.ids) if isinstance(self.ids, list) else self.ids.count()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> list[Any]:
        start, stop, _ = part.indices(len(self))
        if isinstance(self.ids, list) or start <= len(self) - stop:
            ids = list(self.ids[part])
        else:  # Skipping from the end is less work.
            ids = list(self.ids.reverse()[len(self) - stop : len(self) - start])[::-1]
        found = {getattr(row, self.key): row for row in self.source.filter(**{f"{self.key}__in": ids})}
        return [found[pk] for pk in ids if pk in found]


def _all_of(ids: "QuerySet[Any, Any]") -> list[int]:
    """Return all the ids. They are read as one JSON array, which is several times faster than a row for each."""
    try:
        sql, values = ids.query.sql_with_params()
    except EmptyResultSet:
        return []
    if connection.vendor == "postgresql":
        sql = f"SELECT to_json(ARRAY({sql}))::text"
    else:
        sql = f"WITH found(id) AS ({sql}) SELECT json_group_array(id) FROM found"
    return list(orjson.loads(bulk.query(sql, values)[0][0]))
