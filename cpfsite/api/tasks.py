"""The catalogue of tasks."""

from inspect import getdoc
from typing import Any

from django import forms
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.catalogue import Catalogue
from pipelines.sdk.fields import ListField
from pipelines.sdk.options import member_field
from projects.api import Route
from projects.errors import NotFoundError


class OptionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    type = serializers.CharField(help_text="Such as text, integer, boolean, choice, pattern, address or secret.")
    repeatable = serializers.BooleanField()
    required = serializers.BooleanField()  # type: ignore[assignment]
    default = serializers.JSONField(allow_null=True)  # type: ignore[assignment]
    choices = serializers.ListField(child=serializers.CharField(), allow_null=True)
    help = serializers.CharField()


class TaskSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.CharField()
    subject = serializers.CharField()
    description = serializers.CharField()
    outcomes = serializers.ListField(child=serializers.CharField())
    outside_effects = serializers.BooleanField()
    options = OptionSerializer(many=True)


def _option(name: str, field: forms.Field) -> dict[str, Any]:
    member = member_field(field)
    default = field.initial() if callable(field.initial) else field.initial
    return {
        "name": name,
        "type": type(member).__name__.removesuffix("Field").lower().replace("char", "text") or "text",
        "repeatable": isinstance(field, ListField | forms.MultipleChoiceField),
        "required": field.required and default is None and not isinstance(field, forms.BooleanField),
        "default": default,
        "choices": [str(value) for value, _ in choices] if (choices := getattr(member, "choices", None)) else None,
        "help": field.help_text,
    }


def _described(tasks: Catalogue, name: str) -> dict[str, Any]:
    task = tasks[name]
    return {
        "name": name,
        "kind": task.kind,
        "subject": tasks.subject(name),
        "description": getdoc(task) or "",
        "outcomes": [*task.outcomes, "failed"],
        "outside_effects": task.outside_effects,
        "options": [_option(option, field) for option, field in task.Options.base_fields.items()],
    }


class Tasks(Route):
    @extend_schema(responses=TaskSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every task, built in or not, with its options."""
        tasks = Catalogue.current()
        return self.paged(sorted(tasks), lambda names: [_described(tasks, name) for name in names])


class OneTask(Route):
    @extend_schema(responses=TaskSerializer)
    def get(self, request: Request, name: str) -> Response:
        """A task, with its options."""
        if name not in (tasks := Catalogue.current()):
            raise NotFoundError(f"There is no task {name!r}.")
        return Response(_described(tasks, name))
