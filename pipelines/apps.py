from django.apps import AppConfig


class PipelinesConfig(AppConfig):
    name = "pipelines"

    def ready(self) -> None:
        from pipelines.engine.stages import job_ended
        from pipelines.models.job import item_lost
        from pipelines.triggers import changes
        from pipelines.webhooks import queue_message
        from projects.repository import documents_changed

        documents_changed.connect(changes.on_documents_changed)
        item_lost.connect(changes.on_item_lost)
        job_ended.connect(queue_message)
