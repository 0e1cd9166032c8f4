"""The models whose changes go into a project's history, with the fields that count."""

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
        from projects.accounts.users import projects_open_to

        watch(apps.get_model("api.Member"), "role")
        watch(apps.get_model("api.Token"), "name", lambda token: {token.project_id} - {None})
        watch(apps.get_model("auth.User"), "username email password is_active:activity", projects_open_to)
