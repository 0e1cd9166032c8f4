"""Pictures that say nothing to those who cannot see them."""

from pipelines.websites.audits.findings.base import Found, Site, finding


@finding("Missing alt text", "Describe these pages' pictures for those who cannot see it.", "Picture")
def no_alt(site: Site) -> Found:
    return ((page.url, url) for page in site.with_content for url, alt in page.alts.items() if alt is None)


@finding("Empty alt text", "That suits decoration, but many systems leave it so.", "Picture", "info")
def empty_alt(site: Site) -> Found:
    return ((page.url, url) for page in site.with_content for url, alt in page.alts.items() if alt is not None)
