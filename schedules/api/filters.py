"""The filters of the list of schedules."""

from pipelines.models import Pipeline
from projects.base.filters import NameFilter, ProjectFilterSet


class ScheduleFilterSet(ProjectFilterSet):
    pipeline = NameFilter(Pipeline.objects.all())
