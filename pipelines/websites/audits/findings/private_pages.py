"""What only the login showed."""

from pipelines.websites.audits.findings.base import Found, Site, finding


@finding("Private", "A stranger cannot fetch these, so an export leaves them out unless it is told to.", tone="info")
def private(site: Site) -> Found:
    return ((url, "") for url, found in site.found.items() if found.address.entry.private)
