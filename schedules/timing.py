"""When a schedule is due."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

DAY = 86_400
UNITS = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True)
class Timing:
    """Times are counted from the start, never from the last firing, so they do not drift.

    An interval of whole days is counted on the zone's clocks. A time that they skip falls as much later as they
    jumped, and one that they show twice falls on the first. Any other interval is time elapsed.
    """

    start: datetime
    end: datetime | None  # Nothing is due from then on.
    seconds: int | None
    zone: ZoneInfo

    def after(self, moment: datetime | None) -> datetime | None:
        """Return the first time that is later than the moment, in UTC, if there is one."""
        due = start = self.start.astimezone(UTC)
        if moment and start <= moment:
            if not self.seconds:
                return None
            # No zone's clocks have jumped by more than a day.
            slack = timedelta(days=0 if self.seconds % DAY else 2)
            number = max(1, (moment - start - slack) // timedelta(seconds=self.seconds))
            while (due := self._time(number * self.seconds, self.seconds)) <= moment:
                number += 1
        return None if self.end and due >= self.end else due

    def onwards(self, due: datetime | None) -> Iterator[datetime]:
        while due:
            yield due
            due = self.after(due)

    def _time(self, elapsed: int, seconds: int) -> datetime:
        # Python adds on the clocks of the time's own zone, and takes the first of a doubled time.
        return (self.start.astimezone(UTC if seconds % DAY else self.zone) + timedelta(seconds=elapsed)).astimezone(UTC)


def in_units(seconds: int) -> tuple[int, str]:
    """Return the interval in the largest unit that divides it."""
    return next((seconds // size, unit) for unit, size in UNITS.items() if not seconds % size)


def on_clocks_of(zone: ZoneInfo, moment: datetime) -> datetime:
    """Return the moment, read in the zone if it has no offset.

    Raise ValueError for a time that the zone's clocks skip.
    """
    if moment.tzinfo:
        return moment
    placed = moment.replace(tzinfo=zone).astimezone(UTC)
    if placed.astimezone(zone).replace(tzinfo=None) != moment:
        raise ValueError(f"The clocks of {zone} skip {moment:%H:%M on %Y-%m-%d}. Choose another time or day.")
    return placed
