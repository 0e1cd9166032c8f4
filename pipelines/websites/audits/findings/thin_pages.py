"""Pages with next to nothing on them."""

from pipelines.websites.audits.findings.base import Found, Site, finding

MIN_WORDS = 30


@finding("Thin pages", f"Under {MIN_WORDS} words, and no picture or file.")
def thin(site: Site) -> Found:
    for page in site.articles:
        address = page.found.address
        is_known = "words" in address.measures and address.digest and not address.measures.get("javascript_shell")
        if is_known and address.measures["words"] < MIN_WORDS:
            linked = (site.rows.get(site.whole_of(link)) for link in page.links)
            has_file = any(row and row.type in row.FILE_TYPES for row in linked)
            if not (address.measures["embeds"] or address.entry.image or has_file):
                yield page.url, ""
