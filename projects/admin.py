"""Secrets, resources and documents in the admin. Projects are in `pipelines.admin`, which knows their jobs."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat
from django.urls import reverse

from projects import resources
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import YES_OR_NO, by, by_project, link, number
from projects.forms import ResourceForm, SecretForm
from projects.models import Document, Event, Resource, Secret
from projects.roles import Role


@admin.register(Secret)
class SecretAdmin(ConsoleAdmin):
    """Passwords and tokens that options use, each for one host. Their values are never shown."""

    write_role, icon, form = Role.DESIGNER, "password", SecretForm
    list_display = sortable_by = ["name", "project", "host"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["name", "host"], "Name or host"

    def save_model(self, request: HttpRequest, obj: Secret, form: Any, change: bool) -> None:
        obj.pk = resources.save_secret(obj.project, obj.name, obj.host, form.cleaned_data["value"]).pk

    def consequences(self, obj: Secret) -> list[str]:
        return [f"Steps that use ${{secret.{obj.name}}} will no longer start."]


@admin.register(Resource)
class ResourceAdmin(ConsoleAdmin):
    """Files that steps use, such as stylesheets, lookup tables and lists of addresses."""

    write_role, icon, form = Role.DESIGNER, "attach_file", ResourceForm
    list_display = sortable_by = ["name", "project", "updated_at", "file"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["name"], "Name"

    @number
    @admin.display(description="download", ordering="size")
    def file(self, obj: Resource) -> str:
        return link(reverse("resource-download", args=[obj.project.slug, obj.pk]), filesizeformat(obj.size))

    def save_model(self, request: HttpRequest, obj: Resource, form: Any, change: bool) -> None:
        upload = form.cleaned_data["file"]
        saved = resources.save_resource(obj.project, form.cleaned_data["name"] or upload.name, upload.read())
        obj.pk, obj.name = saved.pk, saved.name

    def consequences(self, obj: Resource) -> list[str]:
        return ["Steps that name it will no longer start."]


@admin.register(Document)
class DocumentAdmin(ConsoleAdmin):
    """The documents of every project, hidden ones too."""

    icon, ordering = "description", ["-id"]
    list_display = ["uri", "project", "version", "hidden"]
    readonly_fields = [*list_display, "origin"]
    list_filter = [by_project(), by("hidden", YES_OR_NO)]
    search_fields, search_help_text = ["uri"], "Part of a URI"

    def view_on_site(self, obj: Document) -> str:
        return f"{reverse('document', args=[obj.project.slug])}?{urlencode({'uri': obj.uri})}"


@admin.register(Event)
class EventAdmin(ConsoleAdmin):
    """Who did what to each project. The events of a deleted project stay."""

    title, icon = "Project history", "manage_history"
    list_display = ["name", "kind", "action", "project", "user", "time"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["name", "action", "user"], "Name, action or user"
