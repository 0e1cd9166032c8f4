"""The loader that the engine feeds: it fetches a worker's references, many at once."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from functools import partial
from itertools import islice

from pipelines.http.client import back_off
from pipelines.http.messages import MEGABYTE, FetchError, TooLargeError
from pipelines.http.throttle import MAX_PAUSE
from pipelines.sdk import Item, ItemError, Loader, Postpone, Skip
from pipelines.sdk.tasks import Loaded
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.cues import Cues
from pipelines.websites.crawler.family_judge import cues_reason
from pipelines.websites.crawler.fetcher import Exchange, Fetcher
from pipelines.websites.crawler.frontier import Frontier
from pipelines.websites.crawler.page_fetch import FOUND_BY, PageFetch
from pipelines.websites.crawler.scope import OTHER_HOST, names_a_file
from pipelines.websites.crawler.startup import CrawlStartup
from projects.large_files import LargeFile

# Stored documents are read many at a time, which is faster. A larger one is read when its turn comes.
STORED_AT_ONCE, MAX_READ_AHEAD = 50, MEGABYTE // 8
MAX_HELD_PAUSE = 1
MAX_HANDED_ON = 4 * MEGABYTE
KEPT_ON_RETRY = frozenset((*FOUND_BY, "failures"))


class CrawlLoader(Loader):
    """It joins the crawl when it is first given items, since by then the survey has usually been made."""

    def __init__(self, crawl: Crawl, slots: int) -> None:
        self._crawl, self._frontier = crawl, Frontier(crawl)
        crawl.slots = slots
        self._queue: deque[Item] = deque()
        self._fetcher: Fetcher[Item] = Fetcher(crawl.transport, crawl.throttle, slots, self._next)
        self._stored: dict[str, Item | None] = {}

    def add(self, items: Sequence[Item]) -> None:
        crawl = self._crawl
        if crawl.site_info:
            crawl.session.pull()
        elif site_info := crawl.shared.get("findings"):
            crawl.settle(site_info)
            crawl.session.begin()
            if site_info.get("migrating"):
                from pipelines.websites.readers.reading import Reading

                crawl.reading = Reading.join(crawl)
        else:  # A retry or a preview has items without having selected them.
            CrawlStartup(crawl).make(selecting=False)
        self._queue.extend(items)

    def take(self) -> Loaded | None:
        if self._queue and (pause := self._crawl.throttle.pause()) > MAX_HELD_PAUSE:
            return self._queue.pop(), Postpone(pause, "The server asked us to wait")
        if (ended := self._fetcher.take()) and isinstance(error := ended[1], FetchError):
            return ended[0], self._retry_or_fail(ended[0], error)
        return ended

    def _next(self) -> tuple[Item, Exchange[None]] | None:
        if not self._queue or self._crawl.throttle.pause() > MAX_HELD_PAUSE:
            return None
        item = self._queue.popleft()
        return item, self._load(item)

    def _load(self, item: Item) -> Exchange[None]:
        """Give an item its content. The start page and the end of a redirect come with theirs."""
        reading = self._crawl.reading
        if reading and item.is_reference:
            self._lead_on(item, reading.answer(item))
        if item.is_reference:
            if item.uri == self._crawl.scope.start and "start" in self._crawl.site_info:
                self._repeat_startup(item)
            # A retried item still carries what its last fetch learnt.
            item.origin = {name: value for name, value in item.origin.items() if name in KEPT_ON_RETRY}
            fetch = PageFetch(self._crawl, item, self._find_stored)
            if "borrowed" in item.origin:
                yield from _borrow(fetch)
            else:
                yield from self._sample(fetch, cues) if (cues := self._frontier.cues(item)) else fetch.run()
            if "via" in item.origin and (file := fetch.final_item) and isinstance(file.raw, LargeFile):
                # No row can carry it to an address that is new each time, so it keeps the one that it first had.
                file.uri = item.uri
                item.become(file)
            elif fetch.final_item is not item:
                item.found.extend([_handed_on(fetch.final_item, item)] if fetch.final_item else [])
                raise _redirected(fetch.chain.url)
        if reading:
            self._lead_on(item, reading.describe(item))
        yield from self._frontier.follow(item)

    def _lead_on(self, item: Item, url: str | None) -> None:
        """End an item as a redirect, if its CMS says that it only stands for another URL."""
        if url:
            origin = {name: value for name, value in item.origin.items() if name in ("referrer", "depth", "embedded")}
            origin["listed" if "embedded" in origin or names_a_file(url) else "vouched"] = True
            item.found.extend(filter(None, [self._frontier.admit(url, origin)]))
            item.origin["location"] = url
            raise _redirected(url)

    def _sample(self, fetch: PageFetch, cues: Cues) -> Exchange[None]:
        """Fetch a URL that has cues, unless its family has been judged meanwhile. An action may well be refused."""
        judge = self._frontier.judge
        if not cues.rests_on_the_link and (reason := judge.verdict(cues)):
            raise Skip(reason)
        if not cues.is_strong:
            yield from fetch.run()
            return
        try:
            yield from fetch.run()
        except (FetchError, ItemError) as error:
            status = fetch.item.origin.get("status", 0)
            if isinstance(error, FetchError) and (error.transient or not 400 <= status < 500):
                raise
        else:
            if fetch.final_item is fetch.item or not (cues.missing or cues.special):
                return
            if fetch.final_item and not cues.missing:  # Such as a random page, which is no redirect to keep.
                fetch.item.found.append(fetch.final_item)
        fetch.item.origin.pop("location", None)
        fetch.item.origin.pop("redirects", None)
        judge.count(cues, reason := cues_reason(cues))
        raise Skip(reason)

    def _repeat_startup(self, start: Item) -> None:
        """End the start URL's row as the crawl's startup found it, without a second fetch."""
        site_info = self._crawl.site_info
        start.origin = dict(site_info["start"])
        if "failure" in site_info:
            raise ItemError(site_info["failure"])
        if site_info["landing"] != start.uri:
            raise _redirected(site_info["landing"])

    def _find_stored(self, url: str) -> Item | None:
        if not (self._crawl.site_info["recrawl"] and self._crawl.options["conditional"]):
            return None
        load = partial(self._crawl.job.project.load, hidden=True)
        if url not in self._stored:
            if len(self._stored) > STORED_AT_ONCE:
                self._stored.clear()
            ahead = {url, *(item.uri for item in islice(self._queue, STORED_AT_ONCE - 1))} - self._stored.keys()
            self._stored |= dict.fromkeys(ahead) | {each.uri: each for each in load(ahead, max_size=MAX_READ_AHEAD)}
        return self._stored.pop(url) or next(load([url]), None)

    def _retry_or_fail(self, item: Item, error: FetchError) -> Exception:
        # Not `item.attempts`, since waiting out a pause that another URL met is no failure.
        failures = item.origin.pop("failures", 0) + 1
        told_to_slow_down = error.response is not None and error.response.status == 429
        wait = back_off(error, failures)
        if isinstance(error, TooLargeError):
            item.origin["too_large"] = True
        if not error.transient or failures > self._crawl.options["retries"] + told_to_slow_down:
            return ItemError(str(error))
        if wait > MAX_PAUSE:
            return ItemError(f"{error}, and the server asks for a longer wait than {MAX_PAUSE} s")
        item.origin["failures"] = failures
        return Postpone(wait, str(error))


def _borrow(fetch: PageFetch) -> Exchange[None]:
    """Fetch a file from another host. If that fails, the site has not: its pages go on naming the file where it is."""
    try:
        yield from fetch.run()
    except (FetchError, ItemError) as error:
        fetch.crawl.log.warning("%s is left on its host: %s", fetch.item.uri, error)
        fetch.item.origin = {"referrer": fetch.item.origin["referrer"]}
        raise Skip(OTHER_HOST) from None


def _handed_on(final_item: Item, redirect: Item) -> Item:
    """The end of a redirect, as a new item. Content is copied several times on its way into a row, so a large file
    is fetched again instead: by way of the redirect, which may be what grants it.
    """
    if final_item.size <= MAX_HANDED_ON or "via" in redirect.origin:
        return final_item
    final_item.content, final_item.source = b"", None  # The redirect's traceback keeps the fetch alive.
    return Item(final_item.uri, origin=final_item.origin | {"via": redirect.uri})


def _redirected(location: str) -> Skip:
    return Skip(f"Redirects to {location}", bin="redirected")
