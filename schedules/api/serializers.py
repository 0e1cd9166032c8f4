"""Schedules as JSON."""

from copy import copy
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from rest_framework import serializers

from pipelines.models import Pipeline
from projects.base.api.serializers import NameField, ProjectField, StrictSerializer
from schedules.models import Schedule, valid_moment
from schedules.timing import on_clocks_of
from schedules.warnings import warnings_for


class MomentField(serializers.DateTimeField):
    def enforce_timezone(self, value: datetime) -> datetime:
        """Leave a time with no offset as it is, to be read in the schedule's zone."""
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
