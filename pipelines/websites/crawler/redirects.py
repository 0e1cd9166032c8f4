"""Following a URL's redirects to the answer at their end."""

from __future__ import annotations

from collections.abc import Callable

from pipelines.http.client import MAX_REDIRECTS, destination
from pipelines.http.messages import LARGE_BODY, FetchError, Response
from pipelines.http.urls import origin_of
from pipelines.sdk import Item, Source
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.routes import split_route
from projects.large_files import checksum

MADE_UP = "CPF's own probe of how the site answers an unknown address"
UNKNOWN_GOES_TO = "Where the site sends unknown addresses"
NO_SUCH_PAGE = "cpf-no-such-page-7c41e9"
VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class RedirectChain:
    """After `make`, `url` is where the chain ended, `hops` the URLs that led on, and `statuses` their answers.

    A chain that `stop` ends at a hop has no `response`. One that ends in 304 has the `stored` document that is current.
    """

    takes_files = False  # It may end in a large file.

    def __init__(
        self, crawl: Crawl, uri: str, referrer: str | None = None, stored: Callable[[str], Item | None] = lambda _: None
    ) -> None:
        self.crawl, self.uri, self._referrer, self._find_stored = crawl, uri, referrer, stored
        self.url = uri
        self.hops: list[str] = []
        self.statuses: list[int] = []
        self.response: Response | None = None
        self.stored: Item | None = None
        self._generation = crawl.session.generation
        self._cookies_before = self._cookies = crawl.session.cookies

    def keep_cookies(self) -> None:
        """Share the cookies that the redirects set with the whole job."""
        if self._cookies is not self._cookies_before:
            self.crawl.session.keep(self._generation, self._cookies_before, self._cookies)

    def source(self) -> Source:
        """Return what the chain ended in. A large one is read anew each time, so that waiting chains stay small."""
        assert self.response
        if self.stored is None:
            return Source(self.response.raw, self.response.headers.get("content-type", ""))
        stored = self._find_stored(self.url) if self.stored.is_reference else self.stored
        if stored is None:
            raise FetchError("The stored document was erased meanwhile", transient=True)
        return _source_of(stored)

    def make(self, stop: Callable[[str], object]) -> Exchange[None]:
        """Follow the chain. An alias is asked for on the site's own origin first, so that a page is stored once."""
        at_home = self.crawl.scope.at_home(self.uri)
        if at_home != self.uri:
            self.hops.append(self.uri)
            self.url = at_home
            if not stop(at_home):
                yield from self._follow(at_home, stop)
            if self.statuses or not self.response or self.response.status not in (404, 410):
                return
            self.hops.clear()
        self.url = self.uri
        yield from self._follow(self.uri, stop)

    def _follow(self, target: str, stop: Callable[[str], object]) -> Exchange[None]:
        """Follow redirects. A target is asked for as it is written, session id and all, but is named without."""
        crawl = self.crawl
        while True:
            if crawl.options["robots"] != "ignore" and (fault := crawl.robots.rules(target).fault):
                raise FetchError(fault)
            self.response = None
            stored = self._find_stored(self.url)
            headers = crawl.referer(target, self._referrer)
            if stored:
                headers |= _conditions(stored)
                if is_large(stored):
                    stored = Item(stored.uri, origin=stored.origin)
            request = crawl.request(split_route(target)[0], headers, self._cookies)
            request.max_file_bytes = crawl.max_file_bytes if self.takes_files else 0
            response = yield request
            if "set-cookie" in response.headers and origin_of(target) in crawl.scope.origins:
                self._cookies = response.cookies
            if response.location is None:
                self.response, self.stored = response, stored if response.status == 304 else None
                return
            self.hops.append(self.url)
            self.statuses.append(response.status)
            target = destination(response)
            self.url = crawl.clean(target)
            # A site may send us away for a cookie and back again, so only a third request shows a loop.
            if self.hops.count(self.url) > 2 or len(self.hops) > MAX_REDIRECTS:
                raise FetchError(f"Redirect loop: {' -> '.join(list(dict.fromkeys(self.hops))[:5])} -> ...")
            if stop(self.url):
                return


def probe(crawl: Crawl, url: str) -> Exchange[Item | None]:
    """Return the page, if any, that the site gives for a made-up URL."""
    chain = RedirectChain(crawl, url)
    crawl.job.omit(url, MADE_UP)
    yield from chain.make(lambda hop: crawl.skip_reason(hop, anywhere=True))
    for hop in {*chain.hops, chain.url} - {url}:
        crawl.job.omit(hop, MADE_UP if NO_SUCH_PAGE in hop else UNKNOWN_GOES_TO, url)
    if not (chain.response and chain.response.ok):
        return None
    page = Item(chain.url, chain.response.body, chain.response.headers.get("content-type", ""))
    return page if page.is_page else None


def is_large(item: Item) -> bool:
    return item.size > LARGE_BODY


def _source_of(stored: Item) -> Source:
    return stored.source or Source(stored.raw, stored.content_type)


def _conditions(stored: Item) -> dict[str, str]:
    """Return the headers that ask "has this changed?", unless scripts or a person replaced the stored source."""
    if "drawn" in stored.origin or stored.origin.get("checksum") != checksum(_source_of(stored).content):
        return {}
    headers = stored.origin.get("headers", {})
    return {asked: headers[name] for name, asked in VALIDATORS.items() if name in headers}
