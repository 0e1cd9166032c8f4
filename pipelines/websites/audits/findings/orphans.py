"""What only a sitemap, a list or the CMS knows of."""

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.models import SiteUrl


@finding("Orphans", "No page links to these. Only a sitemap, a list or the CMS has them.")
def orphan(site: Site) -> Found:
    reached = {site.home}
    for url, row in site.rows.items():
        end, met_on = site.whole_of(url), site.rows.get(row.referrer)
        others = (page for page in site.referrers(url) if site.whole_of(page.url) != end)
        if any(others) or (met_on and met_on.type in (*row.PAGE_TYPES, row.Type.DESIGN) and met_on.url != end):
            reached.add(end)
    # A folder's page is reached under either of its addresses.
    reached |= {url.rpartition("/index.")[0] + "/" for url in reached} | {f"{url}index.html" for url in reached}
    rows = (*(page.row for page in site.articles), *site.of_type(*SiteUrl.FILE_TYPES))
    return ((row.url, "") for row in rows if row.url not in reached)
