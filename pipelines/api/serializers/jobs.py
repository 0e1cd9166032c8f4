"""Jobs and their items as JSON, and the requests that start and steer them."""

from datetime import UTC
from typing import Any

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from pipelines.engine.jobs import why_waiting
from pipelines.models import Job, WorkItem
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import find_pipeline
from pipelines.triggers.waiting import MAX_WAIT
from projects.base.api.serializers import NumberField, QuerySerializer, StrictSerializer
from projects.errors import NotFoundError

_SCALAR = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]


@extend_schema_field(
    {
        "type": "object",
        "additionalProperties": {"anyOf": [*_SCALAR, {"type": "array", "items": {"anyOf": _SCALAR}}]},
        "example": {},  # The API's browser would make up keys, which name no step.
    }
)
class OptionsField(serializers.DictField):
    """Values by `STEP.OPTION`."""

    def to_internal_value(self, data: Any) -> Any:
        options = super().to_internal_value(data)
        for key, value in options.items():
            if any(isinstance(each, dict | list) for each in (value if isinstance(value, list) else [value])):
                raise serializers.ValidationError({key: "Give text, a number, true or false, or a list of those."})
        return options


@extend_schema_field({"type": "boolean", "example": False})
class AllowRemovalField(serializers.BooleanField):
    def __init__(self) -> None:
        super().__init__(required=False, help_text="Go on even if much of what is there would go. It needs a designer.")


class PipelineField(serializers.CharField):
    """Takes the name of a saved or a stock pipeline."""

    def __init__(self) -> None:
        super().__init__(trim_whitespace=False, help_text="The name of a saved pipeline, or else of a stock one.")

    def to_internal_value(self, data: Any) -> str:
        try:
            return find_pipeline(super().to_internal_value(data)).name
        except NotFoundError as error:
            raise serializers.ValidationError(str(error)) from None


class RunSerializer(StrictSerializer):
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False, help_text="By default the panel's, or info.")
    dry_run = serializers.BooleanField(required=False)
    allow_removal = AllowRemovalField()


@extend_schema_serializer(examples=[OpenApiExample("Play", {"pipeline": "Crawl a site"}, request_only=True)])
class PlaySerializer(RunSerializer):
    pipeline = PipelineField()
    options = OptionsField(required=False, help_text="By `STEP.OPTION`, over those on the project's panel.")
    limit = NumberField(required=False, help_text="Try this many items.")


@extend_schema_serializer(examples=[OpenApiExample("All", {"allow_removal": False}, request_only=True)])
class RetrySerializer(StrictSerializer):
    cause = serializers.CharField(required=False, trim_whitespace=False, help_text="One of those in `failures/`.")
    allow_removal = AllowRemovalField()


class WaitQuery(QuerySerializer):
    wait = serializers.FloatField(min_value=0, default=0, help_text=f"Seconds. More than {MAX_WAIT} counts as that.")


class DocumentCountSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField(help_text="How many the request applied to.")


class TextOrNullField(serializers.CharField):
    """Gives null for empty text."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, **kwargs)

    def to_representation(self, value: str) -> Any:
        return value or None


class CountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Without those that failed.")
    failed = serializers.IntegerField()
    waiting = serializers.IntegerField()
    stored = serializers.IntegerField()
    unchanged = serializers.IntegerField()
    hidden = serializers.IntegerField(help_text="Documents that it hid on finishing.")


class JobSerializer(serializers.Serializer[Job]):
    id = serializers.IntegerField()
    project = serializers.CharField(source="project.slug")
    pipeline = serializers.CharField(source="name")
    revision = serializers.IntegerField(source="plan.revision", allow_null=True)
    kind = serializers.ChoiceField(Job.Kind.values)
    status = serializers.ChoiceField(Job.Status.values)
    error = serializers.CharField()
    dry_run = serializers.BooleanField(source="plan.dry_run", default=False, read_only=True)
    started_by = serializers.CharField()
    started_at = serializers.DateTimeField(allow_null=True, default_timezone=UTC)
    finished_at = serializers.DateTimeField(allow_null=True, default_timezone=UTC)
    counts = CountsSerializer(source="*")


class JobDetailSerializer(JobSerializer):
    waiting_because = serializers.SerializerMethodField(help_text="Why no worker is on an active job.")
    schedule = serializers.IntegerField(source="schedule_id", allow_null=True)
    steps = serializers.DictField(
        source="tallies.steps", default=dict, read_only=True, help_text="`[count, ms]` by step and outcome."
    )
    bins = serializers.DictField(
        child=serializers.IntegerField(), source="tallies.bins", default=dict, read_only=True, help_text="Items by bin."
    )

    def get_waiting_because(self, job: Job) -> str | None:
        return why_waiting(job) or None


class TrailStepSerializer(serializers.Serializer[Any]):
    step = serializers.CharField()
    outcome = serializers.CharField()
    ms = serializers.FloatField()
    count = serializers.IntegerField(help_text="Above 1 when the item's children passed the step.")


class ItemSerializer(serializers.Serializer[WorkItem]):
    id = serializers.IntegerField()
    job = serializers.IntegerField(source="job_id")
    uri = serializers.CharField()
    status = serializers.ChoiceField(WorkItem.Status.values)
    bin = TextOrNullField()
    effect = TextOrNullField(help_text="What its last write did.")
    error = TextOrNullField()
    note = TextOrNullField()
    origin = serializers.DictField()
    steps = TrailStepSerializer(many=True)

    def to_representation(self, item: WorkItem) -> dict[str, Any]:
        """Add the item's result, whose keys depend on the way of working."""
        return super().to_representation(item) | (item.result or {})
