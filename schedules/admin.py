from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse

from pipelines.models import Job
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import YES_OR_NO, by, by_project, link
from projects.roles import Role
from schedules.forms import ScheduleForm
from schedules.models import Schedule


@admin.register(Schedule)
class ScheduleAdmin(ConsoleAdmin):
    """A schedule plays a pipeline on a project, once or at an interval."""

    write_role, icon, section, form, refresh_seconds = Role.OPERATOR, "schedule", "schedules", ScheduleForm, 5
    change_list_template = "schedules/list.html"
    change_form_template = "schedules/edit.html"
    list_display = ["name", "status", "repeats", "next", "last_job"]
    sortable_by = ["name", "next"]
    list_filter = [by_project(), by("enabled", YES_OR_NO)]
    search_fields, search_help_text = ["name", "pipeline__name"], "Name or pipeline"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Schedule]:
        last = Job.objects.filter(schedule_id=OuterRef("pk"))[:1]
        facts = {"job_id": Subquery(last.values("pk")), "job_status": Subquery(last.values("status"))}
        return Schedule.objects.select_related("project", "pipeline").annotate(**facts)

    def view_on_site(self, obj: Schedule) -> str:
        return reverse("schedule", args=[obj.pk])

    def note(self, obj: Schedule) -> str:
        return f"{obj.pipeline} on {obj.project}"

    def status(self, schedule: Schedule) -> str:
        return render_to_string("schedules/standing.html", {"schedule": schedule})

    def repeats(self, schedule: Schedule) -> str:
        return schedule.rhythm

    @admin.display(ordering="due_at")
    def next(self, schedule: Schedule) -> str:
        return f"{schedule.due_at.astimezone(schedule.zone):%Y-%m-%d %H:%M:%S %Z}" if schedule.due_at else ""

    def last_job(self, schedule: Any) -> str:
        job, status = schedule.job_id, schedule.job_status
        return link(reverse("job-report", args=[job]), status.title(), f"badge {status}") if job else ""

    def consequences(self, obj: Schedule) -> list[str]:
        return ["Its jobs are kept."]
