"""Django's WSGI handler, made to behave alike under every server."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest

from projects.base.api.errors import exception_handler
from projects.base.api.protocol import JsonRenderer
from projects.errors import CpfError


class Handler(WSGIHandler):
    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:  # type: ignore[override]
        if problem := _problem_with(environ):
            start_response("400 Bad Request", [("Content-Type", JsonRenderer.media_type)])
            return [JsonRenderer().render(exception_handler(CpfError(problem), {}).data)]
        forwarded = environ.get("HTTP_X_FORWARDED_FOR")
        if forwarded and environ.get("REMOTE_ADDR", "") == settings.CPF_WEB_SERVER.get("trusted_proxy"):
            # Logins are throttled by address, and gunicorn gives that of the proxy.
            environ["REMOTE_ADDR"] = forwarded.rpartition(",")[2].strip()
        return super().__call__(environ, start_response)


def _problem_with(environ: dict[str, Any]) -> str:
    """Return why Django would fail on the request, or misread it, before any view could refuse it."""
    if environ.get("HTTP_TRANSFER_ENCODING") and not environ.get("CONTENT_LENGTH"):
        return "This server needs a Content-Length with each body."  # Django would take the body for empty.
    try:
        WSGIRequest(dict(environ))
    except (ValueError, LookupError):
        return "The Content-Type names no usable text encoding."
    return ""
