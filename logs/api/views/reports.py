"""Routes for what a job did: its log, its report and what it left out."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from logs import comparison, queries
from logs.models import LogEntry
from pipelines.api.serializers import ItemSerializer
from pipelines.api.views.jobs import JobRoute
from pipelines.models import WorkItem
from pipelines.models.job import LOG_LEVELS
from projects.base.api.views import MAX_ID, Wanted
from projects.errors import NotFoundError


class LogFilter(serializers.Serializer[Any]):
    level = serializers.ChoiceField(list(LOG_LEVELS), required=False, help_text="At or above.")
    ordering = serializers.ChoiceField(["timestamp", "-timestamp"], default="timestamp")
    search = Wanted(help_text="A fragment of the message, URI, step or traceback, in any case.")
    item = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)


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
        newest_first = wanted.pop("ordering") == "-timestamp"
        entries = queries.log_entries(self.job(), newest_first=newest_first, **wanted)
        return self.paged(entries, lambda rows: EntrySerializer(rows, many=True).data)


class ReportFilter(serializers.Serializer[Any]):
    status = serializers.ChoiceField(WorkItem.Status.values, required=False)
    uri = Wanted(source="pattern", help_text="A regular expression, searched for.")
    search = Wanted(help_text="A fragment of the URI, in any case.")
    bin = Wanted()
    cause = Wanted(help_text="One of those in `failures/`.")
    step = Wanted(help_text="Items that passed this step.")
    outcome = Wanted(help_text="With `step`: those that left it so.")


class Report(JobRoute):
    @extend_schema(parameters=[ReportFilter], responses=ItemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The job's items, oldest first, each with the steps that it passed."""
        items = queries.report_items(self.job(), **self.query(ReportFilter))
        return self.paged(items, lambda rows: map(WorkItem.as_json, rows))


class FailureSerializer(serializers.Serializer[Any]):
    cause = serializers.CharField()
    count = serializers.IntegerField()


class Failures(JobRoute):
    @extend_schema(responses=FailureSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The failed items, counted by cause, the commonest first."""
        return self.paged([{"cause": cause, "count": count} for cause, count in queries.failures_by_cause(self.job())])


class ChangeFilter(serializers.Serializer[Any]):
    change = serializers.ChoiceField(list(comparison.CHANGES.items()))


class Changes(JobRoute):
    @extend_schema(parameters=[ChangeFilter], responses=ItemSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The items that differ from those of the last whole job of the same pipeline and project."""
        job, wanted = self.job(), self.query(ChangeFilter)
        if not (previous := comparison.previous_job(job)):
            raise NotFoundError(f"There is no earlier job to compare job {pk} with.")
        return self.paged(comparison.changed_items(job, previous, **wanted), lambda rows: map(WorkItem.as_json, rows))


class OmissionSerializer(serializers.Serializer[Any]):
    uri = serializers.CharField()
    reason = serializers.CharField()
    referrer = serializers.CharField()


class OmissionFilter(serializers.Serializer[Any]):
    reason = Wanted(help_text="Exact.")
    search = Wanted(help_text="A fragment of the URI, in any case.")


class Omissions(JobRoute):
    @extend_schema(parameters=[OmissionFilter], responses=OmissionSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The URIs that a selector met and left out, and why."""
        omissions = queries.left_out(self.job(), **self.query(OmissionFilter))
        return self.paged(omissions, lambda rows: OmissionSerializer(rows, many=True).data)
