from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from pipelines.models.triggers import Flow
from pipelines.triggers.flows import running
from pipelines.triggers.flows.forms import FlowForm
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import badge, by_project, link
from projects.roles import Role


@admin.register(Flow)
class FlowAdmin(ConsoleAdmin):
    """A harmonize flow reads records from one project, maps their fields, and stores them in another."""

    write_role, icon, section, form, refresh_seconds = Role.DESIGNER, "sync_alt", "flows", FlowForm, 5
    change_list_template = "pipelines/triggers/flows/flows.html"
    list_display = ["__str__", "pipeline", "source", "target", "latest_job"]
    list_filter = [by_project("source", "source"), by_project("target", "target")]
    search_fields, search_help_text = ["entity", "name", "pipeline__name"], "Entity, name or pipeline"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Flow]:
        return running.with_latest_job(Flow.objects.select_related("pipeline", "source", "target"))

    def view_on_site(self, obj: Flow) -> str:
        return reverse("flow", args=[obj.pk])

    def latest_job(self, flow: Any) -> str:
        if not flow.job_id:
            return "Never run"
        counts = f"{flow.job_done:,} done" + (f", {flow.job_failed:,} failed" if flow.job_failed else "")
        report = link(reverse("job-report", args=[flow.job_id]), counts, "bad" if flow.job_failed else "")
        return format_html("{} {}", badge(flow.job_status.title(), flow.job_status), report)

    def save_model(self, request: HttpRequest, obj: Flow, form: Any, change: bool) -> None:
        running.save_flow(obj)

    def consequences(self, obj: Flow) -> list[str]:
        return ["Its jobs and what it has stored stay."]
