"""The catalogue of tasks."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.catalogue import Catalogue
from pipelines.reference import KINDS, TaskSheet, by_subject
from projects.base.api.views import BaseAPIView
from projects.errors import NotFoundError


class OptionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    takes = serializers.CharField(
        help_text="Such as text, URL or secret, or its choices. `list:` marks a repeated one."
    )
    required = serializers.BooleanField()  # type: ignore[assignment]
    default = serializers.CharField(help_text="As a pipeline file would spell it.")
    help = serializers.CharField()


class TaskSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.ChoiceField(list(KINDS), source="kind_name")
    subject = serializers.CharField()
    description = serializers.SerializerMethodField()
    outcomes = serializers.ListField(child=serializers.CharField())
    outside_effects = serializers.BooleanField(source="task.outside_effects")
    options = OptionSerializer(many=True)

    def get_description(self, sheet: TaskSheet) -> str:
        return "\n\n".join(sheet.paragraphs)


class Tasks(BaseAPIView):
    @extend_schema(responses=TaskSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every task, built in or not, with its options."""
        sheets = [sheet for sheets in by_subject(Catalogue.current()).values() for sheet in sheets]
        return self.paged(sheets, lambda rows: TaskSerializer(rows, many=True).data)


class OneTask(BaseAPIView):
    @extend_schema(responses=TaskSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A task, with its options."""
        if name not in (tasks := Catalogue.current()):
            raise NotFoundError(f"There is no task {name!r}.")
        return Response(TaskSerializer(TaskSheet.of(name, tasks)).data)
