"""What only a sitemap, a list or the CMS knows of."""

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.models import SiteUrl


@finding("Orphans", "No page links to these. Only a sitemap, a list or the CMS has them.")
def orphan(site: Site) -> Found:
    reached = {site.home}
    for url, row in site.rows.items():
        end, met_on = site.whole_of(url), site.rows.get(row.referrer)
        others = (page for page in site.referrers(url) if site.whole_of(page.url) != end)
        # The crawl may have met it on a page that it fetched and did not keep, or in a style sheet.
        is_met = met_on and met_on.url != end and (met_on.url in site.pages or met_on.http_status in (200, 304))
        # A CMS lists all its posts, on pages that its reader spares the crawl.
        if is_met or any(others) or (row.type == row.Type.POST and site.site.system):
            reached.add(end)
    # A folder's page is reached under either of its addresses.
    reached |= {url.rpartition("/index.")[0] + "/" for url in reached} | {f"{url}index.html" for url in reached}
    # Pages that were made from an export file have no menus, so nothing is known of what links to them.
    pages = site.articles if any(page.row.http_status for page in site.articles) else ()
    rows = (*(page.row for page in pages), *site.of_type(*SiteUrl.FILE_TYPES))
    return ((row.url, "") for row in rows if row.url not in reached)
