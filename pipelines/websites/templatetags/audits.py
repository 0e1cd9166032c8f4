"""How an audit's pages show a URL."""

from django import template
from django.utils.encoding import uri_to_iri

from pipelines.websites.crawler.routes import as_shown

register = template.Library()


@register.filter
def readable(url: str, section: str = "") -> str:
    """Return a URL or a path as a browser shows it, without the section that it is listed in."""
    return uri_to_iri(as_shown(url.removeprefix(section) or url))
