from django.apps import AppConfig


class SchedulesConfig(AppConfig):
    name = "schedules"

    def ready(self) -> None:
        from pipelines.engine.stages import job_ended
        from schedules.failures import note_ending

        job_ended.connect(note_ending)
