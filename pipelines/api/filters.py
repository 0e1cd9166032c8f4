"""The filters of the list of jobs."""

from django.db.models import QuerySet

from pipelines.models import Job
from projects.base.filters import ChoiceFilter, FilterSet, IdFilter, TextFilter
from projects.models import Project


class JobFilterSet(FilterSet):
    project = TextFilter(method="of_project", help_text="A slug.")
    pipeline = TextFilter("name")
    status = ChoiceFilter(Job.Status.values)
    kind = ChoiceFilter(Job.Kind.values)
    schedule = IdFilter("schedule_id")

    def of_project(self, jobs: QuerySet[Job], _: str, value: str) -> QuerySet[Job]:
        return jobs.filter(project=Project.objects.filter(slug=value).first() or Project.named(value))
