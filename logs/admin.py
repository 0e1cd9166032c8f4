"""Jobs, their items and their log lines, read-only. The buttons that change a job are on its own page."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.timezone import localtime

from logs.models import LogEntry
from logs.templatetags.jobs import duration
from pipelines.models import Job, WorkItem
from pipelines.models.job import LOG_LEVELS
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import badge, by, by_project, link, number, preformatted
from projects.db.storable import storable_text
from projects.models import Project


@admin.register(Job)
class JobAdmin(ConsoleAdmin):
    """A job is one run of a pipeline. Press play on a project's panel to start one."""

    icon, section, refresh_seconds = "history", "jobs", 3
    change_list_template = "logs/jobs.html"
    list_display = ["__str__", "project", "status_badge", "started", "took", "done", "failures"]
    readonly_fields = [
        "name",
        "project",
        "status_badge",
        "error",
        "started_by",
        "started",
        "took",
        "total",
        "done",
        "failures",
    ]
    list_filter = [
        by_project(),
        by("status", Job.Status.choices),
        by("kind", [kind for kind in Job.Kind.choices if kind[0] != Job.Kind.PREVIEW]),
    ]
    search_fields, search_help_text = ["name", "started_by", "key"], "Pipeline, or who started it"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.listed().select_related("project")

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        project = Project.objects.filter(slug=storable_text(request.GET.get("project", ""))).first()
        return super().changelist_view(request, {"title": project.name, "project": project} if project else None)

    def view_on_site(self, obj: Job) -> str:
        return reverse("job-report", args=[obj.pk])

    def note(self, obj: Job) -> str:
        return obj.started_by and f"Started by {obj.started_by}"

    @admin.display(description="status")
    def status_badge(self, job: Job) -> str:
        return render_to_string("logs/status.html", {"job": job})

    def started(self, job: Job) -> object:
        return job.created_at

    @number
    @admin.display(description="duration")
    def took(self, job: Job) -> str:
        return duration(job.duration)

    @number
    @admin.display(description="failed")
    def failures(self, job: Job) -> object:
        return job.failed and link(f"{self.view_on_site(job)}?status=failed", job.failed, "bad")


class OfJobAdmin(ConsoleAdmin):
    """Rows of which a job may have millions. They are listed newest first, by the primary key alone."""

    ordering = ["-id"]

    def hidden_jobs(self) -> list[int]:
        """Return the builder's previews, which are their users' own."""
        return list(Job.objects.filter(kind=Job.Kind.PREVIEW).order_by().values_list("pk", flat=True))

    @admin.display(description="job")
    def job_number(self, row: WorkItem | LogEntry) -> str:
        return link(reverse("job-report", args=[row.job_id]), f"Job {row.job_id}", "nowrap")


@admin.register(WorkItem)
class WorkItemAdmin(OfJobAdmin):
    """The items of every job, each with how it ended."""

    title, icon = "items", "list_alt"
    list_display = ["uri", "job_number", "status_badge", "bin", "effect", "finished_at"]
    readonly_fields = [*list_display, "error", "steps", "origin", "result", "log"]
    list_filter = [by("job"), by("status", WorkItem.Status.choices)]
    search_fields, search_help_text = ["uri", "error"], "Part of a URI or an error"

    def get_queryset(self, request: HttpRequest) -> QuerySet[WorkItem]:
        return WorkItem.objects.report().exclude(job__in=self.hidden_jobs())

    def note(self, obj: WorkItem) -> str:
        return obj.error or obj.note

    @admin.display(description="status")
    def status_badge(self, item: WorkItem) -> str:
        return badge(item.get_status_display(), item.status)

    def log(self, item: WorkItem) -> str:
        return link(f"{reverse('job-log', args=[item.job_id])}?{urlencode({'item': item.pk})}", "Its lines in the log")


@admin.register(LogEntry)
class LogEntryAdmin(OfJobAdmin):
    """The log lines of every job."""

    icon = "subject"
    list_display = ["message", "job_number", "severity", "step", "time"]
    readonly_fields = [*list_display, "uri", "trace"]
    list_filter = [
        by("job"),
        by("level", [(level, f"{name.title()} or above") for name, level in LOG_LEVELS.items()], "level__gte"),
    ]
    search_fields, search_help_text = ["message", "uri", "step", "traceback"], "Part of a message, URI or step"

    def get_queryset(self, request: HttpRequest) -> QuerySet[LogEntry]:
        return LogEntry.objects.exclude(job__in=self.hidden_jobs())

    def note(self, obj: LogEntry) -> str:
        return obj.uri

    @admin.display(description="level")
    def severity(self, line: LogEntry) -> str:
        return badge(line.get_level_display(), line.get_level_display())

    @number
    def time(self, line: LogEntry) -> str:
        return f"{localtime(line.timestamp):%-d %b %Y, %H:%M:%S}"

    @admin.display(description="traceback")
    def trace(self, line: LogEntry) -> str:
        return preformatted(line.traceback)
