"""Routes for a project's resources."""

import mimetypes
from typing import Any

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects import blobs
from projects.api.views.collection import (
    Collection,
    Member,
    documents_put,
)
from projects.base.pages import sandboxed
from projects.models import Project, Resource
from projects.resources import save_resource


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


@documents_put(ResourceSerializer)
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
