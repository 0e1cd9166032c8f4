"""Noting on a schedule that its job failed. Workers do this, and leave the e-mail to the server."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils.timezone import now

from pipelines.models import Job
from schedules.models import Schedule

MAIL_GAP = timedelta(minutes=15)  # Failures that follow an e-mail this closely are summed up in the next.


def note_failure(schedule: Schedule, cause: str) -> None:
    """Call it while holding the schedule's row."""
    schedule.row().update(failure=cause)
    if schedule.notify:
        due = schedule.mail_due_at or (schedule.mailed_at + MAIL_GAP if schedule.mailed_at else now())
        schedule.row().update(
            unreported_failures=F("unreported_failures") + 1, last_unreported_failure=cause, mail_due_at=due
        )


def note_ending(job: Job, **_: Any) -> None:
    if job.schedule_id is None:
        return
    row = Schedule.objects.filter(pk=job.schedule_id)
    if job.status == Job.Status.FINISHED:
        row.exclude(failure="").update(failure="")
    elif job.status == Job.Status.FAILED and (schedule := row.select_for_update().first()):
        note_failure(schedule, f"Job {job.pk} failed: {job.error}")
