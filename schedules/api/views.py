"""Routes for schedules."""

from typing import Any

from projects.base.api.views import ModelViewSet
from projects.roles import Role
from schedules.api.filters import ScheduleFilterSet
from schedules.api.serializers import ScheduleDetailSerializer, ScheduleSerializer
from schedules.models import Schedule


class ScheduleViewSet(ModelViewSet):
    """When pipelines are played. A schedule uses the options on its project's panel.

    Disabling or deleting one does not stop a job that it has started.
    """

    shows = Schedule
    writes = Role.OPERATOR
    queryset = Schedule.objects.select_related("project", "pipeline")
    serializer_class, filterset_class = ScheduleDetailSerializer, ScheduleFilterSet

    def get_serializer_class(self) -> Any:
        return ScheduleSerializer if self.action == "list" else self.serializer_class
