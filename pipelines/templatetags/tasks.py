import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def with_code(text: str) -> SafeString:
    """Return words from a task, with what is between backticks set as code."""
    return SafeString(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))
