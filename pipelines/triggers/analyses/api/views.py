"""Routes for the analysis queue and its listeners."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers import ItemSerializer
from pipelines.models import WorkItem
from pipelines.models.triggers import Listener
from pipelines.triggers import waiting
from pipelines.triggers.analyses import listeners, queue
from pipelines.triggers.base_api import OfProject, ProjectFilter, changed
from projects.base.api.views import BaseAPIView, ProjectField, StrictSerializer
from projects.roles import Role

MAX_WAIT = 120


class NewAnalysisSerializer(StrictSerializer):
    uri = serializers.CharField(trim_whitespace=False)
    task = serializers.CharField(help_text="A per-object task or a task pipeline.")
    version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        allow_null=True,
        help_text="By default the latest when it runs.",
    )


class AnalysisSerializer(ItemSerializer):
    project = serializers.CharField()
    task = serializers.CharField()
    version = serializers.IntegerField(allow_null=True, help_text="The one that was asked for, or has been analysed.")
    metadata = serializers.DictField(allow_null=True, help_text="What the consumer set.")


def described(entry: WorkItem) -> dict[str, Any]:
    asked = {"project": entry.job.project.slug, "task": entry.job.name, "version": entry.origin.get("version")}
    return asked | {"metadata": None} | entry.as_json()


class ProjectAnalyses(BaseAPIView):
    writes = Role.OPERATOR

    @extend_schema(request=NewAnalysisSerializer, responses={202: AnalysisSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add an entry to the queue. If the same one is waiting, that is the answer."""
        given = self.body(NewAnalysisSerializer)
        (entry_id,) = queue.add(self.project(), [given["uri"]], given["task"], given.get("version"))
        return Response(described(queue.entry_with(entry_id)), 202)


class AnalysisFilter(ProjectFilter):
    task = serializers.CharField(required=False)
    status = serializers.ChoiceField(WorkItem.Status.values, required=False)


class Analyses(BaseAPIView):
    @extend_schema(parameters=[AnalysisFilter], responses=AnalysisSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Entries, oldest first."""
        return self.paged(queue.entries(**self.query(AnalysisFilter)), lambda rows: map(described, rows))


class WaitQuery(serializers.Serializer[Any]):
    wait = serializers.FloatField(min_value=0, default=0, help_text=f"Seconds. More than {MAX_WAIT} counts as that.")


class OneAnalysis(BaseAPIView):
    @extend_schema(parameters=[WaitQuery], responses=AnalysisSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The future: the entry, once it has ended or the wait is over. A busy server answers at once."""
        seconds = self.query(WaitQuery)["wait"]
        unfinished = WorkItem.objects.filter(pk=pk, job__kind="analysis", status__in=("waiting", "running"))
        if seconds:
            with waiting.seat() as seated:
                for _ in waiting.pauses(min(seconds, MAX_WAIT) if seated else 0):
                    if not unfinished.exists():
                        break
        return Response(described(queue.entry_with(pk)))


class RetryAnalysis(BaseAPIView):
    writes = Role.OPERATOR

    @extend_schema(request=None, responses={202: AnalysisSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Let a failed entry wait again."""
        queue.retry(queue.entry_with(pk))
        return Response(described(queue.entry_with(pk)), 202)


class QueueSizesSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField()
    by_task = serializers.DictField(child=serializers.IntegerField())
    by_project = serializers.DictField(child=serializers.DictField(), help_text="By slug, and then by task.")


class Queue(BaseAPIView):
    @extend_schema(parameters=[ProjectFilter], responses=QueueSizesSerializer)
    def get(self, request: Request) -> Response:
        """How many entries have yet to end."""
        return Response(queue.queue_sizes(**self.query(ProjectFilter)))


class ListenerSerializer(StrictSerializer, serializers.ModelSerializer[Listener]):
    project = ProjectField()

    class Meta:
        model = Listener
        fields = ["id", "project", "task", "on_created", "on_updated", "on_deleted", "uri"]

    def create(self, given: dict[str, Any]) -> Listener:
        return self.update(Listener(), given)

    def update(self, listener: Listener, given: dict[str, Any]) -> Listener:
        return listeners.save_listener(changed(listener, given))


class ListenerRoute(BaseAPIView):
    writes = Role.DESIGNER
    queryset = Listener.objects.select_related("project").order_by("id")
    serializer_class = ListenerSerializer


class Listeners(OfProject, ListenerRoute, generics.ListCreateAPIView[Any]):
    """Listeners, which add entries to the analysis queue when documents change."""


class OneListener(ListenerRoute, generics.RetrieveUpdateDestroyAPIView[Any]):
    """A listener. Deleting it leaves the entries that it has added."""
