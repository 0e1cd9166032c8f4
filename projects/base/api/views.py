"""The bases of every route of the REST API."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, wraps
from typing import Any, ClassVar, TypeVar
from urllib.parse import unquote

from django.conf import settings
from django.db.models import Model, QuerySet
from rest_framework import exceptions, generics, mixins, permissions, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from projects.base.api.errors import TooLargeError
from projects.base.filters import MAX_ID
from projects.errors import CpfError, NotFoundError
from projects.events import acting
from projects.models import Project
from projects.roles import Role
from projects.scope import Scope, scoped

Row = TypeVar("Row", bound=Model)


class BaseAPIView(generics.GenericAPIView[Any]):
    """A view says which role `reads` it and, if it has other methods than GET, which `writes`.

    Members of single projects get in only if the path has a project's `slug`, or the view names the model that it
    `shows`. Its queries then find nothing of other projects: see `projects.scope`.
    """

    reads: Role = Role.VIEWER
    writes: Role | None = None
    shows: type[Model] | None = None

    def role_for(self, method: str) -> Role | None:
        return self.reads if method in permissions.SAFE_METHODS else self.writes

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with ExitStack() as self._entered:
            return super().dispatch(request, *args, **kwargs)

    def enter(self, scope: Scope) -> None:
        """Stay in the scope until the request has been answered."""
        self._entered.enter_context(scoped(scope))
        self._entered.enter_context(acting(scope.user))

    def body_class_for(self, method: str) -> Any:
        """Return the serializer of the method's JSON body, or None if it takes none."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        request._request.encoding = "utf-8"  # Django would read the query in the body's charset.
        super().initial(request, *args, **kwargs)
        if any(value > MAX_ID if isinstance(value, int) else "\0" in value for value in kwargs.values()):
            raise NotFoundError("Nothing has that name or number.")


class BaseViewSet(viewsets.ViewSetMixin, BaseAPIView):
    """Replies with its `serializer_class`, and refuses a query parameter that it does not know."""

    lookup_value_converter = "int"
    body_class: Any = None  # The serializer of a request's body, where it is not that of the reply.
    filterset_class: Any = None
    query_classes: ClassVar[dict[str, Any]] = {}  # By action, the serializer of parameters other than filters.
    project_field = ""  # What leads from a row of the `queryset` to the project whose slug is in the path.
    lists = False  # Whether the action is a `list_action`.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.action in (None, "metadata"):
            return
        try:
            unquote(request.META.get("QUERY_STRING", ""), errors="strict")
        except UnicodeDecodeError:
            # Django replaces such bytes, which would make different URIs one.
            raise CpfError("The query is not UTF-8. In a URI that has a % of its own, write it as %25.") from None
        known = self.parameters()
        if unknown := [name for name in request.query_params if name not in known][:20]:
            hint = f"There are: {', '.join(known)}." if known else "This route takes none."
            raise exceptions.ValidationError({name[:100]: [f"No such parameter. {hint}"] for name in unknown})

    def body_class_for(self, method: str) -> Any:
        if method not in ("POST", "PUT", "PATCH"):
            return None
        saves_a_row = self.action_map[method.lower()] in ("create", "update", "partial_update")
        return self.body_class or (self.serializer_class if saves_a_row else None)

    def parameters(self) -> list[str]:
        """Return the names of the query parameters that the action takes."""
        names = list(self.query_classes[self.action]().fields) if self.action in self.query_classes else []
        if self.action == "list" or self.lists:
            names += [*(self.filterset_class.base_filters if self.filterset_class else ()), "page_size", "cursor"]
        return names

    @cached_property
    def query(self) -> dict[str, Any]:
        """The query's parameters, validated."""
        return self.validated(self.query_classes[self.action], self.request.query_params)

    @cached_property
    def body(self) -> dict[str, Any]:
        """The JSON body, validated."""
        return self.validated(self.body_class_for(str(self.request.method)), self.request.data)

    def validated(self, serializer_class: Any, given: Any) -> dict[str, Any]:
        serializer = serializer_class(data=given, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def raw_body(self) -> bytes:
        limit = settings.CPF_MAX_DOCUMENT_BYTES
        content: bytes = self.request.stream.read(limit + 1) if self.request.stream else b""
        if len(content) > limit:
            raise TooLargeError(f"The body is larger than the limit of {limit >> 20} MB (CPF_MAX_DOCUMENT_MB).")
        return content

    def first_rows(self, rows: QuerySet[Any], count: int) -> list[Any]:
        """Return the rows for a page. A list that is sifted outside the database does that here."""
        return list(rows[:count])

    def reply(self, row: Any, status: int = 200) -> Response:
        return Response(self.get_serializer(row).data, status)

    def find(self, rows: QuerySet[Row], field: str = "pk") -> Row:
        """Return the row that the path names by this field."""
        value = self.kwargs[field]
        if not (found := rows.filter(**{field: value}).first()):
            raise NotFoundError(f"There is no {rows.model._meta.verbose_name} {value!r}.")
        return found

    def get_queryset(self) -> QuerySet[Any]:
        rows = super().get_queryset()
        return rows.filter(**{self.project_field: self.project}) if self.project_field else rows

    def get_object(self) -> Any:
        return self.find(self.get_queryset(), self.lookup_field)

    @cached_property
    def project(self) -> Project:
        """The project whose slug is in the path."""
        return self.find(Project.objects.all(), "slug")


class ListViewSet(mixins.ListModelMixin, BaseViewSet):
    """A paged list. `get_queryset` may also return a plain list."""


class ModelViewSet(BaseViewSet, viewsets.ModelViewSet[Any]):
    """A list to which rows can be added, and a route that reads, changes or deletes each of them."""


def list_action(serializer_class: Any, query_class: Any = None, **attributes: Any) -> Callable[[Any], Any]:
    """Make a paged list below a viewset's object, from a method that is given the object and returns the rows."""

    def decorate(rows_of: Any) -> Any:
        queries = {rows_of.__name__: query_class} if query_class else {}
        given: Any = {"filterset_class": None, "serializer_class": serializer_class, "query_classes": queries}

        @action(detail=True, lists=True, **given | attributes)
        @wraps(rows_of)
        def view(self: BaseViewSet, request: Request, **_: Any) -> Response:
            rows = rows_of(self, self.get_object(), **(self.query if query_class else {}))
            page = self.paginate_queryset(self.filter_queryset(rows))
            return self.get_paginated_response(self.get_serializer(page, many=True).data)

        return view

    return decorate
