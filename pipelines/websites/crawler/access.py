"""Who may see a page: noticing that a session has ended, and that a page is closed to strangers."""

from __future__ import annotations

from collections.abc import Callable

from pipelines.http.client import destination
from pipelines.http.messages import PASSING_STATUSES, FetchError, Request, Response
from pipelines.http.urls import is_index, origin_of
from pipelines.sdk import Item, JobError, Skip
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.detection import withholds
from pipelines.websites.crawler.drawing import run_scripts
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.login_form import LOGIN_WORD, find_login_form
from pipelines.websites.crawler.redirects import RedirectChain
from pipelines.websites.crawler.routes import split_route

Fetch = Callable[[], Exchange[tuple[RedirectChain, Item | None]]]
MAX_TRIES = 4
REFUSALS = (401, 403)
NO_ACCESS = "The site asks for a login here although we are signed in: the user may lack access"


def names_login(url: str) -> bool:
    return mentions_login(url.partition("?")[0])


def mentions_login(url: str) -> bool:
    """Return whether the URL's path or query has a word for logging in."""
    return LOGIN_WORD.search(url, len(origin_of(url))) is not None


def is_login_page(page: Item) -> bool:
    """Return whether the page is for logging in, as against one that has a login box beside its content."""
    if find_login_form(page.html) is None:
        return False
    title = page.html.select_one("title")
    return mentions_login(page.uri) or bool(title and LOGIN_WORD.search(title.text))


def is_sent_to_login(crawl: Crawl, chain: RedirectChain) -> bool:
    return (
        bool(crawl.credentials.given and chain.statuses) and not names_login(chain.uri) and _is_login(crawl, chain.url)
    )


def _is_login(crawl: Crawl, url: str) -> bool:
    """Return whether the URL is the login page's. Sites redirect to a home page for other reasons too."""
    if crawl.session.login_url:
        return crawl.session.is_login_url(url) and (names_login(url) or not is_index(url))
    return names_login(url)


def _is_refusal(crawl: Crawl, response: Response) -> bool:
    """Return whether the site answers as it does to someone whom it does not know."""
    if response.location is not None:
        return _is_login(crawl, destination(response))
    if response.ok and "html" in response.media_type:
        return crawl.session.asks_for_login(response.html())
    return response.status in REFUSALS


def signed_in(crawl: Crawl, fetch: Fetch) -> Exchange[None]:
    """Fetch as the job's user. If the site no longer knows us, log in again; if we cannot, fail the job.

    The cookies that come with a refusal are not kept: they are those of a new, anonymous session.
    """
    session = crawl.session
    for _ in range(MAX_TRIES):
        generation = session.generation
        chain, final_item = yield from fetch()
        if not _was_refused(crawl, chain, final_item):
            chain.keep_cookies()
            return
        session.pull()
        if session.is_login_url(chain.uri) or (final_item and mentions_login(chain.uri)):
            raise Skip("The login page")
        if generation != session.generation:
            continue
        alive = yield from _is_alive(crawl)
        if not session.login_url:
            _without_renewal(crawl, chain, final_item, alive)
            return
        if not (session.was_just_renewed if alive is None else alive):
            session.renew(generation)
        elif chain.response and not chain.response.ok:
            return
        else:
            raise FetchError(NO_ACCESS)
    raise FetchError("The site ends each session before this page can be had", transient=True)


def _was_refused(crawl: Crawl, chain: RedirectChain, final_item: Item | None) -> bool:
    if origin_of(chain.uri) not in crawl.scope.origins:
        return False
    if chain.response is None:
        return is_sent_to_login(crawl, chain)
    if final_item is None:
        return chain.response.status in REFUSALS
    return final_item.is_page and crawl.session.asks_for_login(final_item.html)


def _is_alive(crawl: Crawl) -> Exchange[bool | None]:
    """Return whether the session still works, by fetching a private page that it once opened. None if there is none."""
    if not (witness := crawl.shared.get("witness")):
        return None
    response = yield crawl.request(witness)
    if response.status in PASSING_STATUSES:
        response.raise_for_status()
    return not _is_refusal(crawl, response)


def _without_renewal(crawl: Crawl, chain: RedirectChain, final_item: Item | None, alive: bool | None) -> None:
    """Handle a refusal when there is no login form: fail the job if the session has ended, or else only the page."""
    has_cookies = crawl.credentials.has_cookies
    if alive is None:
        alive = not (has_cookies and (chain.uri == crawl.scope.start or chain.response is None))
    if not alive:
        raise JobError(
            f"The site refuses {chain.uri}: the session has ended, or the credentials are no longer accepted. "
            "Give new ones, or set login_url so that the crawler can log in again by itself."
        )
    if chain.response is None or (final_item and has_cookies):
        raise FetchError(NO_ACCESS)


def is_private(crawl: Crawl, item: Item) -> Exchange[bool]:
    """Return whether the item is private, by asking for it again with no cookie and no credential."""
    if origin_of(item.uri) not in crawl.scope.origins:
        return False
    headers = crawl.credentials.strangers_headers(item.uri) | crawl.referer(item.uri, item.origin.get("referrer"))
    response = yield Request(split_route(item.uri)[0], headers, "GET" if item.is_page else "HEAD")
    if response.status in (405, 501):
        response = yield Request(item.uri, headers, max_file_bytes=crawl.max_file_bytes)
    if response.status in PASSING_STATUSES and response.status != 500:  # Old scripts crash without a user.
        response.raise_for_status()
    private = _differs(crawl, item, response)
    if private and not crawl.has_witness and _is_refusal(crawl, response):
        crawl.shared.set("witness", item.uri)
        crawl.has_witness = True
    return private


def _differs(crawl: Crawl, item: Item, strangers: Response) -> bool:
    if not strangers.ok or (strangers.media_type or item.media_type) != item.media_type:
        return True
    if not item.is_page or strangers.body == item.content:
        return False
    theirs = Item(item.uri, strangers.body, strangers.headers.get("content-type", item.content_type))
    if "drawn" in item.origin:
        run_scripts(crawl, theirs, as_stranger=True)
    return withholds(theirs.html, item.html)
