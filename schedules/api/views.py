"""Routes for schedules."""

from copy import copy
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers

from pipelines.models import Pipeline
from projects.base.api.views import BaseAPIView, NameField, ProjectField, StrictSerializer
from projects.errors import NotFoundError
from projects.roles import Role
from schedules.models import Schedule, valid_moment
from schedules.timing import on_clocks_of
from schedules.warnings import warnings_for


class MomentField(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        """A time with no offset is left so, to be read in the schedule's zone."""
        valid_moment(value)
        return super().enforce_timezone(value) if value.tzinfo else value


class ScheduleSerializer(StrictSerializer, serializers.ModelSerializer[Schedule]):
    project = ProjectField()
    pipeline = NameField(queryset=Pipeline.objects.all())
    starts_at = MomentField(required=False, help_text="By default, now. With no offset, it is in `timezone`.")
    ends_at = MomentField(required=False, allow_null=True, help_text="No job starts from then on.")
    next_times = serializers.ListField(child=serializers.DateTimeField(), read_only=True)

    class Meta:
        model = Schedule
        fields = [
            "id", "name", "project", "pipeline", "starts_at", "ends_at", "interval_seconds", "timezone", "enabled",
            "notify", "next_times", "started", "skipped", "failure",
        ]  # fmt: skip

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        schedule = copy(self.instance) or Schedule()
        zone = ZoneInfo(attrs.get("timezone", schedule.timezone))
        for name, value in attrs.items():
            try:
                attrs[name] = on_clocks_of(zone, value) if isinstance(value, datetime) else value
            except ValueError as error:
                raise serializers.ValidationError({name: str(error)}) from None
            setattr(schedule, name, attrs[name])
        schedule.clean()
        return attrs


class ScheduleDetailSerializer(ScheduleSerializer):
    warnings = serializers.SerializerMethodField()

    class Meta(ScheduleSerializer.Meta):
        fields = [*ScheduleSerializer.Meta.fields, "warnings"]

    def get_warnings(self, schedule: Schedule) -> list[str]:
        return warnings_for(schedule)


class ScheduleFilter(serializers.Serializer[Any]):
    project = ProjectField(required=False)
    pipeline = NameField(queryset=Pipeline.objects.all(), required=False)


class ScheduleRoute(BaseAPIView):
    writes = Role.OPERATOR
    serializer_class = ScheduleDetailSerializer
    queryset = Schedule.objects.select_related("project", "pipeline")


@extend_schema_view(get=extend_schema(parameters=[ScheduleFilter]))
class Schedules(ScheduleRoute, generics.ListCreateAPIView[Schedule]):
    """When pipelines are played. A schedule uses the options on its project's panel."""

    def get_serializer_class(self) -> type[ScheduleSerializer]:
        return ScheduleDetailSerializer if self.request.method == "POST" else ScheduleSerializer

    def filter_queryset(self, queryset: QuerySet[Schedule]) -> QuerySet[Schedule]:  # type: ignore[override]
        return queryset.filter(**self.query(ScheduleFilter))


class OneSchedule(ScheduleRoute, generics.RetrieveUpdateDestroyAPIView[Schedule]):
    """A schedule. Disabling or deleting it does not stop a job that it has started."""

    def get_object(self) -> Schedule:
        found: Schedule | None = self.get_queryset().filter(pk=self.kwargs["pk"]).first()
        if not found:
            raise NotFoundError(f"There is no schedule {self.kwargs['pk']}.")
        return found
