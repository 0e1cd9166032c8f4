from typing import Any

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate

from projects.roles import GROUPS


class SiteConfig(AppConfig):
    name = "cpfsite"

    def ready(self) -> None:
        from cpfsite.watched import watch_models

        watch_models()
        if apps.is_installed("django.contrib.auth"):  # Workers run without it.
            post_migrate.connect(create_groups, sender=apps.get_app_config("auth"))


def create_groups(sender: AppConfig, **_: Any) -> None:
    for name in GROUPS:
        sender.get_model("Group")._default_manager.get_or_create(name=name)
