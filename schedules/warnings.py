"""What whoever sets up a schedule ought to know."""

from django.conf import settings

from schedules.mail import NOT_SET_UP
from schedules.models import Schedule


def warnings_for(schedule: Schedule) -> list[str]:
    found = []
    if schedule.notify and not settings.EMAIL_HOST:
        found.append(NOT_SET_UP)
    if schedule.mail_error and schedule.unreported_failures:
        found.append(f"An e-mail could not be sent, and will be tried again. {schedule.mail_error}")
    return found
