"""Routes that start, list and steer jobs."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.filters import JobFilterSet
from pipelines.api.serializers import jobs as serializers
from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job
from pipelines.revisions import find_pipeline
from pipelines.triggers import waiting
from projects.base.api.views import ListViewSet
from projects.roles import Role

JOBS = Job.objects.listed().select_related("project")


class JobViewSet(ListViewSet):
    """Jobs, newest first."""

    shows = Job
    writes = Role.OPERATOR
    queryset, serializer_class, filterset_class = JOBS, serializers.JobSerializer, JobFilterSet
    query_classes = {"retrieve": serializers.WaitQuery}

    def get_queryset(self) -> QuerySet[Job]:
        return JOBS.defer("tallies") if self.action == "list" else JOBS.all()

    @extend_schema(responses=serializers.JobDetailSerializer)
    def retrieve(self, request: Request, pk: int) -> Response:
        """A job, with its counts by step and by bin. `wait` holds the answer back until the job has ended."""
        job = self.get_object()
        if job.is_active and self.query["wait"]:
            waiting.wait_while(Job.objects.active().filter(pk=pk).exists, self.query["wait"])
            job = self.get_object()
        return Response(serializers.JobDetailSerializer(job).data)

    @action(detail=True, methods=["post"])
    def stop(self, request: Request, pk: int) -> Response:
        """Workers finish the item in hand and leave. A job that has ended stays as it is."""
        return self.reply(jobs.stop(self.get_object(), Actor.of(request.user)))

    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: int) -> Response:
        """Continue a stopped job, on the plan that it froze."""
        return self.reply(jobs.resume(self.get_object(), Actor.of(request.user)))

    @extend_schema(responses={200: serializers.JobSerializer, 201: serializers.JobSerializer})
    @action(detail=True, methods=["post"], body_class=serializers.RetrySerializer)
    def retry(self, request: Request, pk: int) -> Response:
        """Start a new job on the failed items (201). A standing job retries them in place (200)."""
        again = jobs.retry(self.get_object(), Actor.of(request.user), **self.body)
        return self.reply(again, 200 if again.pk == pk else 201)

    @action(detail=True, methods=["post"], writes=Role.DESIGNER, serializer_class=serializers.DocumentCountSerializer)
    def undo(self, request: Request, pk: int) -> Response:
        """Put back the documents that are as the job left them."""
        return self.reply({"documents": jobs.undo(self.get_object(), Actor.of(request.user))})


class ProjectJobViewSet(ListViewSet):
    """The project's jobs, newest first."""

    writes, filterset_class = Role.OPERATOR, JobFilterSet
    queryset, project_field = JOBS.defer("tallies"), "project"
    serializer_class, body_class = serializers.JobSerializer, serializers.PlaySerializer

    def create(self, request: Request, slug: str) -> Response:
        """Play a pipeline. While another job holds the project's lock, the answer is 409."""
        project, pipeline = self.project, find_pipeline(self.body.pop("pipeline"))
        return self.reply(jobs.start(project, pipeline, Actor.of(request.user), **self.body), 201)
