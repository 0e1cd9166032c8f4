"""The filter of the list of flows."""

from django.db.models import Q, QuerySet

from pipelines.models.triggers import Flow
from projects.base.filters import FilterSet, NameFilter
from projects.models import Project


class FlowFilterSet(FilterSet):
    project = NameFilter(Project.objects.all(), "slug", method="from_or_to")

    def from_or_to(self, flows: QuerySet[Flow], _: str, project: Project) -> QuerySet[Flow]:
        return flows.filter(Q(source=project) | Q(target=project))
