"""Running a page's scripts. The browser's modules are imported only if the options allow scripts."""

from pipelines.sdk import Item
from pipelines.websites.crawler.crawl import Crawl

MENUS_COPIED = "menus_copied"  # In the origin of a page that got its menus from the pages that were drawn.


def run_scripts(crawl: Crawl, page: Item, *, as_stranger: bool = False) -> None:
    """Replace a fetched page by what its scripts draw, if the options and the page call for that."""
    if crawl.options["scripts"] != "never" and page.is_page:
        from pipelines.websites.crawler.browser.scripts import Scripts

        crawl.part(Scripts).run(page, as_stranger=as_stranger)


def is_changed_by_scripts(page: Item) -> bool:
    return "drawn" in page.origin or MENUS_COPIED in page.origin
