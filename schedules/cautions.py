"""What whoever sets up a schedule ought to know."""

from django.conf import settings

from pipelines.catalogue import Catalogue
from pipelines.models import Pipeline
from pipelines.revisions import expanded
from projects.errors import CpfError
from schedules.mail import NOT_SET_UP
from schedules.models import Schedule


def clears(pipeline: Pipeline) -> bool:
    tasks = Catalogue.current()
    try:
        return any(step.task in tasks and tasks[step.task].clears for step in expanded(pipeline.current.definition)[0])
    except CpfError:
        return False  # It cannot run at all, which its first firing will report.


def cautions(schedule: Schedule) -> list[str]:
    found = []
    if clears(schedule.pipeline):
        found.append(f"The pipeline {schedule.pipeline.name!r} clears the project each time that it runs.")
    if schedule.notify and not settings.EMAIL_HOST:
        found.append(NOT_SET_UP)
    if schedule.mail_error and schedule.untold:
        found.append(f"An e-mail could not be sent, and will be tried again. {schedule.mail_error}")
    return found
