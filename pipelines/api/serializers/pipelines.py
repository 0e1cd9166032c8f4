"""Pipelines, their revisions and the catalogue's tasks as JSON."""

from typing import Any

from rest_framework import serializers

from pipelines.api.serializers.jobs import OptionsField
from pipelines.models import Pipeline, Revision
from pipelines.reference import KINDS, TaskSheet
from pipelines.sdk.definition import Step, Wire
from pipelines.sdk.options import as_texts
from projects.base.api.serializers import QuerySerializer, StrictSerializer


class WireSerializer(StrictSerializer):
    step = serializers.CharField(required=False)
    bin = serializers.CharField(required=False)

    def validate(self, attrs: dict[str, Any]) -> Wire:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give either a step or a bin.")
        return Wire(*attrs.popitem())  # type: ignore[arg-type]

    def to_representation(self, instance: Wire) -> dict[str, str]:
        return {instance.kind: instance.target}


class StepSerializer(StrictSerializer):
    task = serializers.CharField()
    id = serializers.CharField(required=False, help_text="By default, the task's name.")
    options = OptionsField(required=False)
    on = serializers.DictField(child=WireSerializer(), source="wires", required=False, help_text="By outcome.")

    def validate(self, attrs: dict[str, Any]) -> Step:
        options = {name: as_texts(value) for name, value in attrs.pop("options", {}).items()}
        return Step(**attrs, options=options)


class DraftSerializer(StrictSerializer):
    """Either the text of a file, or a task pipeline's parts."""

    source = serializers.CharField(required=False, trim_whitespace=False)  # type: ignore[assignment]
    name = serializers.CharField(required=False, max_length=200)
    description = serializers.CharField(required=False, allow_blank=True)
    steps = StepSerializer(many=True, required=False, allow_null=True)
    revision = serializers.IntegerField(
        required=False, min_value=0, help_text="The one that was edited. If another is the latest, the answer is 409."
    )
    kind = serializers.CharField(read_only=True)
    warnings = serializers.ListField(child=serializers.CharField(), read_only=True)

    def validate_steps(self, steps: list[Step | None] | None) -> list[Step | None] | None:
        """A state pipeline's reply has null for its steps, but no single step may be that."""
        if None in (steps or ()):
            raise serializers.ValidationError("A step cannot be null.")
        return steps


class PipelineSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    kind = serializers.ChoiceField(Pipeline.Kind.values)
    description = serializers.CharField()
    revision = serializers.IntegerField()


class PipelineDetailSerializer(PipelineSerializer):
    source = serializers.CharField(help_text="The file.")  # type: ignore[assignment]
    steps = StepSerializer(many=True, allow_null=True, help_text="Of a task pipeline.")
    warnings = serializers.ListField(child=serializers.CharField())


class RevisionQuery(QuerySerializer):
    revision = serializers.IntegerField(required=False, min_value=1, source="number")


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    revision = serializers.IntegerField(source="number")

    class Meta:
        model = Revision
        fields = ["revision", "author", "created_at"]


class PipelineQuery(QuerySerializer):
    pipeline = serializers.CharField()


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
