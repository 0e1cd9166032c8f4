"""The `web-selector` task. The crawler proper is imported only when a job needs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from pipelines.sdk import Item, JobError, Loader, Selector
from pipelines.websites.crawler.options import CrawlOptions
from projects.wording import counted

if TYPE_CHECKING:
    from pipelines.websites.crawler.crawl import Crawl


class WebSelector(Selector):
    """Crawl a web site: its pages, and their images, styles and files."""

    name = "web-selector"

    class Options(CrawlOptions):
        pass

    @property
    def slots(self) -> int:
        return int(self.options["concurrency"])

    @property
    def budget(self) -> int | None:
        return self.options["max_pages"] and int(self.options["max_pages"])

    def spends(self, item: Item) -> bool:
        """Return whether the item counts against the budget. A redirect's target is not counted again."""
        from pipelines.websites.crawler.scope import names_a_file

        return "embedded" not in item.origin and "redirects" not in item.origin and not names_a_file(item.uri)

    def open(self) -> None:
        self._closing = ExitStack()

    def close(self) -> None:
        self._closing.close()

    def select(self) -> Iterator[Item]:
        from pipelines.websites.crawler.frontier import Frontier
        from pipelines.websites.crawler.startup import CrawlStartup
        from pipelines.websites.crawler.url_list import listed_url

        listed = self._listed() if self.options["url_list"] or self.options["url_file"] else []
        crawl = self._new_crawl()
        frontier, startup = Frontier(crawl), CrawlStartup(crawl)
        startup.make(selecting=True)
        # The start page's links go before the sitemaps', so that a budget is spent near the start.
        onward = frontier.expand(startup.final_item) if startup.final_item else []
        if startup.final_item:
            yield startup.final_item
        yield Item(crawl.scope.start, origin={"depth": 0})  # Ignored as a repeat, unless it redirected or failed.
        yield from onward
        for address in listed:
            url = listed_url(address, crawl.scope.landing)
            if url is None:
                self.job.omit(address, "Not a valid address")
            elif item := frontier.admit(url, {"depth": 0, "listed": True}):
                yield item
        if crawl.reading and self.options["max_depth"] is None:
            yield from crawl.reading.listed(frontier.admit)
        if startup.final_item and self.options["sitemaps"] and self.options["max_depth"] is None:
            for url, sitemap in startup.sitemap_pages():
                if item := frontier.admit(url, {"referrer": sitemap, "depth": 1, "vouched": True}):
                    yield item

    def loader(self, share: int) -> Loader:
        from pipelines.websites.crawler.loader import CrawlLoader

        return CrawlLoader(self._new_crawl(), share)

    def finish(self) -> None:
        from pipelines.websites.crawler.gone import mark_gone

        if self.options["mark_gone"] and (count := mark_gone(self._new_crawl())):
            self.log.info("Marked as gone: %s that the site no longer has.", counted(count, "document"))

    def _new_crawl(self) -> Crawl:
        from pipelines.websites.crawler.crawl import Crawl

        return self._closing.enter_context(Crawl(self.options, self.job, self.log))

    def _listed(self) -> list[str]:
        from pipelines.formats.archives import read_file
        from pipelines.websites.crawler.url_list import parse_url_list

        lists = {name: self.project.resource(name)} if (name := self.options["url_list"]) else {}
        if path := self.options["url_file"]:
            lists[path.name] = read_file(path)
        addresses = []
        for name, content in lists.items():
            if not (found := parse_url_list(content, name)):
                raise JobError(f"{name} lists no address. Give it a URL or a path in each row.")
            addresses += found
        return addresses
