"""The web application."""

from collections.abc import Iterable
from typing import Any

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest

from projects.base.api.errors import exception_handler
from projects.base.api.protocol import JsonRenderer
from projects.errors import CpfError


class Application(WSGIHandler):
    """Django fails on some values of Content-Type as it makes the request, before any view could refuse them."""

    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:  # type: ignore[override]
        try:
            WSGIRequest(dict(environ))
        except (ValueError, LookupError):
            refusal = exception_handler(CpfError("The Content-Type names no usable text encoding."), {})
            start_response("400 Bad Request", [("Content-Type", JsonRenderer.media_type)])
            return [JsonRenderer().render(refusal.data)]
        return super().__call__(environ, start_response)
