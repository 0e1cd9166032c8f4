"""Pictures that say nothing to those who cannot see them."""

from pipelines.websites.audits.findings.base import Found, Site, finding


@finding("Pictures with no alt text", "Describe each picture for those who cannot see it.", "Picture")
def no_alt(site: Site) -> Found:
    return ((page.url, url) for page in site.articles for url, alt in page.alts.items() if alt is None)


@finding("Pictures with empty alt text", "That suits decoration, but many systems leave it so.", "Picture", "info")
def empty_alt(site: Site) -> Found:
    return ((page.url, url) for page in site.articles for url, alt in page.alts.items() if alt is not None)
