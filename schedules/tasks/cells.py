"""Intervals and times, as people write them in a spreadsheet."""

import re
from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfo

from pipelines.html.dates import read_date
from projects.errors import CpfError
from schedules.timing import DAY, UNITS, on_clocks_of

_UNITS = UNITS | {"week": 7 * DAY}
_ADVERBS = {"hourly": "hour", "daily": "day", "nightly": "day", "weekly": "week", "fortnightly": "2 weeks"}
_SHORT = {"hr": "hour", "wk": "week"}
_INTERVAL = re.compile(r"(?:every )?(\d{0,9}) ?([a-z]+?)s?")
_TIME = re.compile(r"(?:^|[\sT,]+)(?:at )?(\d\d?):(\d\d)(?::(\d\d))? ?([ap])?(?(4)\.?m\.?)$", re.IGNORECASE)


def read_interval(text: str) -> int | None:
    """Return the interval in seconds, or None for once."""
    plain = " ".join(text.lower().split())
    if plain in ("", "once"):
        return None
    if (found := _INTERVAL.fullmatch(_ADVERBS.get(plain, plain))) and not plain.endswith("ms"):
        for unit, seconds in _UNITS.items():
            if unit.startswith(_SHORT.get(found[2], found[2])):
                return int(found[1] or 1) * seconds
    raise CpfError(f"{text!r} is not an interval. Write hourly, daily, weekly, once, or such as 15 minutes or 30 days.")


def read_moment(text: str, zone: ZoneInfo) -> datetime:
    """Parse a date, a time of today, or both. Without an offset, it is in the given zone."""
    try:
        return on_clocks_of(zone, _written(text, zone))
    except (ValueError, OverflowError) as error:
        raise CpfError(f"{text!r} cannot be used. {str(error).capitalize().rstrip('.')}.") from None


def _written(text: str, zone: ZoneInfo) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    day, clock = text, time()
    if found := _TIME.search(text):
        hour = int(found[1]) % 12 + 12 * (found[4].lower() == "p") if found[4] else int(found[1])
        day, clock = text[: found.start()], time(hour, int(found[2]), int(found[3] or 0))
    if not day:
        return datetime.combine(datetime.now(zone).date(), clock)
    # A month with no day, or a time that was not understood, must not quietly become another moment.
    whole = len(re.findall(r"\d+|[^\W\d]{3,}", day)) in (3, 4) and not re.search(r":|\d ?[ap]m\b", day, re.IGNORECASE)
    if not whole or not (date := read_date(day)):
        raise CpfError(f"{text!r} is not a date, or could be either of two. Write it as 2026-03-31 14:00.")
    return datetime.combine(datetime.fromisoformat(date).date(), clock)
