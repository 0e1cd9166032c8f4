"""Routes that start, list and steer jobs."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers import JobSerializer
from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job, Pipeline
from pipelines.models.job import LOG_LEVELS
from projects.base.api.views import MAX_ID, BaseAPIView, NameField, StrictSerializer
from projects.errors import NotFoundError
from projects.models import Project
from projects.roles import Role

_SCALAR = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]


@extend_schema_field(
    {"type": "object", "additionalProperties": {"anyOf": [*_SCALAR, {"type": "array", "items": {"anyOf": _SCALAR}}]}}
)
class OptionsField(serializers.DictField):
    """Values by `STEP.OPTION`."""

    def to_internal_value(self, data: Any) -> Any:
        options = super().to_internal_value(data)
        for key, value in options.items():
            if any(isinstance(each, dict | list) for each in (value if isinstance(value, list) else [value])):
                raise serializers.ValidationError({key: "Give text, a number, true or false, or a list of those."})
        return options


class PlaySerializer(StrictSerializer):
    pipeline = NameField(queryset=Pipeline.objects.all())
    options = OptionsField(required=False, help_text="By `STEP.OPTION`, over those on the project's panel.")
    log_level = serializers.ChoiceField(list(LOG_LEVELS), required=False, help_text="By default the panel's, or info.")
    dry_run = serializers.BooleanField(required=False)
    limit = serializers.IntegerField(min_value=1, max_value=2**31 - 1, required=False, help_text="Try this many items.")


class JobFilter(serializers.Serializer[Any]):
    project = serializers.CharField(required=False, help_text="A slug.")
    pipeline = serializers.CharField(required=False, source="name")
    status = serializers.ChoiceField(Job.Status.values, required=False)
    kind = serializers.ChoiceField(Job.Kind.values, required=False)
    schedule = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID, source="schedule_id")


class JobDetailSerializer(JobSerializer):
    waiting_because = serializers.CharField(allow_null=True, help_text="Why no worker is on an active job.")
    schedule = serializers.IntegerField(allow_null=True)
    steps = serializers.DictField(help_text="`[count, ms]` by step and outcome.")
    bins = serializers.DictField(child=serializers.IntegerField(), help_text="Items by bin.")


class JobList(BaseAPIView):
    def listing(self, project: Project | None = None) -> Response:
        wanted = self.query(JobFilter)
        if name := wanted.pop("project", None):
            wanted["project"] = Project.objects.filter(slug=name).first() or Project.named(name)
        found = (project.jobs if project else Job.objects).listed().filter(**wanted)
        return self.paged(found.select_related("project").defer("tallies"), lambda rows: map(Job.as_json, rows))


class Jobs(JobList):
    @extend_schema(parameters=[JobFilter], responses=JobSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Jobs, newest first."""
        return self.listing()


class ProjectJobs(JobList):
    writes = Role.OPERATOR

    @extend_schema(parameters=[JobFilter], responses=JobSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's jobs, newest first."""
        return self.listing(self.project())

    @extend_schema(request=PlaySerializer, responses={201: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Play a pipeline. While another job holds the project's lock, the answer is 409."""
        job = jobs.start(self.project(), actor=Actor.of(request.user), **self.body(PlaySerializer))
        return Response(job.as_json(), 201)


class JobRoute(BaseAPIView):
    def job(self) -> Job:
        if not (found := Job.objects.listed().select_related("project").filter(pk=self.kwargs["pk"]).first()):
            raise NotFoundError(f"There is no job {self.kwargs['pk']}.")
        return found


class OneJob(JobRoute):
    @extend_schema(responses=JobDetailSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A job, with its counts by step and by bin."""
        job = self.job()
        tallies = {name: job.tallies.get(name, {}) for name in ("steps", "bins")}
        more = {"waiting_because": jobs.why_waiting(job) or None, "schedule": job.schedule_id}
        return Response(job.as_json() | more | tallies)


class Stop(JobRoute):
    writes = Role.OPERATOR

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Workers finish the item in hand and leave. A job that has ended stays as it is."""
        return Response(jobs.stop(self.job(), Actor.of(request.user)).as_json())


class Resume(JobRoute):
    writes = Role.OPERATOR

    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Continue a stopped job, on the plan that it froze."""
        return Response(jobs.resume(self.job(), Actor.of(request.user)).as_json())


class RetrySerializer(StrictSerializer):
    cause = serializers.CharField(required=False, trim_whitespace=False, help_text="One of those in `failures/`.")


class Retry(JobRoute):
    writes = Role.OPERATOR

    @extend_schema(request=RetrySerializer, responses={200: JobSerializer, 201: JobSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Start a new job on the failed items (201). A standing job retries them in place (200)."""
        again = jobs.retry(self.job(), Actor.of(request.user), **self.body(RetrySerializer))
        return Response(again.as_json(), 200 if again.pk == pk else 201)


class UndoneSerializer(serializers.Serializer[Any]):
    documents = serializers.IntegerField(help_text="How many were put back.")


class Undo(JobRoute):
    writes = Role.DESIGNER

    @extend_schema(request=None, responses=UndoneSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Put back the documents that the job was the last to change."""
        return Response({"documents": jobs.undo(self.job(), Actor.of(request.user))})
