"""Letting a token fetch what a page offers as a download."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from rest_framework.exceptions import AuthenticationFailed

from projects.accounts.authentication import BasicToken, BearerToken
from projects.base.pages import View


def downloads_by_token(view: View) -> View:
    """Let a GET with `?download` give a token instead of logging in. A token still opens no page."""

    @wraps(view)
    def with_token(request: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method == "GET" and "download" in request.GET and not request.user.is_authenticated:
            try:
                request.user = _holder(request) or request.user
            except AuthenticationFailed as error:
                return HttpResponse(str(error), "text/plain; charset=utf-8", 401)
        return view(request, **kwargs)

    return with_token


def _holder(request: HttpRequest) -> Any:
    found = (way().authenticate(request) for way in (BearerToken, BasicToken))  # type: ignore[arg-type]
    return next((user for user, _ in filter(None, found)), None)
