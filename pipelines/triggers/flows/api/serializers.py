"""Flows, and the request that runs one, as JSON."""

from typing import Any

from rest_framework import serializers

from pipelines.api.serializers.jobs import RunSerializer
from pipelines.models import Pipeline
from pipelines.models.triggers import Flow
from pipelines.triggers.flows import running
from projects.base.api.serializers import NameField, ProjectField, SavingSerializer


class FlowSerializer(SavingSerializer[Flow]):
    pipeline = NameField(queryset=Pipeline.objects.all(), help_text="A task pipeline. Its selector is the collector.")
    source = ProjectField()  # type: ignore[assignment]
    target = ProjectField()

    class Meta:
        model = Flow
        fields = ["id", "entity", "name", "pipeline", "source", "target"]
        validators: list[Any] = []

    def store(self, flow: Flow) -> Flow:
        return running.save_flow(flow)


class FlowRunSerializer(RunSerializer):
    options = serializers.DictField(required=False, help_text="For tasks to read, like `rs:options`.")
    source = ProjectField(required=False, help_text="Instead of the flow's.")  # type: ignore[assignment]
    target = ProjectField(required=False, help_text="Instead of the flow's.")
