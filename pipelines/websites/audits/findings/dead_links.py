"""URLs that failed, and the pages that link to them."""

import re

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.models import MappedUrl, Reason, SiteUrl

_MIN_PAGES_OF_A_LAYOUT = 6
_REFUSALS = (401, 403, 429)
_REFUSED = re.compile(r"login|out of reach|robots\.txt")


def _is_dead(row: SiteUrl) -> bool:
    """Return whether a visitor would fail too. What refuses only the crawler may be sound."""
    is_refused = row.reason == Reason.TOO_LARGE or row.http_status in _REFUSALS or _REFUSED.search(row.note)
    return row.type == row.Type.FAILED and not is_refused


def _dead_links(site: Site, *, in_layout: bool) -> Found:
    """Yield each page with a dead link. One belongs to the layout if many pages have it outside their content."""
    for row in filter(_is_dead, site.rows.values()):
        pages = list(site.referrers(row.url))
        outside = {page.url for page in pages if row.url not in page.links}
        layout = outside if len(outside) >= _MIN_PAGES_OF_A_LAYOUT else ()
        yield from ((page.url, row.url) for page in pages if (page.url in layout) == in_layout)


@finding("Pages with dead links", "Mend each link, or let the export make it plain text.", "Dead URL", "error")
def broken_link(site: Site) -> Found:
    return _dead_links(site, in_layout=False)


@finding("Dead links in the layout", "These are in a menu or a footer, which the export replaces.", "Dead URL", "info")
def broken_layout_link(site: Site) -> Found:
    return _dead_links(site, in_layout=True)


DEAD_LINKS = (broken_link.code, broken_layout_link.code)


@finding(
    "Dead URLs", "The site refers to these, and does not have them. A decision can redirect one.", "Cause", "error"
)
def dead(site: Site) -> Found:
    return ((row.url, row.note) for row in filter(_is_dead, site.rows.values()))


@finding("Unreadable URLs", "These need a login, are too large, or could not be read.", "Cause", "error")
def unchecked(site: Site) -> Found:
    yield from ((row.url, row.note) for row in site.of_type(SiteUrl.Type.FAILED) if not _is_dead(row))
    for url, page in site.pages.items():
        if page.found.address.status == MappedUrl.Status.FAILED:
            yield url, "Its content could not be extracted. The job's report says why."
        elif page.found.address.measures.get("javascript_shell"):
            yield url, "Its content is made by scripts, which the crawl did not run."
