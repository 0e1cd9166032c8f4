"""The API about itself: its routes, its schema, the browser for that, and the answer to a path that is no route."""

from functools import cache
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.response import Response

from projects.base.api.views import BaseAPIView, BaseViewSet
from projects.errors import NotFoundError
from projects.models import Project


@cache
def schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


@extend_schema(exclude=True)
class Root(BaseViewSet):
    """The routes by name. In a URL, `{slug}`, `{id}`, `{number}` and `{name}` stand for those of a row."""

    shows = Project

    def retrieve(self, request: Request) -> Response:
        origin = request.build_absolute_uri("/").removesuffix("/")
        paths = [*schema()["paths"], f"{request.path}schema/", f"{request.path}docs/"]
        return Response({path.removeprefix(request.path).removesuffix("/"): origin + path for path in paths})


@extend_schema(exclude=True)
class Schema(BaseAPIView):
    shows = Project

    def get(self, request: Request) -> Response:
        return Response(schema())


@extend_schema(exclude=True)
class Browser(BaseAPIView):
    shows = Project

    def get(self, request: Request) -> HttpResponse:
        return render(request._request, "cpfsite/browser.html")

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, exceptions.NotAuthenticated):
            return redirect_to_login(self.request.get_full_path())
        return super().handle_exception(exc)


@extend_schema(exclude=True)
class NoRoute(BaseAPIView):
    shows = Project
    http_method_names = []

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        hint = "They are listed at /api/v1/." if request.path.endswith("/") else "Each ends with a slash."
        raise NotFoundError(f"There is no route {request.path[:500]}. {hint}")
