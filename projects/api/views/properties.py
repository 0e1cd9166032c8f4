"""Routes for a project's properties."""

from typing import Any

from rest_framework import serializers

from projects.api.views.collection import (
    Collection,
    Listing,
    Member,
    documents_put,
)
from projects.base.api.views import StrictSerializer
from projects.models import Project
from projects.resources import set_properties


class PropertySerializer(StrictSerializer):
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


@documents_put(PropertySerializer)
class OneProperty(PropertyRoute, Member):
    """A property. PUT sets it, whether or not it exists."""

    def perform_destroy(self, instance: dict[str, str]) -> None:
        set_properties(self.project(), {instance["name"]: None})
