"""Routes for what a job did: its log, its report and what it left out."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cpfsite.api.jobs import JobRoute
from logs.models import LogEntry
from pipelines.api_shapes import ItemSerializer
from pipelines.models import WorkItem
from pipelines.models.job import LOG_LEVELS
from projects import bulk
from projects.patterns import compile_pattern


class LogFilter(serializers.Serializer[Any]):
    level = serializers.ChoiceField(list(LOG_LEVELS), default="debug", help_text="At or above.")
    ordering = serializers.ChoiceField(["timestamp", "-timestamp"], default="timestamp")


class EntrySerializer(serializers.ModelSerializer[LogEntry]):
    level = serializers.ChoiceField(list(LOG_LEVELS), source="get_level_display")
    item = serializers.IntegerField(source="item_id", allow_null=True)

    class Meta:
        model = LogEntry
        fields = ["id", "timestamp", "level", "message", "step", "item", "uri", "traceback"]


class Log(JobRoute):
    @extend_schema(parameters=[LogFilter], responses=EntrySerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The job's log, which can be read while it runs."""
        wanted = self.query(LogFilter)
        order = wanted["ordering"]
        entries = (
            self.job()
            .log.filter(level__gte=LOG_LEVELS[wanted["level"]])
            .order_by(order, order.replace("timestamp", "id"))
        )
        return self.paged(entries, lambda rows: EntrySerializer(rows, many=True).data)


class ReportFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(WorkItem.Status.values, required=False)
    uri = serializers.CharField(required=False, trim_whitespace=False, help_text="A regular expression, searched for.")


class Report(JobRoute):
    @extend_schema(parameters=[ReportFilter], responses=ItemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The job's items, oldest first, each with the steps that it passed."""
        wanted = self.query(ReportFilter)
        pattern = wanted.pop("uri", "")
        items = self.job().items.report().filter(**wanted)
        if pattern:
            search = compile_pattern(pattern).search
            items = items.filter(pk__in=[pk for pk, uri in bulk.pages(items, "pk", "uri") if search(uri)])
        return self.paged(items, lambda rows: map(WorkItem.as_json, rows))


class OmissionSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField()
    reason = serializers.CharField()
    referrer = serializers.CharField()


class OmissionFilter(serializers.Serializer[Any]):
    reason = serializers.CharField(required=False, help_text="Exact.")


class Omissions(JobRoute):
    @extend_schema(parameters=[OmissionFilter], responses=OmissionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The URIs that a selector met and left out, and why."""
        omissions = self.job().omissions.standing().filter(**self.query(OmissionFilter)).order_by("id")
        return self.paged(omissions, lambda rows: OmissionSerializer(rows, many=True).data)
