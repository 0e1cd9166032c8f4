from django.apps import AppConfig


class PipelinesConfig(AppConfig):
    name = "pipelines"

    def ready(self) -> None:
        from pipelines.triggers import changes
        from projects.repository import documents_changed

        documents_changed.connect(changes.on_documents_changed)
