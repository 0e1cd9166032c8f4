"""Routes for flows. Data Hub's own are in `datahub`."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers import JobSerializer
from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.models.job import LOG_LEVELS
from pipelines.models.triggers import Flow
from pipelines.triggers.base_api import OfProject, changed
from pipelines.triggers.flows import running
from projects.base.api.views import BaseAPIView, NameField, ProjectField, StrictSerializer
from projects.roles import Role


class FlowSerializer(StrictSerializer, serializers.ModelSerializer[Flow]):
    pipeline = NameField(queryset=Pipeline.objects.all(), help_text="A task pipeline. Its selector is the collector.")
    source = ProjectField()  # type: ignore[assignment]
    target = ProjectField()

    class Meta:
        model = Flow
        fields = ["id", "entity", "name", "pipeline", "source", "target"]
        validators: list[Any] = []

    def create(self, given: dict[str, Any]) -> Flow:
        return self.update(Flow(), given)

    def update(self, flow: Flow, given: dict[str, Any]) -> Flow:
        return running.save_flow(changed(flow, given))


class FlowRoute(BaseAPIView):
    writes = Role.DESIGNER
    queryset = Flow.objects.select_related("pipeline", "source", "target").order_by("id")
    serializer_class = FlowSerializer


class Flows(OfProject, FlowRoute, generics.ListCreateAPIView[Any]):
    """Harmonize flows."""

    project_fields = ["source", "target"]


class OneFlow(FlowRoute, generics.RetrieveUpdateDestroyAPIView[Any]):
    """A harmonize flow. Deleting it leaves its jobs, and what it has stored."""


class FlowRunSerializer(StrictSerializer):
    options = serializers.DictField(required=False, help_text="For tasks to read, like `rs:options`.")
    source = ProjectField(required=False, help_text="Instead of the flow's.")  # type: ignore[assignment]
    target = ProjectField(required=False, help_text="Instead of the flow's.")
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False)
    dry_run = serializers.BooleanField(required=False)


class RunFlow(FlowRoute):
    writes = Role.OPERATOR

    @extend_schema(request=FlowRunSerializer, responses={201: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Run the whole flow, collector first. While another job holds the target's lock, the answer is 409."""
        job = running.start(self.get_object(), Actor.of(request.user), **self.body(FlowRunSerializer))
        return Response(job.as_json(), 201)
