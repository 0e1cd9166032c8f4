from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from pipelines.forms.webhooks import WebhookForm
from pipelines.grants import Actor
from pipelines.models import Webhook
from pipelines.webhooks import save_webhook
from projects.base.admin import ConsoleAdmin
from projects.base.changelist import by_project
from projects.roles import Role


@admin.register(Webhook)
class WebhookAdmin(ConsoleAdmin):
    """A project's webhook is a URL that is told, with a signature, when one of its jobs ends."""

    read_role = write_role = Role.DESIGNER  # Many services take the URL itself for the credential.
    icon, form = "webhook", WebhookForm
    list_display = ["project", "url", "sent_at"]
    list_filter = [by_project()]
    search_fields, search_help_text = ["url", "project__name"], "URL or project"

    def note(self, obj: Webhook) -> str:
        return obj.error

    def save_model(self, request: HttpRequest, obj: Webhook, form: Any, change: bool) -> None:
        obj.pk = save_webhook(obj.project, obj.url, form.cleaned_data["key"], Actor.of(request.user)).pk
