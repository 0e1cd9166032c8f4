"""Projects in the admin. They are here, and not in `projects`, since their jobs lock them and go with them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from pipelines import retention
from pipelines.engine import jobs
from pipelines.views.panels import counted_projects
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import link, number
from projects.forms import ProjectForm
from projects.models import Project
from projects.roles import Role, role_of


@admin.register(Project)
class ProjectAdmin(ConsoleAdmin):
    """A project holds a body of content. Create one and attach a pipeline to it. Then press play."""

    write_role, delete_by_name = Role.DESIGNER, True
    icon, section, form = "folder", "projects", ProjectForm
    change_list_template = "pipelines/projects.html"
    list_display = ["name", "lock", "document_count", "created_at"]
    sortable_by = ["name", "document_count", "created_at"]
    search_fields, search_help_text = ["name", "description"], "Name or description"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return counted_projects()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return role_of(request.user) >= Role.DESIGNER

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request)

    def view_on_site(self, obj: Project) -> str:
        return reverse("project", args=[obj.slug])

    def links(self, request: HttpRequest, obj: Project) -> dict[str, str]:
        return super().links(request, obj) | {"history": reverse("project-history", args=[obj.slug])}

    def note(self, obj: Project) -> str:
        return obj.description

    def lock(self, project: Any) -> str:
        job = project.locked_by
        return link(reverse("job-report", args=[job]), f"Job {job}", "badge warning nowrap") if job else ""

    @number
    @admin.display(description="documents", ordering="document_count")
    def document_count(self, project: Any) -> str:
        return link(reverse("documents", args=[project.slug]), project.document_count)

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        obj.save(update_fields=list(form.fields) if change else None)  # A job may be setting its properties.

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        retention.delete_project(obj)

    def losses(self, obj: Project) -> dict[str, int]:
        return retention.what_goes_with(obj)

    def consequences(self, obj: Project) -> list[str]:
        job = jobs.lock_holder(obj)
        return [f"It cannot be deleted while job {job.pk} is running. Stop that first."] if job else []
