from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, validate_email
from django.db import models, transaction
from django.db.models import QuerySet
from django.utils.timezone import now

from pipelines.models import Job, Pipeline
from projects.models import Project
from projects.scope import ScopedManager
from schedules.timing import DAY, Timing, in_units

MAX_INTERVAL = 3660 * DAY
# A schedule that is saved to start "now" fires now, though that moment has passed by the time it is saved.
JUST_MISSED = timedelta(minutes=1)


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def default_zone() -> str:
    return str(settings.TIME_ZONE)


def valid_zone(name: str) -> None:
    if name not in zone_names():
        raise ValidationError("This is not the name of a time zone, such as Europe/London or UTC.")


def valid_moment(moment: datetime) -> None:
    if not 1970 <= moment.year < 3000:
        raise ValidationError("The year must be from 1970 to 2999.")


def addresses_in(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def valid_addresses(text: str) -> None:
    for address in addresses_in(text):
        try:
            validate_email(address)
        except ValidationError:
            raise ValidationError(f"{address!r} is not an e-mail address.") from None


class Schedule(models.Model):
    """When to play a pipeline on a project. Call `full_clean` and then `save`, which works out when it is due."""

    name = models.CharField(max_length=200)
    project = models.ForeignKey(Project, models.CASCADE, related_name="schedules")
    pipeline = models.ForeignKey(Pipeline, models.CASCADE, related_name="schedules")
    starts_at = models.DateTimeField(default=now, validators=[valid_moment])
    ends_at = models.DateTimeField(
        null=True,
        blank=True,
        validators=[valid_moment],
        help_text="No job starts from then on. A running one completes.",
    )
    interval_seconds = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_INTERVAL)],
        help_text="With none it fires once. Whole days keep their local hour when the clocks change.",
    )
    timezone = models.CharField(max_length=64, default=default_zone, validators=[valid_zone])
    enabled = models.BooleanField(default=True)
    notify = models.CharField(
        max_length=1000, blank=True, validators=[valid_addresses], help_text="E-mail addresses to tell of a failed job."
    )

    due_at = models.DateTimeField(null=True, editable=False, db_index=True)
    handled_at = models.DateTimeField(null=True, editable=False)  # Nothing up to then fires again.
    started = models.BigIntegerField(default=0, editable=False)
    skipped = models.BigIntegerField(default=0, editable=False)
    skipped_at = models.DateTimeField(null=True, editable=False)
    failure = models.TextField(editable=False)  # Why the last firing failed, until one finishes.

    # The failures that no e-mail has reported yet, and the latest of them.
    unreported_failures = models.BigIntegerField(default=0, editable=False, db_column="untold")
    last_unreported_failure = models.TextField(editable=False, db_column="untold_failure")
    mail_due_at = models.DateTimeField(null=True, editable=False, db_index=True)
    mailed_at = models.DateTimeField(null=True, editable=False)
    mail_error = models.TextField(editable=False)

    objects = ScopedManager["Schedule"]()

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Save an edit, keeping what the tick has recorded since the schedule was read, so that nothing fires twice."""
        with transaction.atomic():
            recorded = [field.name for field in self._meta.fields if not field.editable]
            vars(self).update(self.row().select_for_update().values(*recorded).first() or {})
            if self.enabled and self.row().filter(enabled=False, starts_at=self.starts_at).exists():
                self.handled_at = now()  # What fell due while it was off is passed over.
            floors = [self.handled_at, now() - JUST_MISSED if self.interval_seconds else None]
            self.due_at = self.timing.after(max(filter(None, floors), default=None)) if self.enabled else None
            if self.has_ended(now()):
                self.due_at = None
            super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.ends_at and self.starts_at and self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "The end must be later than the start."})
        if self.pipeline_id and self.pipeline.kind != Pipeline.Kind.TASK:
            raise ValidationError({"pipeline": "A state pipeline cannot be scheduled. Add it to a domain instead."})

    def row(self) -> QuerySet["Schedule"]:
        return Schedule.objects.filter(pk=self.pk)

    def has_ended(self, moment: datetime) -> bool:
        return bool(self.ends_at and self.ends_at <= moment)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def timing(self) -> Timing:
        end = self.ends_at.astimezone(UTC) if self.ends_at else None
        return Timing(self.starts_at, end, self.interval_seconds, self.zone)

    @property
    def next_times(self) -> list[datetime]:
        """Up to five. What is overdue fires once, now."""
        return list(islice(self.timing.onwards(self.due_at and max(self.due_at, now())), 5))

    @property
    def rhythm(self) -> str:
        if not self.interval_seconds:
            return "Once"
        count, unit = in_units(self.interval_seconds)
        return f"Every {unit}" if count == 1 else f"Every {count:,} {unit}s"

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(schedule_id=self.pk)
