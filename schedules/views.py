"""A schedule's page, and its switch."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.models import Attachment
from projects.base.admin import links_for, record
from projects.base.pages import back, page, render
from projects.roles import Role
from schedules.models import Schedule
from schedules.warnings import warnings_for

RECENT_JOBS = 20


def _schedule(pk: int) -> Schedule:
    return get_object_or_404(Schedule.objects.select_related("project", "pipeline"), pk=pk)


@page(shows=Schedule)
def schedule(request: HttpRequest, pk: int) -> HttpResponse:
    found = _schedule(pk)
    context = {
        "title": found.name,
        "schedule": found,
        "links": links_for(request, found),
        "warnings": warnings_for(found),
        "attachment": Attachment.objects.filter(project=found.project, pipeline=found.pipeline).first(),
        "jobs": found.jobs[:RECENT_JOBS],
    }
    return render(request, "schedules/schedule.html", context)


@page(None, Role.OPERATOR, shows=Schedule)
def switch(request: HttpRequest, pk: int, enabled: bool) -> HttpResponse:
    found = _schedule(pk)
    found.enabled = enabled
    found.save(update_fields=["enabled", "due_at", "handled_at"])
    record(request, found, "Enabled it." if enabled else "Disabled it.")
    return back(request)
