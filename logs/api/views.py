"""Routes for what a job did: its log, its report, what it left out, what it left in bins and what it exported."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request

from logs import comparison, filters, queries
from logs.api import serializers
from pipelines import bins
from pipelines.api.serializers.jobs import ItemSerializer
from pipelines.exports.files import file_of, files_of
from pipelines.formats.media_types import media_type_of
from pipelines.models import Job
from projects.base.api.views import BaseViewSet, list_action
from projects.base.pages import download
from projects.errors import NotFoundError


class JobResultViewSet(BaseViewSet):
    shows, queryset = Job, Job.objects.listed()

    @list_action(serializers.EntrySerializer, filterset_class=filters.LogFilterSet)
    def log(self, job: Job) -> Any:
        """The job's log, which can be read while it runs."""
        return queries.log_entries(job)

    @list_action(ItemSerializer, filterset_class=filters.ReportFilterSet)
    def report(self, job: Job) -> Any:
        """The job's items, oldest first, each with the steps that it passed."""
        return job.items.report()

    @list_action(serializers.FailureSerializer)
    def failures(self, job: Job) -> Any:
        """The failed items, counted by cause, the commonest first."""
        return [{"cause": cause, "count": count} for cause, count in queries.failures_by_cause(job)]

    @list_action(ItemSerializer, serializers.ChangeQuery)
    def changes(self, job: Job, change: str) -> Any:
        """The items that differ from those of the last whole job of the same pipeline and project."""
        if not (previous := comparison.previous_job(job)):
            raise NotFoundError(f"There is no earlier job to compare job {job.pk} with.")
        return comparison.changed_items(job, previous, change)

    @list_action(serializers.OmissionSerializer, filterset_class=filters.OmissionFilterSet)
    def omissions(self, job: Job) -> Any:
        """The URIs that a selector met and left out, and why."""
        return queries.left_out(job)

    @list_action(serializers.BinSerializer)
    def bins(self, job: Job) -> Any:
        """The bins that the job's splitters' children reached, with counts by level."""
        return bins.bins_of(job)

    @list_action(serializers.ValueSerializer, serializers.ValueQuery, url_path="bins/values")
    def values(self, job: Job, **query: str) -> Any:
        """The values in a bin, the commonest first."""
        return bins.value_counts(job, **query)

    @list_action(serializers.OccurrenceSerializer, serializers.OccurrenceQuery, url_path="bins/occurrences")
    def occurrences(self, job: Job, **query: str) -> Any:
        """Which items the values in a bin came from."""
        return bins.occurrences(job, **query)

    @list_action(serializers.FileSerializer)
    def files(self, job: Job) -> Any:
        """What the job exported, until a later job replaces it. A folder comes as one zip."""
        return files_of(job)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="files/<int:number>")
    def file(self, request: Request, pk: int, number: int) -> StreamingHttpResponse:
        """The file's bytes."""
        file = file_of(self.get_object(), number)
        return download(file.name, media_type_of(file.name), file.pieces())
