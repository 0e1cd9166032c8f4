"""What the routes of domains, listeners and flows share."""

from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from projects.base.api.views import BaseAPIView, ProjectField

Saved = TypeVar("Saved", bound=Model)


def changed(row: Saved, fields: dict[str, Any]) -> Saved:
    for name, value in fields.items():
        setattr(row, name, value)
    return row


class ProjectFilter(serializers.Serializer[Any]):
    project = ProjectField(required=False, help_text="A slug.")


class OfProject(BaseAPIView):
    """A list that `?project=` narrows."""

    project_fields = ["project"]

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if project := self.query(ProjectFilter).get("project"):
            return queryset.filter(Q(*((name, project) for name in self.project_fields), _connector=Q.OR))
        return queryset

    @extend_schema(parameters=[ProjectFilter])
    def get(self, request: Request) -> Response:
        return self.list(request)  # type: ignore[attr-defined,no-any-return]
