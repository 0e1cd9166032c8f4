"""How the REST API reads and writes JSON, answers OPTIONS and pages its lists. The settings name these classes."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import IO, Any

import orjson
from django.core import signing
from django.db.models import Q, QuerySet
from rest_framework import metadata, negotiation, pagination, parsers, renderers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from projects.base.api.errors import TooLargeError
from projects.errors import CpfError

MAX_JSON = 8 * 2**20
MAX_DEPTH = 64
PAGE_SIZE, MAX_PAGE_SIZE = 100, 1000


class JsonParser(parsers.BaseParser):
    """Refuses what the databases could not both store: NUL here, and lone surrogates and NaN in orjson."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        if len(body := stream.read(MAX_JSON + 1)) > MAX_JSON:
            raise TooLargeError(f"The body is larger than the limit of {MAX_JSON >> 20} MB for JSON.")
        try:
            value = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            raise CpfError(f"The body is not JSON: {error}.") from None
        if not isinstance(value, dict):
            raise CpfError("The body must be a JSON object.")
        _check(value, MAX_DEPTH)
        return value


def _check(value: object, depth: int) -> None:
    if isinstance(value, str) and "\0" in value:
        raise CpfError("The body's text contains a NUL character.")
    if isinstance(value, dict | list):
        if not depth:
            raise CpfError(f"The body is nested deeper than the limit of {MAX_DEPTH}.")
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(member, depth - 1)


class JsonRenderer(renderers.BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else orjson.dumps(data, str, orjson.OPT_UTC_Z | orjson.OPT_NON_STR_KEYS)


class JsonNegotiation(negotiation.DefaultContentNegotiation):
    """Each route has one form of reply, and gives it whatever the client says that it accepts."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class BodyMetadata(metadata.SimpleMetadata):
    def determine_actions(self, request: Request, view: Any) -> dict[str, Any]:
        """Return the fields of the body, for each method that takes one."""
        bodies = {method: view.body_class_for(method) for method in view.allowed_methods}
        return {method: self.get_serializer_info(body()) for method, body in bodies.items() if body}


class Paging(pagination.BasePagination):
    """A page starts after the last row of the one before, so that it costs the same however deep it lies,
    and rows that are added meanwhile are neither repeated nor make others be skipped.

    A queryset is ordered by fields that are never null, the last of them unique. A plain list is paged by position.
    """

    def paginate_queryset(self, queryset: QuerySet[Any] | Sequence[Any], request: Request, view: Any = None) -> Any:
        size = request.query_params.get("page_size", str(PAGE_SIZE))
        if not (size.isdecimal() and len(size) < 9 and 0 < int(size) <= MAX_PAGE_SIZE):
            raise CpfError(f"page_size is a number from 1 to {MAX_PAGE_SIZE}.")
        ordering: list[Any] = []
        if isinstance(queryset, QuerySet):
            ordering = list(queryset.query.order_by or queryset.model._meta.ordering or ["pk"])
            if not queryset.query.standard_ordering:
                queryset = queryset.reverse()
                ordering = [field[1:] if field.startswith("-") else f"-{field}" for field in ordering]
        # The signature ties a cursor to its list and order, so that its values need no checking.
        signer = signing.Signer(salt=f"{request.path} {ordering}")
        try:
            after = signer.unsign_object(cursor) if (cursor := request.query_params.get("cursor")) else None
        except signing.BadSignature:
            raise CpfError("The cursor is not one of this list's. Follow `next` as it is given.") from None
        if isinstance(queryset, QuerySet):
            rows = view.first_rows(queryset.filter(_beyond(ordering, after or [])).order_by(*ordering), int(size) + 1)
            last: Any = [str(_value(row, field)) for row in rows[-2:-1] for field in ordering]
        else:
            last = (after or 0) + int(size)
            rows = list(queryset[after or 0 : last + 1])
        self.next = None
        if len(rows) > int(size):
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", signer.sign_object(last))
        return rows[: int(size)]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        following = {"type": "string", "format": "uri", "nullable": True}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": following, "results": schema}}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        size = {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": PAGE_SIZE}
        return [
            {"name": "page_size", "in": "query", "schema": size},
            {"name": "cursor", "in": "query", "schema": {"type": "string"}, "description": "As given in `next`."},
        ]


def _value(row: Any, field: str) -> Any:
    name = field.removeprefix("-")
    return row[name] if isinstance(row, Mapping) else reduce(getattr, name.split("__"), row)


def _beyond(ordering: list[str], values: list[str]) -> Q:
    if not values:
        return Q()
    lookup = f"{ordering[0][1:]}__lt" if ordering[0].startswith("-") else f"{ordering[0]}__gt"
    past = Q(**{lookup: values[0]})
    # Spelled "a >= x and (a > x or ...)", so that an index on a serves it.
    return Q(**{f"{lookup}e": values[0]}) & (past | _beyond(ordering[1:], values[1:])) if values[1:] else past
