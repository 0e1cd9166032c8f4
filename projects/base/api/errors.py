"""The one shape in which the REST API refuses a request."""

import logging
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.core import exceptions as django_errors
from django.core.signals import got_request_exception
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from projects.db.storable import storable_text
from projects.errors import ConflictError, CpfError, ForbiddenError, LockedError, NotFoundError

logger = logging.getLogger(__name__)

CODES = {400: "invalid", 401: "unauthenticated", 403: "forbidden", 413: "too_large", 503: "unavailable"}


class TooLargeError(CpfError):
    """A request's body is past its limit."""


class ErrorDetailSerializer(serializers.Serializer[Any]):
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Such as invalid, forbidden, not_found, conflict or locked.")
    message = serializers.CharField()
    details = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="Messages by field or parameter."
    )


class ErrorSerializer(serializers.Serializer[Any]):
    error = ErrorDetailSerializer()


def exception_handler(error: Exception, context: dict[str, Any]) -> Response:
    """Return the API's reply to any exception. This is the REST framework's exception handler."""
    details: dict[str, list[str]] = {}
    headers, code, message = {}, "", str(error)
    match error:
        case exceptions.ValidationError() | django_errors.ValidationError():
            for field, text in _flattened(serializers.as_serializer_error(error)):
                details.setdefault(field, []).append(storable_text(text))
            lines = (f"{field}: {text}".removeprefix(": ") for field, texts in details.items() for text in texts)
            status, message = 400, "\n".join(lines)
            details.pop("", None)
        case exceptions.APIException():
            status = error.status_code
            if challenge := getattr(error, "auth_header", None):
                headers["WWW-Authenticate"] = challenge
        case NotFoundError() | Http404():
            status = 404
        case ConflictError():
            status, code = 409, "locked" if isinstance(error, LockedError) else ""
        case IntegrityError():
            status, message = 409, "Another request changed the same thing meanwhile. Try again."
        case TooLargeError() | django_errors.RequestDataTooBig():
            status = 413
        case ForbiddenError() | django_errors.PermissionDenied():
            status = 403
        case CpfError() | django_errors.SuspiciousOperation() | django_errors.BadRequest():
            status = 400
        case OperationalError() | InterfaceError():
            logger.warning("The database failed: %s", error)
            status, message, headers = 503, "The database does not answer. Try again.", {"Retry-After": "2"}
        case _:
            got_request_exception.send(None, request=context["request"])
            logger.error("%r failed.", context["request"].path, exc_info=error)
            status, message = 500, "The server failed. Its log has the cause."
    code = code or CODES.get(status, HTTPStatus(status).name.lower())
    message = storable_text(message) or HTTPStatus(status).phrase
    body = {"status": status, "code": code, "message": message, "details": details}
    return Response({"error": body}, status, headers=headers)


def _flattened(detail: Any, field: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _flattened(inner, field if name == "non_field_errors" else f"{field}.{name}".removeprefix("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flattened(inner, field)
    else:
        yield storable_text(field), str(detail)
