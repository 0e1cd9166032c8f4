from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from pipelines.models.triggers import Listener
from pipelines.triggers.analyses import listeners
from pipelines.triggers.analyses.forms import ListenerForm
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import by_project
from projects.roles import Role


@admin.register(Listener)
class ListenerAdmin(ConsoleAdmin):
    """A listener queues an analysis whenever a document of a project changes."""

    write_role, icon, section, form = Role.DESIGNER, "hearing", "analyses", ListenerForm
    list_display = ["task", "project", "when", "uris"]
    sortable_by = ["task", "project"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["task", "uri"], "Task or URI pattern"

    @admin.display(description="when a document is")
    def when(self, listener: Listener) -> str:
        return ", ".join(listener.events)

    @admin.display(description="URIs")
    def uris(self, listener: Listener) -> str:
        return listener.uri or "All"

    def save_model(self, request: HttpRequest, obj: Listener, form: Any, change: bool) -> None:
        listeners.save_listener(obj)

    def consequences(self, obj: Listener) -> list[str]:
        return ["What it has queued stays in the queue."]
