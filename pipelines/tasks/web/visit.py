"""One URL's visit: fetch it, judge the answer, and fill in its item."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from zlib import crc32

from pipelines.sdk import Item, ItemError, Skip, Source
from pipelines.tasks.web import access
from pipelines.tasks.web.crawl import Crawl
from pipelines.tasks.web.fetcher import Exchange
from pipelines.tasks.web.messages import FetchError, Response
from pipelines.tasks.web.scope import OTHER_HOST, names_a_file
from pipelines.tasks.web.symptoms import Likeness, resembles
from pipelines.tasks.web.trip import Trip, is_large
from pipelines.tasks.web.urls import folder_of, is_index, origin_of

# How an item was found, which the end of its redirects inherits.
FOUND_BY = ("referrer", "depth", "embedded", "listed", "echoes", "referrer_checksum", "empty_run", "via")
UNKEPT_HEADERS = re.compile(
    r"cookie|auth|token|session|api-?key|^(?:date|connection|keep-alive|accept-ranges|content-length)$|-encoding$"
)
LOOKS_LIKE_HTML = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|title|script|div|p|h1|!--)")


class Visit:
    """`run` leaves in `arrival` the item with content: the visited one, or a new one if a redirect led elsewhere.

    It raises `FetchError` or `ItemError` for a failure, and `Skip` if there is nothing to take.
    """

    trip: Trip

    def __init__(self, crawl: Crawl, item: Item, stored: Callable[[str], Item | None]) -> None:
        self.crawl, self.item, self._stored = crawl, item, stored
        self.arrival: Item | None = None
        self._anywhere = "embedded" in item.origin or "listed" in item.origin

    def run(self) -> Exchange[None]:
        crawl = self.crawl
        if crawl.credentials.given:
            yield from access.signed_in(crawl, self._fetch)
        else:
            yield from self._fetch()
            self.trip.keep_cookies()
        trip, origin = self.trip, self.item.origin
        if trip.hops:
            origin["redirects"] = trip.hops
        if trip.url != self.item.uri:
            origin["location"] = trip.url
        if trip.response is None:
            self._end_short()
            return
        origin["status"] = trip.response.status
        if self.arrival is None:
            origin["headers"] = _kept_headers(trip.response)
            self._fail(trip.response)
            return
        if self.arrival.is_page:
            self._judge_page(self.arrival)
        if crawl.credentials.given:
            yield from self._mark_private(self.arrival)
        if not access.mentions_login(trip.url):  # What redirects to a login page must be judged by that page.
            crawl.arrived.add(trip.url)
        if self.arrival is not self.item:
            self._note_redirect()

    def _fetch(self) -> Exchange[tuple[Trip, Item | None]]:
        origin = self.item.origin
        self.trip = trip = Trip(self.crawl, origin.get("via", self.item.uri), origin.get("referrer"), self._stored)
        yield from trip.make(self._stops_at)
        self.arrival = self._fill(trip.response) if trip.response and (trip.response.ok or trip.stored) else None
        return trip, self.arrival

    def _stops_at(self, url: str) -> bool:
        crawl = self.crawl
        if url in crawl.arrived and url != self.item.uri:
            return not any(url == missing["url"] for missing in crawl.findings.get("missing", ()))
        return access.is_sent_to_login(crawl, self.trip) or self.objection(url) is not None

    def objection(self, url: str) -> str | None:
        """Why a redirect to the URL is not followed."""
        return self.crawl.objection(url, anywhere=self._anywhere or names_a_file(url))

    def _fill(self, response: Response) -> Item:
        item, trip = self.item, self.trip
        if trip.url != item.uri:
            inherited = {name: item.origin[name] for name in FOUND_BY if name in item.origin}
            item = Item(trip.url, origin=inherited | {"redirects": trip.hops})
        headers = _kept_headers(response)
        if trip.stored:
            headers = trip.stored.origin.get("headers", {}) | headers
        item.origin.update(status=response.status, headers=headers)
        self._put_content(item)
        return item

    def _put_content(self, item: Item) -> None:
        source = self.trip.source()
        item.source = source if source.content_type else Source(source.content, _guess_type(item.uri, source.content))
        item.replace(*item.source)
        item.origin["checksum"] = crc32(source.content)

    def _mark_private(self, item: Item) -> Exchange[None]:
        """Many visits may wait for the stranger's answer at once, so a large file is put down meanwhile."""
        if put_down := not item.is_page and is_large(item):
            item.content, item.source = b"", None
        if (yield from access.is_private(self.crawl, item)):
            item.metadata["private"] = True
        if put_down:
            self._put_content(item)

    def _judge_page(self, page: Item) -> None:
        if access.is_login_page(page) and not access.mentions_login(self.item.uri):
            raise ItemError("This needs a login: the site answers with its login page")
        if any(resembles(page.html, page.uri, missing) for missing in self._not_found_pages()):
            self.item.origin["soft_404"] = True
            raise ItemError('Soft 404: the site answers with its "not found" page')
        if not self._anywhere and names_a_file(page.uri) and (reason := self.page_objection(page.uri)):
            raise Skip(reason)

    def page_objection(self, url: str) -> str | None:
        return self.crawl.scope.objection(url, anywhere=False)

    def _not_found_pages(self) -> list[Likeness]:
        """A site may show a real page, its home above all, for unknown addresses. That page is not a soft 404."""
        if not (missing := self.crawl.findings.get("missing")):
            return []
        scope = self.crawl.scope
        asked = scope.at_home(self.item.uri)
        homes = folder_of(scope.landing), f"{scope.home}/"
        if asked == scope.landing or f"{asked}/" in homes or (is_index(asked) and folder_of(asked) in homes):
            return []
        return [page for page in missing if page["url"] != asked]

    def _fail(self, response: Response) -> None:
        try:
            response.raise_for_status()
        except FetchError as error:
            if self.trip.statuses:
                error.args = (f"{error}, after a redirect",)
            raise

    def _end_short(self) -> None:
        """The trip stopped at a page that has been had already, or at one that may not be fetched."""
        self._note_redirect()
        if reason := self.objection(self.trip.url):
            self.crawl.job.omit(self.trip.url, reason, self.item.uri)
            raise Skip(f"Redirects to {self.trip.url}. {reason}")

    def _note_redirect(self) -> None:
        self.item.origin.pop("status", None)
        if self.trip.statuses:
            self.item.origin["status"] = self.trip.statuses[0]


class FirstVisit(Visit):
    """The start URL's. Wherever on the site it leads is in scope."""

    def objection(self, url: str) -> str | None:
        if origin_of(url) not in self.crawl.scope.origins:
            return OTHER_HOST
        return None if self.crawl.robots_allow(url) else self.crawl.objection(url, anywhere=True)

    def page_objection(self, url: str) -> str | None:
        return None


@lru_cache(maxsize=512)
def _is_kept(header: str) -> bool:
    return not UNKEPT_HEADERS.search(header)


def _kept_headers(response: Response) -> dict[str, str]:
    return {name: value for name, value in response.headers.items() if _is_kept(name)}


def _guess_type(url: str, body: bytes) -> str:
    """For a server that does not say."""
    from mimetypes import guess_type

    if LOOKS_LIKE_HTML.match(body, 0, 512):
        return "text/html"
    media_type, compression = guess_type(url.partition("?")[0])
    return media_type if media_type and not compression else "application/octet-stream"
