"""Telling of a schedule's failures by e-mail."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils.timezone import now

from pipelines.sdk.exceptions import describe
from projects.db.storable import storable_text
from schedules.failures import MAIL_GAP
from schedules.models import Schedule, addresses_in

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=5)
NOT_SET_UP = "No e-mail can be sent, since CPF_EMAIL_HOST is not set."


def claim(schedule_id: int) -> Schedule | None:
    """Return the schedule if this server is the one to send its e-mail.

    If it does not send it, that falls due again.
    """
    row = Schedule.objects.filter(pk=schedule_id)
    if row.filter(mail_due_at__lte=now()).update(mail_due_at=now() + RETRY_AFTER):
        return row.select_related("project", "pipeline").first()
    return None


def send(schedule: Schedule) -> None:
    if not (settings.EMAIL_HOST and schedule.notify):
        schedule.row().update(unreported_failures=0, mail_due_at=None)
        return
    subject = " ".join(f"[CPF] The schedule {schedule.name} failed".split())
    try:
        send_mail(subject, _text(schedule), None, addresses_in(schedule.notify))
    except (OSError, ValueError) as error:
        logger.warning("The e-mail of schedule %s could not be sent: %s", schedule.pk, describe(error))
        schedule.row().update(mail_error=storable_text(describe(error)))
        return
    with transaction.atomic():
        unreported_failures = (
            schedule.row().select_for_update().values_list("unreported_failures", flat=True).first() or 0
        )
        left = max(0, unreported_failures - schedule.unreported_failures)
        schedule.row().update(
            unreported_failures=left, mail_due_at=now() + MAIL_GAP if left else None, mailed_at=now(), mail_error=""
        )


def _text(schedule: Schedule) -> str:
    lines = [f"Schedule: {schedule.name}", f"Project: {schedule.project}", f"Pipeline: {schedule.pipeline}", ""]
    if schedule.unreported_failures > 1:
        lines.append(f"It has failed {schedule.unreported_failures:,} times since the last e-mail. The latest:")
    lines.append(schedule.last_unreported_failure)
    if settings.CPF_URL:
        lines += ["", settings.CPF_URL + reverse("schedule", args=[schedule.pk])]
    return "\n".join(lines) + "\n"
