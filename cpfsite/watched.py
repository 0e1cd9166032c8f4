"""The models whose changes go into a project's history, with the fields that count."""

from collections.abc import Iterable
from typing import Any

from django.apps import apps

from pipelines.sharing import projects_by_pipeline
from projects.events import watch

FIELDS = {
    "projects.Project": "name description properties",
    "projects.Secret": "host sealed:value",
    "projects.Resource": "digest:content",
    "pipelines.Attachment": "options log_level allow_removal",
    "pipelines.Domain": "name description scope uri depth",
    "pipelines.Listener": "task uri on_created on_updated on_deleted",
    "pipelines.Flow": "entity name pipeline source target",
    "pipelines.Webhook": "url sealed:key",
    "schedules.Schedule": "name project pipeline starts_at:start ends_at:end interval_seconds:interval timezone enabled"
    " notify",
    "websites.Site": "kept_blocks",
    "websites.PageTemplate": "name own_rules:rules uri_pattern marker",
}


def watch_models() -> None:
    for label, fields in FIELDS.items():
        watch(apps.get_model(label), fields)
    watch(apps.get_model("pipelines.Pipeline"), "name", lambda pipeline: projects_by_pipeline()[pipeline.name])
    if apps.is_installed("projects.accounts"):
        watch(apps.get_model("api.Member"), "role")
        watch(apps.get_model("auth.User"), "username email password is_active:activity is_superuser:role", _projects_of)


def _projects_of(user: Any) -> Iterable[int]:
    return list(user.memberships.model._base_manager.filter(user=user).values_list("project", flat=True))
