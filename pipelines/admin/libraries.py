"""Task libraries in the admin, with their editor."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pipelines.builder.usage import pipelines_by_task
from pipelines.catalogue import LibraryError, save_library
from pipelines.forms.libraries import LibraryForm
from pipelines.models import TaskLibrary
from pipelines.reference import KINDS
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import preformatted
from projects.errors import CpfError
from projects.roles import Role

EDITING_IS_OFF = "Editing task libraries is off. Start CPF with CPF_SCRIPTED_TASKS=1 to turn it on."


@admin.register(TaskLibrary)
class TaskLibraryAdmin(ConsoleAdmin):
    """Python source that is kept in the database, so that every worker has its tasks.

    With editing off, a library can still be read and deleted, which runs no code.
    """

    read_role = write_role = Role.SUPERUSER
    icon, section, form, in_dialog = "code", "tasks", LibraryForm, False
    adds_atomically = False  # Saving runs the source, and no job should wait for that.
    change_form_template = "pipelines/library.html"
    list_display = sortable_by = ["name", "author", "updated_at"]
    readonly_fields = [*list_display, "source"]
    search_fields, search_help_text = ["name", "version__source"], "Name or source"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return settings.CPF_SCRIPTED_TASKS and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return settings.CPF_SCRIPTED_TASKS and super().has_change_permission(request, obj)

    def note(self, obj: TaskLibrary) -> str:
        return ", ".join(_names(obj))

    def source(self, library: TaskLibrary) -> str:
        return preformatted(library.version.source)

    def changeform_view(
        self, request: HttpRequest, object_id: Any = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not settings.CPF_SCRIPTED_TASKS and (request.method == "POST" or object_id is None):
            raise PermissionDenied(EDITING_IS_OFF)
        return super().changeform_view(request, object_id, form_url, {"kinds": KINDS})

    def save_model(self, request: HttpRequest, obj: TaskLibrary, form: Any, change: bool) -> None:
        try:
            saved = save_library(obj.name, form.cleaned_data["source"], request.user.get_username())
        except LibraryError as error:
            form.line, kept = error.line, " The version saved before stays in use." if change else ""
            raise CpfError(f"The library was not saved.{kept}\n{error}") from None
        messages.success(request, f"Saved {', '.join(saved.tasks)}. New jobs use this version.")
        for need in _needs(set(_names(obj)) - set(saved.tasks)):
            messages.warning(request, f"{need} The library no longer has it.")
        obj.pk = saved.pk

    def response_change(self, request: HttpRequest, obj: TaskLibrary) -> HttpResponse:
        return redirect(self.url("change", obj.pk))

    def consequences(self, obj: TaskLibrary) -> list[str]:
        return [f"Its tasks go with it: {', '.join(_names(obj))}.", *_needs(set(_names(obj)))]


def _needs(tasks: set[str]) -> list[str]:
    users = pipelines_by_task() if tasks else {}
    return [f"{task} is used by {', '.join(map(str, users[task]))}." for task in sorted(tasks & users.keys())]


def _names(library: TaskLibrary) -> list[str]:
    return [str(name) for name in library.tasks]  # Version 0.1.0 saved names that were not text.
