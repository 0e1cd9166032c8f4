"""Many rows in one statement, from plain tuples. The ORM's bulk methods spend ten times as long on each row.

Values must be ready for the database: JSON as text, and times through `timestamp`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, models

T = TypeVar("T")
Row = Sequence[Any]
ROWS_A_STATEMENT = 500


def chunks(members: Iterable[T], size: int = ROWS_A_STATEMENT) -> Iterator[list[T]]:
    remaining = iter(members)
    while chunk := list(islice(remaining, size)):
        yield chunk


def pages(rows: "models.QuerySet[Any]", *fields: str) -> Iterator[tuple[Any, ...]]:
    """Yield the fields of every row by id, read in short queries, so that the caller may write between them."""
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", *fields)[:2000]):
        yield from (row[1:] for row in page)
        last = page[-1][0]


def timestamp(moment: datetime | None = None) -> str:
    """Return a time as text that both databases take for UTC. It is how Django spells a time in SQLite."""
    return str(moment.astimezone(UTC) if moment else datetime.now(UTC))[: -len("+00:00")]


def query(sql: str, values: Row = ()) -> list[Any]:
    """Run a statement and return its rows.

    A long one is spelled in the driver's own way, since respelling each `%s` in Python would take much of its time.
    """
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and (len(values) > 50 or any(isinstance(each, bytes) for each in values)):
            from psycopg import RawCursor

            cursor.cursor.close()
            cursor.cursor, sql = RawCursor(connection.connection), sql % _numbered_marks()[: len(values)]
        elif len(values) > 50:
            with connection.wrap_database_errors:
                return list(connection.connection.execute(sql.replace("%s", "?"), values))
        cursor.execute(sql, values)
        return list(cursor.fetchall()) if cursor.description else []


@cache
def _numbered_marks() -> tuple[str, ...]:
    return tuple(f"${number}" for number in range(1, 20 * ROWS_A_STATEMENT))


def query_in(sql: str, values: Row, members: Iterable[Any]) -> list[Any]:
    """Run a statement whose `{}` stands for a list of any length, after all its other values."""
    return [
        row for chunk in chunks(members) for row in query(sql.format(", ".join(["%s"] * len(chunk))), [*values, *chunk])
    ]


def insert(model: type[models.Model], columns: str, rows: Iterable[Row], then: str = "") -> list[Any]:
    """Insert rows, and return what RETURNING gives.

    `columns` are separated by spaces, and `then` may hold ON CONFLICT and RETURNING clauses.
    """
    names = ", ".join(f'"{name}"' for name in columns.split())
    return _with_values(f"INSERT INTO {model._meta.db_table} ({names}) VALUES {{}} {then}", rows)


def insert_alike(model: type[models.Model], same: Mapping[str, Any], columns: str, rows: Iterable[Row]) -> None:
    """Insert rows that differ only in `columns`, which hold text. The values that are the `same` are sent once."""
    names = ", ".join(f'"{name}"' for name in [*same, *columns.split()])
    types = {field.column: field.cast_db_type(connection) for field in model._meta.fields}
    marks = ", ".join("%s" + (f"::{types[name]}" if connection.vendor == "postgresql" else "") for name in same)
    for chunk in chunks(rows):
        given = ", ".join([f"({', '.join(['%s'] * len(chunk[0]))})"] * len(chunk))
        sql = f"INSERT INTO {model._meta.db_table} ({names}) SELECT {marks}, given.* FROM (VALUES {given}) AS given"
        query(sql, [*same.values(), *chain.from_iterable(chunk)])


def update(model: type[models.Model], columns: str, rows: Iterable[Row]) -> None:
    """Update rows. Each row is a primary key, and then the values for `columns`."""
    table, types = model._meta.db_table, {field.column: field.cast_db_type(connection) for field in model._meta.fields}
    settings = ", ".join(
        f'"{name}" = given.column{place}' + (f"::{types[name]}" if connection.vendor == "postgresql" else "")
        for place, name in enumerate(columns.split(), 2)
    )
    _with_values(f"UPDATE {table} SET {settings} FROM (VALUES {{}}) AS given WHERE {table}.id = given.column1", rows)


def _with_values(sql: str, rows: Iterable[Row]) -> list[Any]:
    returned = []
    for chunk in chunks(rows):
        marks = f"({', '.join(['%s'] * len(chunk[0]))})"
        returned += query(sql.replace("{}", ", ".join([marks] * len(chunk)), 1), list(chain.from_iterable(chunk)))
    return returned
