"""URLs that take more than one redirect to arrive."""

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.models import SiteUrl


@finding("Redirect chains", "Each takes several redirects. The export's go straight to the end.")
def redirect_chain(site: Site) -> Found:
    chains = {row.url: _chain(site, row.url) for row in site.of_type(SiteUrl.Type.REDIRECT)}
    passed = {url for chain in chains.values() for url in chain}
    for url, chain in chains.items():
        if len(chain) > 1 and (url not in passed or any(site.referrers(url))):
            yield url, " → ".join(chain)


def _chain(site: Site, start: str) -> list[str]:
    """Return the URLs after the start. The step from an alias to the site's own host is the crawler's, and none."""
    chain, url = [start], start
    while url in site.rows and site.rows[url].type == SiteUrl.Type.REDIRECT:
        following = site.next_after(url)
        chain += [hop for hop in site.rows[url].via.splitlines() if hop not in chain]
        if following in chain:
            break
        chain.append(url := following)
    return chain[2:] if chain[1:2] == [f"{site.origin}/{start.split('/', 3)[3]}"] else chain[1:]
