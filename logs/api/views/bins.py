"""Routes for what a job's splitters left in bins."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from pipelines import bins
from pipelines.api.views.jobs import JobRoute
from projects.base.api.views import Wanted


class BinSerializer(serializers.Serializer[Any]):
    bin = serializers.CharField()
    count = serializers.IntegerField()
    levels = serializers.DictField(child=serializers.IntegerField())
    keeps_values = serializers.BooleanField()


class Bins(JobRoute):
    @extend_schema(responses=BinSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The bins that the job's splitters' children reached, with counts by level."""
        return self.paged(bins.bins_of(self.job()))


class ValueFilter(serializers.Serializer[Any]):
    bin = serializers.CharField()
    search = Wanted(help_text="A fragment of the value, in any case.")


class ValueSerializer(serializers.Serializer[Any]):
    value = serializers.CharField()
    total = serializers.IntegerField()
    items = serializers.IntegerField()


class Values(JobRoute):
    @extend_schema(parameters=[ValueFilter], responses=ValueSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The values in a bin, the commonest first."""
        return self.paged(bins.counted(self.job(), **self.query(ValueFilter)))


class OccurrenceFilter(serializers.Serializer[Any]):
    bin = serializers.CharField()
    value = Wanted(help_text="Only this one.")


class OccurrenceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    uri = serializers.CharField()
    level = serializers.CharField()
    value = serializers.CharField()
    count = serializers.IntegerField()


class Occurrences(JobRoute):
    @extend_schema(parameters=[OccurrenceFilter], responses=OccurrenceSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Which items the values in a bin came from."""
        return self.paged(bins.occurrences(self.job(), **self.query(OccurrenceFilter)))
