"""Searches that give the same answer on SQLite and PostgreSQL, and the search for documents."""

from functools import reduce
from operator import or_
from typing import Any, TypeVar

import orjson
from django.db.models import F, Lookup, Q, QuerySet
from django.db.models.fields.json import KT

from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Project, Version
from projects.patterns import compile_pattern

Rows = TypeVar("Rows", bound=QuerySet[Any])
MAX_SEARCH = 2000


class _Lookup(Lookup):
    prepare_rhs = False


class _Mentions(_Lookup):
    """Like `icontains`, which on SQLite knows the case of ASCII only, and on PostgreSQL is slow for ASCII too."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        text: str = self.rhs
        pattern = f"%{connection.ops.prep_for_like_query(text)}%"
        if text.isascii():
            test = 'COLLATE "C" ILIKE %s' if connection.vendor == "postgresql" else r"LIKE %s ESCAPE '\'"
            return f"({column}) {test}", [*values, pattern]
        # Folding case beyond ASCII is slow, so it is spared the values that have as many bytes as characters.
        if connection.vendor == "postgresql":
            sql = "length({0}) < octet_length({0}) AND ({0}) ILIKE %s"
        else:
            sql = "length({0}) < length(CAST({0} AS BLOB)) AND ({0}) GLOB %s"
            cases = (f"[{char}{char.swapcase()[0]}]" if char.isalpha() or char in "*?[" else char for char in text)
            pattern = f"*{''.join(cases)}*"
        return f"({sql.format(column)})", [*values, *values, *values, pattern]


class _Among(_Lookup):
    """Like `in`, for any number of ids or texts."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        ids = orjson.dumps(self.rhs).decode()
        if connection.vendor == "postgresql":
            if self.rhs and isinstance(self.rhs[0], str):
                return f"{column} IN (SELECT unnest(%s::text[]))", [*values, self.rhs]
            return f"{column} = ANY(%s::bigint[])", [*values, f"{{{ids[1:-1]}}}"]
        return f"{column} IN (SELECT value FROM json_each(%s))", [*values, ids]


class _Lists(_Lookup):
    """A JSON list has this text as a member."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        if connection.vendor == "postgresql":
            return f"jsonb_exists({column}, %s)", [*values, self.rhs]
        return f"%s IN (SELECT value FROM json_each({column}))", [self.rhs, *values]


def _checked(search: str) -> str:
    if len(search) > MAX_SEARCH:
        raise CpfError(f"A search has at most {MAX_SEARCH:,} characters.")
    return storable_text(search)


def among(rows: Rows, field: str, members: list[int] | list[str]) -> Rows:
    return rows.filter(one_of(field, members))


def one_of(field: str, members: list[int] | list[str]) -> Q:
    """Return the condition that the field has one of the values, however many those are."""
    return Q(_Among(F(field), members)) if members else Q(pk__in=[])


def filter_contains(rows: Rows, text: str, *fields: Any) -> Rows:
    """Return the rows that have the text, in any case, in one of the fields (names or expressions).

    Spaces around the text are left out, since they come with whatever is pasted.
    """
    if not (text := text.strip()):
        return rows
    columns = [F(field) if isinstance(field, str) else field for field in fields]
    return rows.filter(reduce(or_, (Q(_Mentions(column, _checked(text))) for column in columns)))


def matching(rows: Rows, pattern: str, field: str) -> Rows:
    """Return the rows in whose field the regular expression is found. It is tried on them now, so narrow them first."""
    if not (pattern := pattern.strip()):
        return rows
    search = compile_pattern(_checked(pattern)).search
    # The id of the field's own table: with that of a joined one, SQLite would try every pair of rows.
    key = "__".join([*field.split("__")[:-1], "pk"])
    # On bytes, RE2 need not turn its offsets back into characters.
    found = [pk for pk, text in rows.order_by().values_list(key, field).iterator(5000) if search(text.encode())]
    return among(rows, key, found)


def find_documents(
    project: Project,
    *,
    search: str = "",
    pattern: str = "",
    media_type: str = "",
    collection: str = "",
    hidden: bool = False,
) -> QuerySet[Version]:
    """Return the current versions of the documents that pass every filter given, oldest document first.

    `search` is a fragment of the URI or title, `pattern` a regular expression for the URI, and `media_type` the
    start of one, such as `image/`. `hidden` gives deleted and cleared documents instead of the others.
    """
    # SQLite's index serves `IN`, and not the `NOT hidden` that Django writes for an equality.
    versions = Version.objects.filter(
        document__project=project, document__hidden__in=[hidden], number=F("document__version")
    )
    if media_type:
        versions = versions.filter(media_type__startswith=_checked(media_type).lower())
    if collection:
        versions = versions.filter(_Lists(F("collections"), _checked(collection)))
    versions = matching(
        filter_contains(versions, search, "document__uri", KT("metadata__title")), pattern, "document__uri"
    )
    return versions.select_related("document").order_by("document__id")
