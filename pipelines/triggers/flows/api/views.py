"""Routes for flows. Data Hub's own are in `datahub`."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import JobSerializer
from pipelines.grants import Actor
from pipelines.models.triggers import Flow
from pipelines.triggers.flows import running
from pipelines.triggers.flows.api.filters import FlowFilterSet
from pipelines.triggers.flows.api.serializers import FlowRunSerializer, FlowSerializer
from projects.base.api.views import ModelViewSet
from projects.roles import Role


class FlowViewSet(ModelViewSet):
    """Harmonize flows. Deleting one leaves its jobs, and what it has stored."""

    shows = Flow
    writes = Role.DESIGNER
    queryset = Flow.objects.select_related("pipeline", "source", "target").order_by("id")
    serializer_class, filterset_class = FlowSerializer, FlowFilterSet

    @extend_schema(responses={201: JobSerializer})
    @action(detail=True, methods=["post"], writes=Role.OPERATOR, body_class=FlowRunSerializer)
    def run(self, request: Request, pk: int) -> Response:
        """Run the whole flow, collector first. While another job holds the target's lock, the answer is 409."""
        job = running.start(self.get_object(), Actor.of(request.user), **self.body)
        return Response(JobSerializer(job).data, 201)
