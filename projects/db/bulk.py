"""Many rows in one statement, from plain tuples. The ORM's bulk methods spend ten times as long on each row.

Values must be ready for the database: JSON as text, and times through `timestamp`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import orjson
from django.db import connection, models, transaction
from django.db.models.base import ModelState
from django.db.models.functions import Cast

T = TypeVar("T")
Model = TypeVar("Model", bound=models.Model)
Row = Sequence[Any]
ROWS_A_STATEMENT = 500


def chunks(members: Iterable[T], size: int = ROWS_A_STATEMENT) -> Iterator[list[T]]:
    remaining = iter(members)
    while chunk := list(islice(remaining, size)):
        yield chunk


def pages(rows: "models.QuerySet[Any]", *fields: str | Cast) -> Iterator[tuple[Any, ...]]:
    """Yield the fields of every row by id, read in short queries, so that the caller may write between them.

    Use it only where an index gives the rows in the order of their ids. Otherwise each query sorts all that are left.
    """
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", *fields)[:2000]):
        yield from (row[1:] for row in page)
        last = page[-1][0]


def as_text(field: str) -> Cast:
    """Return an expression that selects a JSON field unparsed, since orjson parses it five times as fast."""
    return Cast(field, models.TextField())


def instance(model: type[Model], **values: Any) -> Model:
    """Return what `model(**values)` does, in a tenth of the time. The values include those whose default is called."""
    made = model.__new__(model)
    made.__dict__ = {**_defaults(model), **values, "_state": ModelState()}
    return made


@cache
def _defaults(model: type[models.Model]) -> dict[str, Any]:
    fields = (field for field in model._meta.fields if not (field.has_default() and callable(field.default)))
    return {field.attname: field.get_default() for field in fields}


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
    into = f"INSERT INTO {model._meta.db_table} ({names})"
    if connection.vendor == "sqlite" and "RETURNING" not in then:
        _repeat(f"{into} VALUES ({', '.join('?' * len(columns.split()))}) {then}", rows)
        return []
    returned = []
    for chunk in chunks(rows):
        given, values = _as_table(model, columns, chunk)
        returned += query(f"{into} {given} {then}", values)
    return returned


def insert_alike(model: type[models.Model], same: Mapping[str, Any], columns: str, rows: Iterable[Row]) -> None:
    """Insert rows that differ only in `columns`, and have the `same` values in the others."""
    insert(model, " ".join([*same, columns]), ((*same.values(), *row) for row in rows))


def update(model: type[models.Model], columns: str, rows: Iterable[Row]) -> None:
    """Update rows. Each row is a primary key, and then the values for `columns`."""
    table, numbered = model._meta.db_table, list(enumerate(columns.split(), 2))
    if connection.vendor == "sqlite":
        settings = ", ".join(f'"{name}" = ?{place}' for place, name in numbered)
        _repeat(f"UPDATE {table} SET {settings} WHERE id = ?1", rows)
        return
    settings = ", ".join(f'"{name}" = given.column{place}{_casts(model)[name]}' for place, name in numbered)
    for chunk in chunks(rows):
        given, values = _as_table(model, f"id {columns}", chunk)
        query(f"UPDATE {table} SET {settings} FROM ({given}) AS given WHERE {table}.id = given.column1", values)


def refresh(row: models.Model, columns: str) -> None:
    """Read some of a model instance's numbers, texts and JSON anew, as `refresh_from_db` would."""
    names = ", ".join(f'"{name}"' for name in columns.split())
    if not (found := query(f"SELECT {names} FROM {row._meta.db_table} WHERE id = %s", [row.pk])):
        raise row.DoesNotExist  # type: ignore[attr-defined]
    for name, value in zip(columns.split(), found[0], strict=True):
        field = _fields(type(row))[name]
        setattr(row, field.name, orjson.loads(value) if isinstance(field, models.JSONField) else value)


def save(row: models.Model, columns: str) -> None:
    """Write what `refresh` reads."""
    values = (getattr(row, _fields(type(row))[name].name) for name in columns.split())
    update(type(row), columns, [(row.pk, *(json.dumps(each) if isinstance(each, dict) else each for each in values))])


@cache
def _fields(model: type[models.Model]) -> dict[Any, Any]:
    return {field.column: field for field in model._meta.fields}


@cache
def _casts(model: type[models.Model]) -> dict[Any, str]:
    """Return what turns a text into each column's type in PostgreSQL. A cast to `varchar` would cut a long one."""
    types = {name: field.cast_db_type(connection) for name, field in _fields(model).items()}
    return {name: "" if kind.startswith("varchar") else f"::{kind}" for name, kind in types.items()}


def _repeat(sql: str, rows: Iterable[Row]) -> None:
    """Run a statement for each row. SQLite does that sooner than it reads one statement with all the rows."""
    for chunk in chunks(rows):
        with transaction.atomic(savepoint=False), connection.wrap_database_errors:
            connection.connection.executemany(sql, chunk)


def _as_table(model: type[models.Model], columns: str, rows: Sequence[Row]) -> tuple[str, Row]:
    """Return a query that gives the rows, in columns named `column1` and so on, and the values for that query.

    PostgreSQL gets them as one JSON value, since it parses and plans each value of a statement on its own.
    """
    if connection.vendor == "postgresql" and len(rows) > 1:
        with suppress(TypeError):  # JSON cannot hold bytes.
            given, casts = orjson.dumps(rows), enumerate(_casts(model)[name] for name in columns.split())
            cells = ", ".join(f"(cells ->> {place}){cast} AS column{place + 1}" for place, cast in casts)
            return f"SELECT {cells} FROM jsonb_array_elements(convert_from(%s, 'UTF8')::jsonb) cells", [given]
    marks = f"({', '.join(['%s'] * len(rows[0]))})"
    return f"VALUES {', '.join([marks] * len(rows))}", list(chain.from_iterable(rows))
