"""What `Job.as_json` and `WorkItem.as_json` give, for the API's schema."""

from typing import Any

from rest_framework import serializers

from pipelines.models import Job, WorkItem


class CountsSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    done = serializers.IntegerField(help_text="Without those that failed.")
    failed = serializers.IntegerField()
    waiting = serializers.IntegerField()
    stored = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class JobSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    project = serializers.CharField()
    pipeline = serializers.CharField()
    revision = serializers.IntegerField(allow_null=True)
    kind = serializers.ChoiceField(Job.Kind.values)
    status = serializers.ChoiceField(Job.Status.values)
    error = serializers.CharField()
    dry_run = serializers.BooleanField()
    started_by = serializers.CharField()
    started_at = serializers.DateTimeField(allow_null=True)
    finished_at = serializers.DateTimeField(allow_null=True)
    counts = CountsSerializer()


class TrailStepSerializer(serializers.Serializer[Any]):
    step = serializers.CharField()
    outcome = serializers.CharField()
    ms = serializers.FloatField()
    count = serializers.IntegerField(help_text="Above 1 when the item's children passed the step.")


class ItemSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    job = serializers.IntegerField()
    uri = serializers.CharField()
    status = serializers.ChoiceField(WorkItem.Status.values)
    bin = serializers.CharField(allow_null=True)
    effect = serializers.CharField(allow_null=True, help_text="What its last write did.")
    error = serializers.CharField(allow_null=True)
    note = serializers.CharField(allow_null=True)
    origin = serializers.DictField()
    steps = TrailStepSerializer(many=True)
