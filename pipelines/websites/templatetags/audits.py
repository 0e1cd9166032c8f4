"""How an audit's pages show a URL."""

from django import template
from django.utils.encoding import uri_to_iri

from pipelines.http.urls import origin_of
from pipelines.websites.crawler.routes import as_shown
from pipelines.websites.models import Site

register = template.Library()


@register.filter
def readable(url: str, section: str = "") -> str:
    """Return a URL or a path as a browser shows it, without the section that it is listed in."""
    return uri_to_iri(as_shown(url.removeprefix(section) or url))


@register.filter
def within(text: str, site: Site) -> str:
    """Return a text with the site's own URLs in it as paths."""
    return readable(text.replace(f"{origin_of(site.start_url)}/", "/"))
