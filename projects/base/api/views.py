"""The base of every route of the REST API."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar
from urllib.parse import unquote

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from rest_framework import exceptions, generics, permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.base.api.errors import TooLargeError
from projects.db.storable import storable_text
from projects.errors import CpfError, NotFoundError
from projects.models import Project
from projects.roles import Role, role_of

MAX_ID = 2**63 - 1


class BaseAPIView(generics.GenericAPIView[Any]):
    """A route says which role `reads` it and, if it has other methods than GET, which `writes`."""

    reads: ClassVar[Role] = Role.VIEWER
    writes: ClassVar[Role | None] = None

    @classmethod
    def role_for(cls, method: str) -> Role | None:
        return cls.reads if method in permissions.SAFE_METHODS else cls.writes

    def check_permissions(self, request: Request) -> None:
        if not request.user.is_authenticated:
            raise exceptions.NotAuthenticated("Send a token, as `Authorization: Bearer TOKEN`.")
        needed = self.role_for(str(request.method)) if request.method in self.allowed_methods else self.reads
        if needed is None or role_of(request.user) < needed:
            raise exceptions.PermissionDenied(f"This needs the role {needed.name.title()}." if needed else None)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        request._request.encoding = "utf-8"  # Django would read the query in the body's charset.
        super().initial(request, *args, **kwargs)
        if any(value > MAX_ID if isinstance(value, int) else "\0" in value for value in kwargs.values()):
            raise NotFoundError("Nothing has that name or number.")

    def body(self, form: type[serializers.BaseSerializer[Any]]) -> dict[str, Any]:
        """The JSON body, validated."""
        return _validated(form(data=self.request.data, context={"request": self.request}))

    def query(self, form: type[serializers.BaseSerializer[Any]]) -> dict[str, Any]:
        """The query's parameters, validated."""
        try:
            unquote(self.request.META.get("QUERY_STRING", ""), errors="strict")
        except UnicodeDecodeError:
            # Django replaces such bytes, which would make different URIs one.
            raise CpfError("The query is not UTF-8. In a URI that has a % of its own, write it as %25.") from None
        return _validated(form(data=self.request.query_params))

    def raw_body(self) -> bytes:
        limit = settings.CPF_MAX_DOCUMENT_BYTES
        content: bytes = self.request.stream.read(limit + 1) if self.request.stream else b""
        if len(content) > limit:
            raise TooLargeError(f"The body is larger than the limit of {limit >> 20} MB (CPF_MAX_DOCUMENT_MB).")
        return content

    def paged(self, rows: Any, describe: Callable[[list[Any]], Iterable[Any]] = list) -> Response:
        """A page of an ordered queryset or a list. `describe` turns the page's rows into JSON, all at once."""
        return self.get_paginated_response(list(describe(list(self.paginate_queryset(rows) or []))))

    def project(self) -> Project:
        """The one whose slug is in the path."""
        if not (found := Project.objects.filter(slug=self.kwargs["slug"]).first()):
            raise NotFoundError(f"There is no project with the slug {self.kwargs['slug']!r}.")
        return found


def _validated(form: serializers.BaseSerializer[Any]) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)


class StrictSerializer(serializers.Serializer[Any]):
    """A body in which a misspelt field is an error. Read-only fields are let by, so that a reply can be sent back."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if name not in self.fields][:20]):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise serializers.ValidationError({name: [f"No such field. There are: {known}."] for name in unknown})
        return super().to_internal_value(data)


class NameField(serializers.SlugRelatedField[Any]):
    """A row by its name, or by another `slug_field`."""

    def __init__(self, slug_field: str = "name", **kwargs: Any) -> None:
        super().__init__(slug_field, **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str):
            raise serializers.ValidationError(f"Give its {self.slug_field}, as text.")
        rows: Any = self.get_queryset()
        try:
            return rows.get(**{str(self.slug_field): storable_text(data)})
        except ObjectDoesNotExist:
            what = rows.model._meta.verbose_name
            raise serializers.ValidationError(
                f"There is no {what} with the {self.slug_field} {data[:200]!r}."
            ) from None


class ProjectField(NameField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__("slug", **{"queryset": Project.objects.all()} | kwargs)


class Wanted(serializers.CharField):
    """An optional filter's text, as it was given."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, trim_whitespace=False, **kwargs)
