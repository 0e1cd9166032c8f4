"""Missing and repeated titles. A page's title is the one in its head, which browsers and search engines show."""

from collections import defaultdict

from pipelines.websites.audits.findings.base import Found, Site, finding


@finding("Missing titles", "These have no title in their head. The export takes a heading, if there is one.")
def no_title(site: Site) -> Found:
    return ((page.url, "") for page in site.articles if not page.head_title)


@finding("Repeated titles", "Different pages have the same title.", "Title")
def same_title(site: Site) -> Found:
    titled = defaultdict[str, list[str]](list)
    for page in site.articles:
        if page.head_title:
            titled[page.head_title.casefold()].append(page.url)
    for urls in titled.values():
        if len({site.found[url].wording for url in urls}) > 1:
            yield from ((url, site.pages[urls[0]].head_title) for url in urls)
