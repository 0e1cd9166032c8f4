"""Routes for what a project keeps by name: properties, secrets, resources and attachments."""

import mimetypes
from typing import Any

from django.db import transaction
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cpfsite.api.jobs import OptionsField
from pipelines.grants import Actor
from pipelines.models import Attachment, Pipeline
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import attach
from projects import blobs
from projects.api.routes import NameField, Route, Strict
from projects.console.pages import sandboxed
from projects.errors import ConflictError, NotFoundError
from projects.models import Project, Resource, Secret
from projects.models.project import hold
from projects.resources import save_resource, save_secret, set_properties
from projects.roles import Role


class Collection(Route):
    """Subclasses say which things the project has, and how to save one."""

    writes = Role.DESIGNER
    noun: str
    key = "name"  # The field of a body that names the thing,
    lookup_field = "name"  # and how to find it by that.

    def find(self, name: str) -> Any:
        return self.get_queryset().filter(**{self.lookup_field: name}).first()

    def store(self, project: Project, name: str, **fields: Any) -> Any:
        raise NotImplementedError

    def get_object(self) -> Any:
        if not (found := self.find(self.kwargs["name"])):
            raise NotFoundError(f"The project has no {self.noun} {self.kwargs['name']!r}.")
        return found

    @transaction.atomic
    def saved(self, name: str, fields: dict[str, Any], *, only_new: bool = False) -> Response:
        project = self.project()
        hold(project.pk)
        if (exists := bool(self.find(name))) and only_new:
            raise ConflictError(f"The project already has the {self.noun} {name!r}.")
        return Response(self.get_serializer(self.store(project, name, **fields)).data, 200 if exists else 201)


class Listing(Collection, generics.ListCreateAPIView[Any]):
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        fields = self.body(self.get_serializer_class())
        return self.saved(str(fields.pop(self.key)), fields, only_new=True)


class Member(Collection, generics.RetrieveDestroyAPIView[Any]):
    def put(self, request: Request, slug: str, name: str) -> Response:
        given = {self.key: name} | dict(request.data)
        if given[self.key] != name:
            raise serializers.ValidationError({self.key: "It must be the one in the path."})
        form = self.get_serializer(data=given)
        form.is_valid(raise_exception=True)
        return self.saved(name, {field: value for field, value in form.validated_data.items() if field != self.key})


def _puts(serializer: type[serializers.Serializer[Any]]) -> Any:
    return extend_schema_view(put=extend_schema(responses={200: serializer, 201: serializer}))


class PropertySerializer(Strict):
    name = serializers.CharField(max_length=100)
    value = serializers.CharField(allow_blank=True, trim_whitespace=False)


class PropertyRoute(Collection):
    noun, serializer_class = "property", PropertySerializer

    def get_queryset(self) -> Any:
        return [{"name": name, "value": value} for name, value in sorted(self.project().properties.items())]

    def find(self, name: str) -> Any:
        return next((each for each in self.get_queryset() if each["name"] == name), None)

    def store(self, project: Project, name: str, **fields: Any) -> Any:
        set_properties(project, {name: fields["value"]})
        return {"name": name, **fields}


class Properties(PropertyRoute, Listing):
    """Values that options use as `${project.NAME}`."""


@_puts(PropertySerializer)
class OneProperty(PropertyRoute, Member):
    """A property. PUT sets it, whether or not it exists."""

    def perform_destroy(self, instance: dict[str, str]) -> None:
        set_properties(self.project(), {instance["name"]: None})


class SecretSerializer(Strict):
    name = serializers.CharField(max_length=100)
    host = serializers.CharField(max_length=260, help_text="The only host that it may be sent to.")
    value = serializers.CharField(write_only=True, trim_whitespace=False)


class SecretRoute(Collection):
    noun, serializer_class, queryset = "secret", SecretSerializer, Secret.objects.none()

    def get_queryset(self) -> Any:
        return self.project().secrets.all()

    def store(self, project: Project, name: str, **fields: Any) -> Secret:
        return save_secret(project, name, **fields)


class Secrets(SecretRoute, Listing):
    """Credentials that options use as `${secret.NAME}`. Their values are never given back."""


@_puts(SecretSerializer)
class OneSecret(SecretRoute, Member):
    """A secret. PUT needs the value again with each host."""


class ResourceSerializer(serializers.ModelSerializer[Resource]):
    class Meta:
        model = Resource
        fields = ["name", "size", "digest", "updated_at"]


class ResourceRoute(Collection):
    noun, serializer_class, queryset = "resource", ResourceSerializer, Resource.objects.none()

    def get_queryset(self) -> Any:
        return self.project().resources.all()

    def store(self, project: Project, name: str, **fields: Any) -> Resource:
        return save_resource(project, name, **fields)


class Resources(ResourceRoute, generics.ListAPIView[Resource]):
    """Files that steps use, such as stylesheets and lookup tables."""


@_puts(ResourceSerializer)
class OneResource(ResourceRoute, Member):
    """A resource. GET gives its bytes, and PUT takes them as the body."""

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:  # type: ignore[override]
        resource = self.get_object()
        content = blobs.read_one(resource.project_id, resource.digest)
        return sandboxed(content, mimetypes.guess_type(resource.name)[0] or "")

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY})
    def put(self, request: Request, slug: str, name: str) -> Response:
        return self.saved(name, {"content": self.raw_body()})


class AttachmentSerializer(Strict):
    pipeline = NameField(queryset=Pipeline.objects.all())
    options = OptionsField(required=False)
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False)


class AttachmentRoute(Collection):
    noun, serializer_class, queryset = "attached pipeline", AttachmentSerializer, Attachment.objects.none()
    key, lookup_field = "pipeline", "pipeline__name"

    def get_queryset(self) -> Any:
        return self.project().attachments.select_related("pipeline")

    def store(self, project: Project, name: str, **fields: Any) -> Attachment:
        return attach(project, Pipeline.named(name), Actor.of(self.request.user), **fields)


class Attachments(AttachmentRoute, Listing):
    """The pipelines on a project's panel, with the options that jobs and schedules start from."""


@_puts(AttachmentSerializer)
class OneAttachment(AttachmentRoute, Member):
    """An attached pipeline. PUT attaches it if need be; the `options` that it gives replace those remembered."""

    @classmethod
    def role_for(cls, method: str) -> Role | None:
        return Role.OPERATOR if method == "PATCH" else super().role_for(method)

    def patch(self, request: Request, slug: str, name: str) -> Response:
        """Change what an attached pipeline remembers, as the play dialog does."""
        self.get_object()
        return self.put(request, slug, name)
