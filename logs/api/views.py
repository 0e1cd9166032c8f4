"""Routes for what a job did: its log, its report, what it left out and what it left in bins."""

from functools import cached_property
from typing import Any

from logs import comparison, filters, queries
from logs.api import serializers
from logs.models import LogEntry
from pipelines import bins
from pipelines.api.serializers.jobs import ItemSerializer
from pipelines.models import Job, Omission, WorkItem
from projects.base.api.views import ListViewSet
from projects.errors import NotFoundError


class JobPartViewSet(ListViewSet):
    """A list that belongs to the job whose id is in the path."""

    shows = Job

    @cached_property
    def job(self) -> Job:
        return self.find(Job.objects.listed())


class LogViewSet(JobPartViewSet):
    """The job's log, which can be read while it runs."""

    queryset = LogEntry.objects.none()
    serializer_class, filterset_class = serializers.EntrySerializer, filters.LogFilterSet

    def get_queryset(self) -> Any:
        return queries.log_entries(self.job)


class ReportViewSet(JobPartViewSet):
    """The job's items, oldest first, each with the steps that it passed."""

    queryset, serializer_class, filterset_class = WorkItem.objects.none(), ItemSerializer, filters.ReportFilterSet

    def get_queryset(self) -> Any:
        return self.job.items.report()


class FailureViewSet(JobPartViewSet):
    """The failed items, counted by cause, the commonest first."""

    serializer_class = serializers.FailureSerializer

    def get_queryset(self) -> Any:
        return [{"cause": cause, "count": count} for cause, count in queries.failures_by_cause(self.job)]


class ChangeViewSet(JobPartViewSet):
    """The items that differ from those of the last whole job of the same pipeline and project."""

    serializer_class, query_classes = ItemSerializer, {"list": serializers.ChangeQuery}

    def get_queryset(self) -> Any:
        job, change = self.job, self.query["change"]
        if not (previous := comparison.previous_job(job)):
            raise NotFoundError(f"There is no earlier job to compare job {job.pk} with.")
        return comparison.changed_items(job, previous, change)


class OmissionViewSet(JobPartViewSet):
    """The URIs that a selector met and left out, and why."""

    queryset = Omission.objects.none()
    serializer_class, filterset_class = serializers.OmissionSerializer, filters.OmissionFilterSet

    def get_queryset(self) -> Any:
        return queries.left_out(self.job)


class BinViewSet(JobPartViewSet):
    """The bins that the job's splitters' children reached, with counts by level."""

    serializer_class = serializers.BinSerializer

    def get_queryset(self) -> Any:
        return bins.bins_of(self.job)


class ValueViewSet(JobPartViewSet):
    """The values in a bin, the commonest first."""

    serializer_class, query_classes = serializers.ValueSerializer, {"list": serializers.ValueQuery}

    def get_queryset(self) -> Any:
        return bins.counted(self.job, **self.query)


class OccurrenceViewSet(JobPartViewSet):
    """Which items the values in a bin came from."""

    serializer_class, query_classes = serializers.OccurrenceSerializer, {"list": serializers.OccurrenceQuery}

    def get_queryset(self) -> Any:
        return bins.occurrences(self.job, **self.query)
