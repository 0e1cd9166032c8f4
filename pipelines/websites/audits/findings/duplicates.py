"""Pages and files that are there more than once."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.crawler.scope import names_a_file
from pipelines.websites.models import SiteUrl


@finding("Duplicates", "The same title, words and pictures, or the same file, at several URLs.", "Same as")
def duplicate(site: Site) -> Found:
    files = defaultdict[str, list[str]](list)
    for row in site.of_type(*SiteUrl.FILE_TYPES):
        # A query after a file's name only defeats caches.
        is_variant = "?" in row.url and names_a_file(row.url) and row.url.partition("?")[0] in site.found
        if not is_variant:
            files[site.found[row.url].address.digest].append(row.url)
    return members(group for group in (*equal_pages(site), *files.values()) if len(group) > 1)


def equal_pages(site: Site) -> list[list[str]]:
    """Return the URLs of each distinct page that has content."""
    groups = defaultdict[object, list[str]](list)
    for page in site.articles:
        if page.found.has_content:
            groups[page.found.wording, page.embedded].append(page.url)
    return list(groups.values())


def members(groups: Iterable[Collection[str]]) -> Found:
    """Yield each member of a group, with the shortest of its URLs to name the group by."""
    for group in groups:
        name = min(group, key=lambda url: (len(url), url))
        yield from ((url, name) for url in group)
