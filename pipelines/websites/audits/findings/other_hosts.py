"""The other hosts on which the content depends, and those that it links to. Links there are not tried."""

from collections.abc import Iterable

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.crawler.scope import aliases_of, origins_named


@finding("Embeds from other hosts", "Pictures, files and frames that may go when that host does.", "Host")
def other_host(site: Site) -> Found:
    own = _own_hosts(site)
    return ((page.url, host) for page in site.with_content for host in _hosts(page.embedded) - own)


@finding("Links to other hosts", "These links stay as they are. The audit does not try them.", "Host", "info")
def external_link(site: Site) -> Found:
    own = _own_hosts(site)
    return ((page.url, host) for page in site.with_content for host in _hosts({*page.links} - {*page.embedded}) - own)


def _own_hosts(site: Site) -> set[str]:
    named = map(origins_named, site.site.spelling.get("aliases", ()))
    return _hosts(aliases_of(site.home).union(aliases_of(site.site.start_url), *named))


def _hosts(urls: Iterable[str]) -> set[str]:
    return {url.split("/", 3)[2] for url in urls}
