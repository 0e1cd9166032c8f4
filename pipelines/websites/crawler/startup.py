"""The start of a crawl: robots.txt, the login, the start page, the site's "not found" page, and its sitemaps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from pipelines.http.client import back_off
from pipelines.http.messages import FetchError
from pipelines.http.throttle import MAX_PAUSE
from pipelines.http.urls import folder_of, resolve
from pipelines.sdk import Item, ItemError, JobError, Skip
from pipelines.websites.crawler.crawl import Crawl, SiteInfo
from pipelines.websites.crawler.detection import fingerprint, is_javascript_shell, resembles, visible_text
from pipelines.websites.crawler.drawing import is_changed_by_scripts, run_scripts
from pipelines.websites.crawler.evidence import usual_signs
from pipelines.websites.crawler.fetcher import Exchange, Fetcher
from pipelines.websites.crawler.other_hosts import may_use_other_hosts
from pipelines.websites.crawler.page_fetch import StartPageFetch
from pipelines.websites.crawler.redirects import NO_SUCH_PAGE, RedirectChain, probe
from pipelines.websites.crawler.routes import PARAMETER, as_crawled
from pipelines.websites.crawler.scope import OTHER_HOST, names_a_file
from pipelines.websites.crawler.sitemaps import parse_sitemap

MAX_SITEMAPS = 5000


class CrawlStartup:
    """Starts a crawl. `make` saves what it learns for every worker, and leaves any start page in `final_item`."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._has_export_file = crawl.options["wordpress_export"] or crawl.options["wordpress_export_file"]
        self.final_item: Item | None = None

    def make(self, *, selecting: bool) -> None:
        """Learn what the workers need. A caller that is `selecting` must pass `final_item` on as the start page."""
        crawl, start = self._crawl, self._crawl.scope.start
        if self._has_export_file:
            self._read_cms(selecting)
            crawl.settle(SiteInfo(landing=start, migrating=True, recrawl=False))
            crawl.shared.set("findings", crawl.site_info)
            return
        if not crawl.robots_allow(start):
            raise JobError(f"robots.txt forbids the start URL {start}. For a site of your own, set robots to ignore.")
        crawl.heed_crawl_delay(start)
        if crawl.throttle.delay > (crawl.options["delay"] or 0):
            crawl.log.warning(
                "robots.txt asks for %g s between requests. For a site of your own, set robots to ignore-delay.",
                crawl.throttle.delay,
            )
        crawl.session.begin()
        [error] = self._complete([self._fetch_start])
        if error:
            crawl.site_info["failure"] = str(error)
        crawl.site_info["migrating"] = crawl.is_for_a_migration
        if crawl.is_for_a_migration:
            self._read_cms(selecting)
        if self.final_item:
            self._study(self.final_item)
        project = crawl.job.project
        crawl.site_info["recrawl"] = any(project.load([crawl.scope.landing], hidden=True)) or any(project.documents())
        if not selecting:
            del crawl.site_info["start"]
        crawl.shared.set("findings", crawl.site_info)

    def _study(self, start: Item) -> None:
        crawl = self._crawl
        if crawl.is_for_a_migration or crawl.options["scripts"] != "never":
            crawl.site_info["other_hosts"] = may_use_other_hosts(crawl.options["other_hosts"], start.uri)
        run_scripts(crawl, start)
        if crawl.options["detect_soft_404"]:
            self._learn_missing(start)
        if start.is_page:
            crawl.site_info["usual"] = usual_signs(start)

    def _read_cms(self, selecting: bool) -> None:
        """Have the site's reader list its content, or else use what it listed before."""
        from pipelines.websites.readers.api import SiteApi
        from pipelines.websites.readers.reading import Reading

        crawl = self._crawl
        if selecting and self._has_export_file:
            crawl.reading = Reading.of_export_file(crawl)
        elif selecting and self.final_item and not crawl.job.dry_run:
            crawl.reading = Reading.of_site(crawl, self.final_item, SiteApi(crawl, self._complete))
        else:
            crawl.reading = Reading.join(crawl)

    def _fetch_start(self) -> Exchange[None]:
        crawl = self._crawl
        item = Item(crawl.scope.start, origin={"depth": 0})
        crawl.site_info["start"] = item.origin
        fetch = StartPageFetch(crawl, item, self._find_stored)
        try:
            yield from fetch.run()
        except Skip as skip:
            advice = ". Start from that address, or name its host in aliases" if OTHER_HOST in str(skip) else ""
            raise ItemError(f"{skip}{advice}") from None
        assert fetch.final_item
        crawl.settle(SiteInfo(start=item.origin, landing=fetch.final_item.uri))
        self.final_item = fetch.final_item

    def _find_stored(self, url: str) -> Item | None:
        crawl = self._crawl
        return next(crawl.job.project.load([url], hidden=True), None) if crawl.options["conditional"] else None

    def _learn_missing(self, start: Item) -> None:
        """Learn how the site answers for unknown addresses: one with no suffix, and one with the start page's."""
        crawl = self._crawl
        suffix = "" if names_a_file(start.uri) else PurePosixPath(start.uri.partition("?")[0].rpartition("/")[2]).suffix
        urls = [f"{folder_of(start.uri)}{NO_SUCH_PAGE}{ending}" for ending in ("", suffix or ".html")]
        if is_changed_by_scripts(start) and PARAMETER.encode() in start.content:
            urls.append(as_crawled(f"{start.uri}#{'!' * (f'{PARAMETER}!'.encode() in start.content)}/{NO_SUCH_PAGE}"))
        self._complete([partial(self._probe, url) for url in urls if crawl.robots_allow(url)], retries=0)
        missing = crawl.site_info.get("missing", ())
        crawl.site_info["catch_all"] = start.is_page and any(resembles(start.html, start.uri, page) for page in missing)

    def _probe(self, url: str) -> Exchange[None]:
        page = yield from probe(self._crawl, url)
        if page and self.final_item and is_changed_by_scripts(self.final_item):
            run_scripts(self._crawl, page)
        # A site that JavaScript draws gives one shell for every address, real or not.
        if page and not is_javascript_shell(page.html) and ("drawn" not in page.origin or visible_text(page.html)):
            self._crawl.site_info.setdefault("missing", []).append(fingerprint(page.html, page.uri))

    def sitemap_pages(self) -> Iterator[tuple[str, str]]:
        """Yield each page, with its sitemap: one that robots.txt names, or else the one in the usual place."""
        crawl = self._crawl
        home = f"{crawl.scope.home}/"
        named = crawl.robots.rules(home).sitemaps
        waiting = deque((resolve(home, address), f"{home}robots.txt") for address in named or ["sitemap.xml"])
        read: set[str] = set()
        while waiting and len(read) < MAX_SITEMAPS:
            url, referrer = waiting.popleft()
            if url is None or url in read:
                continue
            read.add(url)
            guessed = not named and len(read) == 1
            if crawl.scope.is_foreign(url) or (guessed and not crawl.robots_allow(url)):
                if not guessed:
                    crawl.job.omit(url, "A sitemap on another host", referrer)
                continue
            try:
                pages, sitemaps = self._read_sitemap(url, retries=0 if guessed else None)
            except ValueError as error:
                if not guessed:
                    crawl.log.warning("The sitemap %s could not be read: %s", url, error)
                    crawl.job.omit(url, "A sitemap that could not be read", referrer)
                continue
            crawl.job.omit(url, "A sitemap, which is read but not stored", referrer)
            waiting.extend((resolve(url, address), url) for address in sitemaps)
            yield from ((page, url) for address in pages if (page := resolve(url, address)))

    def _read_sitemap(self, url: str, retries: int | None) -> tuple[list[str], list[str]]:
        bodies: list[bytes] = []

        def download() -> Exchange[None]:
            chain = RedirectChain(self._crawl, url)
            yield from chain.make(self._crawl.scope.is_foreign)
            if chain.response is None:
                raise FetchError(f"It redirects to {chain.url}")
            bodies.append(chain.response.raise_for_status().body)

        if error := self._complete([download], retries)[0]:
            raise ValueError(error)
        return parse_sitemap(bodies[0])

    def _complete(
        self, makers: Sequence[Callable[[], Exchange[None]]], retries: int | None = None
    ) -> list[Exception | None]:
        """Run exchanges to their ends, and return how each failed. Nothing else is waiting, so retries may sleep."""
        crawl = self._crawl
        retries = crawl.options["retries"] if retries is None else retries
        waiting = deque((0, maker) for maker in makers)
        fetcher = Fetcher(
            crawl.transport,
            crawl.throttle,
            crawl.options["concurrency"],
            lambda: ((attempt := waiting.popleft()), attempt[1]()) if waiting else None,
        )
        errors: list[Exception | None] = []
        while len(errors) < len(makers):
            crawl.job.checkpoint()
            if (ended := fetcher.take()) is None:
                continue
            (failures, maker), error = ended
            if error and not isinstance(error, FetchError | ItemError):
                raise error
            passing = isinstance(error, FetchError) and error.transient and failures < retries
            if passing and isinstance(error, FetchError) and (wait := back_off(error, failures + 1)) <= MAX_PAUSE:
                crawl.throttle.hold(wait)
                waiting.append((failures + 1, maker))
            else:
                errors.append(error)
        return errors
