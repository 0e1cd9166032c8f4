"""Firing the schedules that are due. Any number of servers may tick at once."""

import logging
from threading import Thread

from django.db import connection, transaction
from django.db.models import F
from django.utils.timezone import now

from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, describe
from projects.db import bulk
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models.project import lock_project_row
from schedules import mail
from schedules.failures import note_failure
from schedules.models import Schedule

logger = logging.getLogger(__name__)

# Of two schedules of a project that fall due together, the one that has had fewer turns goes first.
_DUE = """SELECT id, project_id, due_at <= %s, mail_due_at <= %s FROM schedules_schedule
          WHERE due_at <= %s OR mail_due_at <= %s ORDER BY due_at, started, id"""


def tick() -> None:
    """Start the jobs and send the e-mails that are due. With nothing due, this is one read of two indexes."""
    for schedule_id, project_id, fires, mails in bulk.query(_DUE, [bulk.timestamp(now())] * 4):
        if fires:
            _fire(schedule_id, project_id)
        if mails and (schedule := mail.claim(schedule_id)):
            Thread(target=_send, args=[schedule], name="mail", daemon=True).start()  # A slow server delays no firing.


@transaction.atomic
def _fire(schedule_id: int, project_id: int) -> None:
    """Start a due schedule's job. It commits with the next due time, so a firing is neither lost nor doubled."""
    lock_project_row(project_id)
    moment = now()
    due = Schedule.objects.filter(pk=schedule_id, project=project_id, due_at__lte=moment)
    if not (schedule := due.select_for_update().first()):
        return  # Another server was quicker.
    row = schedule.row()
    row.update(due_at=schedule.timing.after(moment))
    if schedule.has_ended(moment):
        return
    row.update(handled_at=moment)
    if jobs.lock_holder(project_id):
        row.update(skipped=F("skipped") + 1, skipped_at=moment)
        return
    try:
        with transaction.atomic():
            actor = Actor(f"schedule {schedule.name}"[:200])
            jobs.start(schedule.project, schedule.pipeline, actor, schedule_id=schedule.pk)
    except TRANSIENT_DB_ERRORS:
        raise
    except Exception as error:
        if not isinstance(error, CpfError):
            logger.exception("Schedule %s could not start its job.", schedule.pk)
        note_failure(schedule, storable_text(f"No job could start: {describe(error)}"))
    else:
        row.update(started=F("started") + 1)


def _send(schedule: Schedule) -> None:
    try:
        mail.send(schedule)
    finally:
        connection.close()
