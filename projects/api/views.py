"""Routes for what a project keeps by name: properties, secrets and resources. And for its history."""

import mimetypes
from typing import Any

from django.db import transaction
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import exceptions, mixins
from rest_framework.request import Request
from rest_framework.response import Response

from projects import blobs
from projects.api.serializers import EventSerializer, PropertySerializer, ResourceSerializer, SecretSerializer
from projects.base.api.views import ListViewSet
from projects.base.pages import sandboxed
from projects.errors import ConflictError, NotFoundError
from projects.filters import EventFilterSet
from projects.models import Event, Resource, Secret
from projects.models.project import lock_project_row
from projects.resources import save_resource, save_secret, set_properties
from projects.roles import Role


class NamedViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ListViewSet):
    """Things that a project has by name. POST only creates one, and PUT creates or replaces it."""

    writes = Role.DESIGNER
    lookup_field, lookup_url_kwarg, lookup_value_converter = "name", "name", "str"
    project_field = "project"
    key = "name"  # The field of a body that names the thing.
    noun: str

    def __init_subclass__(cls) -> None:
        extend_schema_view(update=extend_schema(responses=dict.fromkeys((200, 201), cls.serializer_class)))(cls)

    def named(self, name: str) -> Any:
        return self.get_queryset().filter(**{self.lookup_field: name}).first()

    def store(self, name: str, **fields: Any) -> Any:
        raise NotImplementedError

    def get_object(self) -> Any:
        if not (found := self.named(self.kwargs["name"])):
            raise NotFoundError(f"The project has no {self.noun} {self.kwargs['name']!r}.")
        return found

    def create(self, request: Request, slug: str) -> Response:
        return self.save(self.body, only_new=True)

    def update(self, request: Request, slug: str, name: str) -> Response:
        """Create it (201), or replace it (200)."""
        given = {self.key: name} | dict(request.data)
        if given[self.key] != name:
            raise exceptions.ValidationError({self.key: "It must be the one in the path."})
        return self.save(self.validated(self.serializer_class, given))

    @transaction.atomic
    def save(self, fields: dict[str, Any], *, only_new: bool = False) -> Response:
        name = str(fields.pop(self.key))
        lock_project_row(self.project.pk)
        self.project.refresh_from_db()
        if (exists := bool(self.named(name))) and only_new:
            raise ConflictError(f"The project already has the {self.noun} {name!r}.")
        return self.reply(self.store(name, **fields), 200 if exists else 201)


class PropertyViewSet(NamedViewSet):
    """Values that options use as `${project.NAME}`."""

    noun, serializer_class = "property", PropertySerializer

    def get_queryset(self) -> Any:
        return [{"name": name, "value": value} for name, value in sorted(self.project.properties.items())]

    def named(self, name: str) -> Any:
        return next((each for each in self.get_queryset() if each["name"] == name), None)

    def store(self, name: str, **fields: Any) -> Any:
        set_properties(self.project, {name: fields["value"]})
        return {"name": name, **fields}

    def perform_destroy(self, instance: Any) -> None:
        set_properties(self.project, {instance["name"]: None})


class SecretViewSet(NamedViewSet):
    """Credentials that options use as `${secret.NAME}`. A value is never given back, and each PUT needs it again."""

    noun, queryset, serializer_class = "secret", Secret.objects.all(), SecretSerializer

    def store(self, name: str, **fields: Any) -> Secret:
        return save_secret(self.project, name, **fields)


class ResourceViewSet(NamedViewSet):
    """Files that steps use, such as stylesheets and lookup tables."""

    noun, queryset, serializer_class = "resource", Resource.objects.all(), ResourceSerializer
    lookup_value_converter = "path"
    http_method_names = ["get", "head", "put", "delete", "options"]

    def store(self, name: str, **fields: Any) -> Resource:
        return save_resource(self.project, name, **fields)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def retrieve(self, request: Request, slug: str, name: str) -> Any:
        """The resource's bytes, in a sandbox."""
        content = blobs.read_one(self.project.pk, self.get_object().digest)
        return sandboxed(content, mimetypes.guess_type(name)[0] or "")

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY})
    def update(self, request: Request, slug: str, name: str) -> Response:
        """Store the body as the resource's bytes."""
        return self.save({"name": name, "content": self.raw_body()})


class EventViewSet(ListViewSet):
    """Who did what to the project, newest first."""

    serializer_class, filterset_class = EventSerializer, EventFilterSet
    queryset, project_field = Event.objects.all(), "project"
