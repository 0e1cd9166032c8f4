from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.core.exceptions import ValidationError
from django.utils.timezone import now

from pipelines.models import Pipeline
from projects.base.forms import AdminForm
from schedules.models import JUST_MISSED, MAX_INTERVAL, Schedule, default_zone, valid_moment, zone_names
from schedules.timing import DAY, UNITS, in_units, on_clocks_of

MOMENTS = ("starts_at", "ends_at")


class ClockField(forms.DateTimeField):
    """A time as the schedule's own clocks show it. Django's field would read it in the server's zone."""

    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")

    def to_python(self, value: Any) -> datetime | None:
        try:
            return datetime.fromisoformat(value.strip()) if value else None
        except ValueError:
            raise ValidationError("Enter a date and time, such as 2030-01-31 18:30.") from None


class ScheduleForm(AdminForm):
    starts_at = ClockField(label="Start", required=False, validators=[valid_moment], help_text="Empty means now.")
    ends_at = ClockField(label="End", required=False, validators=[valid_moment], help_text="A running job completes.")
    every = forms.IntegerField(label="Repeat every", min_value=1, required=False, help_text="Empty means once.")
    unit = forms.ChoiceField(
        choices=[(unit, f"{unit}s") for unit in reversed(UNITS)],
        initial="day",
        help_text="Days keep their hour when the clocks change.",
    )
    timezone = forms.ChoiceField(
        label="Time zone", choices=lambda: [(name, name) for name in zone_names()], initial=default_zone
    )
    fire_now = forms.BooleanField(label="Fire it now", required=False)

    class Meta:
        model = Schedule
        fields = ["name", "project", "pipeline", "starts_at", "ends_at", "timezone", "notify", "enabled"]
        labels = {"notify": "On failure, e-mail"}
        help_texts = {
            "pipeline": "It runs with the options saved on the project's panel.",
            "notify": "Addresses, separated by commas.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["pipeline"].queryset = Pipeline.objects.filter(kind=Pipeline.Kind.TASK)  # type: ignore[attr-defined]
        schedule = self.instance
        for name in MOMENTS:
            moment = getattr(schedule, name) if schedule.pk else None
            self.initial[name] = moment and moment.astimezone(schedule.zone).replace(tzinfo=None, microsecond=0)
        if schedule.interval_seconds:
            self.initial["every"], self.initial["unit"] = in_units(schedule.interval_seconds)

    def clean(self) -> dict[str, Any]:
        super().clean()
        given, schedule = self.cleaned_data, self.instance
        seconds = (given.get("every") or 0) * UNITS.get(given.get("unit", ""), 0)
        schedule.interval_seconds = seconds or None
        if seconds > MAX_INTERVAL:
            self.add_error("every", f"The longest interval is {MAX_INTERVAL // DAY:,} days.")
        zone = given.get("timezone", schedule.timezone)
        for name in given.keys() & MOMENTS:
            if (given[name], zone) == (self.initial[name], schedule.timezone):
                given[name] = getattr(schedule, name)  # The clocks may show this time twice, and it may be the second.
            elif given[name]:
                try:
                    given[name] = on_clocks_of(ZoneInfo(zone), given[name])
                except ValueError as error:
                    self.add_error(name, str(error))
        if "starts_at" in given:
            given["starts_at"] = given["starts_at"] or now()
            if self._is_overdue() and not given["fire_now"]:
                self.add_error("fire_now", "The start has passed. Choose a later one, or tick this box.")
        return given

    def _is_overdue(self) -> bool:
        """Return whether saving would fire it at once, because it fires only once and its new start has passed."""
        start, schedule = self.cleaned_data["starts_at"], self.instance
        is_new = start != schedule.starts_at and not (schedule.handled_at and start <= schedule.handled_at)
        return is_new and self.cleaned_data["enabled"] and not schedule.interval_seconds and start < now() - JUST_MISSED
