"""How jobs' figures are written on pages."""

from datetime import timedelta

from django import template

from logs.progress import pace_of
from pipelines.engine.jobs import why_waiting

register = template.Library()
register.filter("pace", pace_of)
register.filter("why_waiting", why_waiting)


@register.filter
def duration(span: timedelta | float | None) -> str:
    """Format a timedelta, or a number of seconds."""
    if span is None:
        return "–"
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    if seconds < 0.9995:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    if seconds < 59.5:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {rest} s"


@register.filter
def rate(per_second: float | None) -> str:
    if not per_second:
        return "–"
    for unit, seconds in (("s", 1), ("min", 60), ("h", 3600)):  # noqa: B007
        if (count := per_second * seconds) >= 1:
            break
    return f"{count:,.{1 if count < 10 else 0}f}/{unit}"
