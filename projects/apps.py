from django.apps import AppConfig
from django.db.backends.signals import connection_created

from projects.db.errors import sort_errors


class ProjectsConfig(AppConfig):
    name = "projects"

    def ready(self) -> None:
        connection_created.connect(sort_errors)
