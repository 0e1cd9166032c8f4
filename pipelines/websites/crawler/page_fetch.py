"""Fetching one URL: get it, judge the answer, and fill in its item."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from pipelines.http.messages import FetchError, Response
from pipelines.http.urls import folder_of, is_index, origin_of
from pipelines.sdk import Item, ItemError, Skip, Source
from pipelines.websites.crawler import access
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.detection import PageFingerprint, resembles
from pipelines.websites.crawler.drawing import run_scripts
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.redirects import RedirectChain, is_large
from pipelines.websites.crawler.scope import OTHER_HOST, names_a_file
from projects.large_files import Content, checksum

# How an item was found, which the end of its redirects inherits.
FOUND_BY = (
    "referrer", "depth", "embedded", "borrowed", "listed", "vouched", "link", "view_of", "offers", "echoes",
    "referrer_checksum", "empty_run", "via",
)  # fmt: skip
UNKEPT_HEADERS = re.compile(
    r"cookie|auth|token|session|api-?key|^(?:date|connection|keep-alive|accept-ranges|content-length)$|-encoding$"
)
LOOKS_LIKE_HTML = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body|title|script|div|p|h1|!--)")


class PageFetch:
    """`run` leaves in `final_item` the item with content: the visited one, or a new one if a redirect led elsewhere.

    It raises `FetchError` or `ItemError` for a failure, and `Skip` if there is nothing to take.
    """

    chain: RedirectChain

    def __init__(self, crawl: Crawl, item: Item, stored: Callable[[str], Item | None]) -> None:
        self.crawl, self.item, self._stored = crawl, item, stored
        self.final_item: Item | None = None
        self._anywhere = "embedded" in item.origin or "listed" in item.origin

    def run(self) -> Exchange[None]:
        crawl = self.crawl
        if crawl.credentials.given:
            yield from access.signed_in(crawl, self._fetch)
        else:
            yield from self._fetch()
            self.chain.keep_cookies()
        chain, origin = self.chain, self.item.origin
        if chain.hops:
            origin["redirects"] = chain.hops
        if chain.url != self.item.uri:
            origin["location"] = chain.url
        if chain.response is None:
            self._end_short()
            return
        origin["status"] = chain.response.status
        if self.final_item is None:
            origin["headers"] = _kept_headers(chain.response)
            self._fail(chain.response)
            return
        if self.final_item.is_page:
            self._draw(self.final_item)
            self._judge_page(self.final_item)
        if crawl.credentials.given:
            yield from self._mark_private(self.final_item)
        crawl.arrived.add(chain.url)
        if self.final_item is not self.item:
            self._note_redirect()

    def _fetch(self) -> Exchange[tuple[RedirectChain, Item | None]]:
        origin = self.item.origin
        self.chain = chain = RedirectChain(
            self.crawl, origin.get("via", self.item.uri), origin.get("referrer"), self._stored
        )
        chain.takes_files = True
        yield from chain.make(self._stops_at)
        self.final_item = self._fill(chain.response) if chain.response and (chain.response.ok or chain.stored) else None
        return chain, self.final_item

    def _stops_at(self, url: str) -> bool:
        crawl = self.crawl
        # What redirects to a login page must be judged by that page.
        if url in crawl.arrived and url != self.item.uri and not access.mentions_login(url):
            return not any(url == missing["url"] for missing in crawl.site_info.get("missing", ()))
        return access.is_sent_to_login(crawl, self.chain) or self.skip_reason(url) is not None

    def skip_reason(self, url: str) -> str | None:
        """Return why a redirect to the URL is not followed."""
        return self.crawl.skip_reason(
            url, anywhere=self._anywhere or names_a_file(url), borrowed="borrowed" in self.item.origin
        )

    def _fill(self, response: Response) -> Item:
        item, chain = self.item, self.chain
        if chain.url != item.uri:
            inherited = {name: item.origin[name] for name in FOUND_BY if name in item.origin}
            item = Item(chain.url, origin=inherited | {"redirects": chain.hops})
        headers = _kept_headers(response)
        if chain.stored:
            headers = chain.stored.origin.get("headers", {}) | headers
        item.origin.update(status=response.status, headers=headers)
        self._put_content(item)
        return item

    def _put_content(self, item: Item) -> None:
        source = self.chain.source()
        item.source = source if source.content_type else Source(source.content, _guess_type(item.uri, source.content))
        item.replace(*item.source)
        item.origin["checksum"] = checksum(source.content)

    def _mark_private(self, item: Item) -> Exchange[None]:
        """Mark the item if it is private. Many fetches may wait for that at once, so a large file is put down."""
        if put_down := not item.is_page and is_large(item):
            item.content, item.source = b"", None
        if (yield from access.is_private(self.crawl, item)):
            item.metadata["private"] = True
        if put_down:
            self._put_content(item)

    def _draw(self, page: Item) -> None:
        if self.crawl.scope.is_foreign(page.uri):
            raise Skip(OTHER_HOST)
        run_scripts(self.crawl, page)
        if "drawn" in page.origin:
            page.origin["checksum"] = checksum(page.content)

    def _judge_page(self, page: Item) -> None:
        if access.is_login_page(page) and not access.mentions_login(self.item.uri):
            raise ItemError("This needs a login: the site answers with its login page")
        if any(resembles(page.html, page.uri, missing) for missing in self._not_found_pages()):
            self.item.origin["soft_404"] = True
            raise ItemError('Soft 404: the site answers with its "not found" page')
        if not self._anywhere and names_a_file(page.uri) and (reason := self.page_skip_reason(page.uri)):
            raise Skip(reason)

    def page_skip_reason(self, url: str) -> str | None:
        return self.crawl.scope.skip_reason(url, anywhere=False)

    def _not_found_pages(self) -> list[PageFingerprint]:
        """Return the "not found" pages to compare with. A real page that serves as one, such as home, has none."""
        if not (missing := self.crawl.site_info.get("missing")):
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
            if self.chain.statuses:
                error.args = (f"{error}, after a redirect",)
            raise

    def _end_short(self) -> None:
        """End an item whose redirects stop at a page that has been had already, or that may not be fetched."""
        self._note_redirect()
        if reason := self.skip_reason(self.chain.url):
            self.crawl.job.omit(self.chain.url, reason, self.item.uri)
            raise Skip(f"Redirects to {self.chain.url}. {reason}")

    def _note_redirect(self) -> None:
        self.item.origin.pop("status", None)
        if self.chain.statuses:
            self.item.origin["status"] = self.chain.statuses[0]


class StartPageFetch(PageFetch):
    """The start URL's. Wherever on the site it leads is in scope."""

    def skip_reason(self, url: str) -> str | None:
        if origin_of(url) not in self.crawl.scope.origins:
            return OTHER_HOST
        return None if self.crawl.robots_allow(url) else self.crawl.skip_reason(url, anywhere=True)

    def page_skip_reason(self, url: str) -> str | None:
        return None

    def _draw(self, page: Item) -> None:
        """That waits until the site's CMS and its address are known."""


@lru_cache(maxsize=512)
def _is_kept(header: str) -> bool:
    return not UNKEPT_HEADERS.search(header)


def _kept_headers(response: Response) -> dict[str, str]:
    return {name: value for name, value in response.headers.items() if _is_kept(name)}


def _guess_type(url: str, body: Content) -> str:
    """Return the media type, for a server that does not say."""
    from mimetypes import guess_type

    if LOOKS_LIKE_HTML.match(body[:512]):
        return "text/html"
    media_type, compression = guess_type(url.partition("?")[0])
    return media_type if media_type and not compression else "application/octet-stream"
