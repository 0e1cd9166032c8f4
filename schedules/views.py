"""The console's pages for schedules."""

from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.models import Attachment, Job, Pipeline
from projects.base.pages import back, page, paged, render
from projects.models import Project
from projects.roles import Role
from schedules.forms import ScheduleForm
from schedules.models import Schedule
from schedules.warnings import warnings_for

RECENT_JOBS = 20


def _schedule(pk: int) -> Schedule:
    return get_object_or_404(Schedule.objects.select_related("project", "pipeline"), pk=pk)


@page()
def schedules(request: HttpRequest) -> HttpResponse:
    last = Job.objects.filter(schedule_id=OuterRef("pk"))[:1]
    rows = Schedule.objects.select_related("project", "pipeline").annotate(
        last_job=Subquery(last.values("pk")), last_status=Subquery(last.values("status"))
    )
    listed, playable = paged(request, rows), Pipeline.objects.filter(kind=Pipeline.Kind.TASK)
    can_start = bool(listed) or (Project.objects.exists() and playable.exists())
    return render(request, "schedules/list.html", {"title": "Schedules", "page": listed, "can_start": can_start})


@page()
def schedule(request: HttpRequest, pk: int) -> HttpResponse:
    found = _schedule(pk)
    context = {
        "title": found.name,
        "schedule": found,
        "warnings": warnings_for(found),
        "attachment": Attachment.objects.filter(project=found.project, pipeline=found.pipeline).first(),
        "jobs": found.jobs.defer("plan", "tallies")[:RECENT_JOBS],
    }
    return render(request, "schedules/schedule.html", context)


@page(Role.OPERATOR, Role.OPERATOR)
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """A link may choose a new schedule's project and pipeline, by their ids."""
    existing = None if pk is None else _schedule(pk)
    chosen = {} if existing else {name: request.GET.get(name) for name in ("project", "pipeline")}
    title = f"Edit {existing}" if existing else "New schedule"
    form = ScheduleForm(request.POST if request.method == "POST" else None, instance=existing, initial=chosen)
    if form.is_valid():
        return redirect("schedule", form.save().pk)
    return render(request, "schedules/edit.html", {"title": title, "form": form})


@page(None, Role.OPERATOR)
def switch(request: HttpRequest, pk: int, enabled: bool) -> HttpResponse:
    found = _schedule(pk)
    found.enabled = enabled
    found.save(update_fields=["enabled", "due_at"])
    return back(request)


@page(None, Role.OPERATOR)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    found = _schedule(pk)
    found.delete()
    messages.success(request, f"The schedule {found} is deleted. Its jobs are kept.")
    return redirect("schedules")
