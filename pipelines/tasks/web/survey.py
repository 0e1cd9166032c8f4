"""The start of a crawl: robots.txt, the login, the start page, the site's "not found" page, and its sitemaps."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from pipelines.sdk import Item, ItemError, JobError, Skip
from pipelines.tasks.web.client import back_off
from pipelines.tasks.web.crawl import Crawl, Findings
from pipelines.tasks.web.fetcher import Exchange, Fetcher
from pipelines.tasks.web.messages import FetchError
from pipelines.tasks.web.pace import LONGEST_PAUSE
from pipelines.tasks.web.scope import OTHER_HOST, names_a_file
from pipelines.tasks.web.sitemaps import parse_sitemap
from pipelines.tasks.web.symptoms import is_javascript_shell, likeness, resembles
from pipelines.tasks.web.trip import NO_SUCH_PAGE, Trip, probe
from pipelines.tasks.web.urls import folder_of, resolve
from pipelines.tasks.web.visit import FirstVisit

MOST_SITEMAPS = 5000


class Survey:
    """`make` saves what it learns for every worker, and leaves the start page, if there is one, in `arrival`."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self.arrival: Item | None = None

    def make(self, *, selecting: bool) -> None:
        """Unless the caller is `selecting`, and so passes `arrival` on, the start URL's row is left its own visit."""
        crawl, start = self._crawl, self._crawl.scope.start
        if not crawl.robots_allow(start):
            raise JobError(f"robots.txt forbids the start URL {start}. For a site of your own, set robots to ignore.")
        crawl.heed_crawl_delay(start)
        if crawl.pace.delay > (crawl.options["delay"] or 0):
            crawl.log.warning(
                "robots.txt asks for %g s between requests. For a site of your own, set robots to ignore-delay.",
                crawl.pace.delay,
            )
        crawl.session.begin()
        [error] = self._complete([self._visit_start])
        if error:
            crawl.findings["failure"] = str(error)
        elif self.arrival and crawl.options["detect_soft_404"]:
            self._learn_missing(self.arrival)
        project = crawl.job.project
        crawl.findings["recrawl"] = any(project.load([crawl.scope.landing], hidden=True)) or any(project.documents())
        if not selecting:
            del crawl.findings["start"]
        crawl.shared.set("findings", crawl.findings)

    def _visit_start(self) -> Exchange[None]:
        crawl = self._crawl
        item = Item(crawl.scope.start, origin={"depth": 0})
        crawl.findings["start"] = item.origin
        visit = FirstVisit(crawl, item, self._find_stored)
        try:
            yield from visit.run()
        except Skip as skip:
            advice = ". Start from that address, or name its host in aliases" if OTHER_HOST in str(skip) else ""
            raise ItemError(f"{skip}{advice}") from None
        assert visit.arrival
        crawl.settle(Findings(start=item.origin, landing=visit.arrival.uri))
        self.arrival = visit.arrival

    def _find_stored(self, url: str) -> Item | None:
        crawl = self._crawl
        return next(crawl.job.project.load([url], hidden=True), None) if crawl.options["conditional"] else None

    def _learn_missing(self, start: Item) -> None:
        """Many sites answer differently for a bare name and for one like their scripts'."""
        crawl = self._crawl
        suffix = "" if names_a_file(start.uri) else PurePosixPath(start.uri.partition("?")[0].rpartition("/")[2]).suffix
        urls = [f"{folder_of(start.uri)}{NO_SUCH_PAGE}{ending}" for ending in ("", suffix or ".html")]
        self._complete([partial(self._probe, url) for url in urls if crawl.robots_allow(url)], retries=0)
        missing = crawl.findings.get("missing", ())
        crawl.findings["catch_all"] = start.is_page and any(resembles(start.html, start.uri, page) for page in missing)

    def _probe(self, url: str) -> Exchange[None]:
        page = yield from probe(self._crawl, url)
        # A site that JavaScript draws gives one shell for every address, real or not.
        if page and not is_javascript_shell(page.html):
            self._crawl.findings.setdefault("missing", []).append(likeness(page.html, page.uri))

    def sitemap_pages(self) -> Iterator[tuple[str, str]]:
        """Each page, with its sitemap: one that robots.txt names, or else the one in the usual place."""
        crawl = self._crawl
        home = f"{crawl.scope.home}/"
        named = crawl.robots.rules(home).sitemaps
        waiting = deque((resolve(home, address), f"{home}robots.txt") for address in named or ["sitemap.xml"])
        read: set[str] = set()
        while waiting and len(read) < MOST_SITEMAPS:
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
            trip = Trip(self._crawl, url)
            yield from trip.make(self._crawl.scope.is_foreign)
            if trip.response is None:
                raise FetchError(f"It redirects to {trip.url}")
            bodies.append(trip.response.raise_for_status().body)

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
            crawl.pace,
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
            if passing and isinstance(error, FetchError) and (wait := back_off(error, failures + 1)) <= LONGEST_PAUSE:
                crawl.pace.hold(wait)
                waiting.append((failures + 1, maker))
            else:
                errors.append(error)
        return errors
