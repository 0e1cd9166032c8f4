"""What becomes of a schedule when its pipeline leaves the project's panel."""

from typing import Any

from pipelines.models import Attachment
from schedules.models import Schedule


def switch_off(instance: Attachment, **_: Any) -> None:
    """Switch off the schedules that relied on an attachment's options, rather than let them run without those."""
    if instance.options:
        schedules = Schedule.objects.filter(project=instance.project_id, pipeline=instance.pipeline_id)
        schedules.update(enabled=False, due_at=None)
