from django.apps import AppConfig
from django.db.models.signals import post_delete


class SchedulesConfig(AppConfig):
    name = "schedules"

    def ready(self) -> None:
        from pipelines.engine.stages import job_ended
        from schedules.detaching import switch_off
        from schedules.failures import note_ending

        job_ended.connect(note_ending)
        post_delete.connect(switch_off, sender="pipelines.Attachment")
