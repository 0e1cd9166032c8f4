"""Entries of the analysis queue, and its listeners, as JSON."""

from typing import Any

from rest_framework import serializers

from pipelines.api.serializers.jobs import ItemSerializer
from pipelines.models import WorkItem
from pipelines.models.triggers import Listener
from pipelines.triggers.analyses import listeners
from projects.base.api.serializers import NumberField, ProjectField, QuerySerializer, SavingSerializer, StrictSerializer


class NewAnalysisSerializer(StrictSerializer):
    uri = serializers.CharField(trim_whitespace=False)
    task = serializers.CharField(help_text="A per-object task or a task pipeline.")
    version = NumberField(required=False, allow_null=True, help_text="By default the latest when it runs.")


class AnalysisSerializer(ItemSerializer):
    project = serializers.CharField(source="job.project.slug")
    task = serializers.CharField(source="job.name")
    version = serializers.IntegerField(
        source="origin.version", allow_null=True, help_text="The one that was asked for, or has been analysed."
    )
    metadata = serializers.DictField(source="result.metadata", allow_null=True, help_text="What the consumer set.")


class ProjectQuery(QuerySerializer):
    project = ProjectField(required=False, help_text="A slug.")


class AnalysisQuery(ProjectQuery):
    task = serializers.CharField(required=False)
    status = serializers.ChoiceField(WorkItem.Status.values, required=False)


class QueueSizesSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    by_task = serializers.DictField(child=serializers.IntegerField())
    by_project = serializers.DictField(child=serializers.DictField(), help_text="By slug, and then by task.")


class ListenerSerializer(SavingSerializer[Listener]):
    project = ProjectField()

    class Meta:
        model = Listener
        fields = ["id", "project", "task", "on_created", "on_updated", "on_deleted", "uri"]

    def store(self, listener: Listener) -> Listener:
        return listeners.save_listener(listener)
