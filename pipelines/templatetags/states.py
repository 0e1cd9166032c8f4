from django import template

from pipelines.models.triggers import short_state

register = template.Library()
register.filter("short_state", short_state)


@register.filter
def pairs(options: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Return the options as pairs.

    In a template, `options.items` would be the option of that name, if there were one.
    """
    return list(options.items())
