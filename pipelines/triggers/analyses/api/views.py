"""Routes for the analysis queue and its listeners."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines.api.serializers.jobs import WaitQuery
from pipelines.models import WorkItem
from pipelines.models.triggers import Listener
from pipelines.triggers import waiting
from pipelines.triggers.analyses import queue
from pipelines.triggers.analyses.api import serializers
from projects.base.api.views import BaseViewSet, ListViewSet, ModelViewSet
from projects.base.filters import ProjectFilterSet
from projects.roles import Role


class ProjectAnalysisViewSet(BaseViewSet):
    """Add an entry to the queue. If the same one is waiting, that is the answer."""

    writes = Role.OPERATOR
    serializer_class, body_class = serializers.AnalysisSerializer, serializers.NewAnalysisSerializer

    @extend_schema(responses={202: serializers.AnalysisSerializer})
    def create(self, request: Request, slug: str) -> Response:
        (entry_id,) = queue.add(self.project, [self.body["uri"]], self.body["task"], self.body.get("version"))
        return self.reply(queue.entry_with(entry_id), 202)


class AnalysisViewSet(ListViewSet):
    """The queue's entries, oldest first."""

    shows = WorkItem
    writes, serializer_class = Role.OPERATOR, serializers.AnalysisSerializer
    query_classes = {"list": serializers.AnalysisQuery, "retrieve": WaitQuery}

    def get_queryset(self) -> QuerySet[WorkItem]:
        return queue.entries(**self.query)

    def get_object(self) -> WorkItem:
        return queue.entry_with(self.kwargs["pk"])

    def retrieve(self, request: Request, pk: int) -> Response:
        """The future: the entry, once it has ended or the wait is over. A busy server answers at once."""
        if seconds := self.query["wait"]:
            unfinished = WorkItem.objects.filter(pk=pk, job__kind="analysis", status__in=("waiting", "running"))
            waiting.wait_while(unfinished.exists, seconds)
        return self.reply(self.get_object())

    @extend_schema(responses={202: serializers.AnalysisSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int) -> Response:
        """Let a failed entry wait again."""
        queue.retry(self.get_object())
        return self.reply(self.get_object(), 202)


class QueueViewSet(BaseViewSet):
    """How many entries have yet to end."""

    shows = WorkItem
    serializer_class, query_classes = serializers.QueueSizesSerializer, {"retrieve": serializers.ProjectQuery}

    def retrieve(self, request: Request) -> Response:
        return self.reply(queue.queue_sizes(**self.query))


class ListenerViewSet(ModelViewSet):
    """Listeners, which add entries to the analysis queue when documents change. Deleting one leaves its entries."""

    shows = Listener
    writes = Role.DESIGNER
    queryset = Listener.objects.select_related("project").order_by("id")
    serializer_class, filterset_class = serializers.ListenerSerializer, ProjectFilterSet
