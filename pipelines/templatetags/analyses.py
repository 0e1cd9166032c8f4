from typing import Any

from django import template

from pipelines.formats.values import as_text

register = template.Library()


@register.filter
def pairs(metadata: dict[str, Any] | None) -> list[tuple[str, str]]:
    """Return each name that an analysis set, with its value as text."""
    return [(name, as_text(value)) for name, value in (metadata or {}).items()]
