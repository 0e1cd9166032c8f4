"""Who may see a page: noticing that a session has ended, and that a page is closed to strangers."""

from __future__ import annotations

from collections.abc import Callable

from pipelines.sdk import Item, JobError, Skip
from pipelines.sdk.markup import parse_html
from pipelines.tasks.web.crawl import Crawl
from pipelines.tasks.web.fetcher import Exchange
from pipelines.tasks.web.login_form import LOGIN_URL, find_login_form
from pipelines.tasks.web.messages import PASSING_STATUSES, FetchError, Request
from pipelines.tasks.web.symptoms import share_shown
from pipelines.tasks.web.trip import Trip
from pipelines.tasks.web.urls import is_index, origin_of

Fetch = Callable[[], Exchange[tuple[Trip, Item | None]]]
MOST_RENEWALS_A_VISIT = 4
# A stranger who sees less than this much of a page's words is being shown a refusal or a teaser.
PUBLIC_SHARE = 0.9


def names_login(url: str) -> bool:
    return LOGIN_URL.search(url.partition("?")[0], len(origin_of(url))) is not None


def is_login_page(page: Item) -> bool:
    """A page that is for logging in, as against one that has a login box beside its content."""
    return LOGIN_URL.search(page.uri, len(origin_of(page.uri))) is not None and find_login_form(page.html) is not None


def is_sent_to_login(crawl: Crawl, trip: Trip) -> bool:
    """A login form may be on the home page, to which sites redirect for other reasons too."""
    if not (crawl.credentials.given and trip.statuses) or names_login(trip.uri):
        return False
    if crawl.session.login_url:
        return crawl.session.is_login_url(trip.url) and (names_login(trip.url) or not is_index(trip.url))
    return names_login(trip.url)


def signed_in(crawl: Crawl, fetch: Fetch) -> Exchange[None]:
    """Fetch as the job's user. If the site no longer knows us, log in again; if we cannot, fail the job."""
    session, renewed = crawl.session, 0
    for _ in range(MOST_RENEWALS_A_VISIT):
        generation = session.generation
        trip, arrival = yield from fetch()
        if not _is_refused(crawl, trip, arrival):
            return
        if session.is_login_url(trip.uri) or (arrival and trip.uri == arrival.uri and is_login_page(arrival)):
            raise Skip("The login page")
        if not session.login_url:
            yield from _without_renewal(crawl, trip, arrival)
            return
        if generation == session.generation == renewed:
            break
        session.renew(generation)
        renewed = session.generation
    if trip.response and not trip.response.ok:
        trip.response.raise_for_status()
    # Another worker's login may have ended ours, so this is worth a later try.
    raise FetchError("The site asks for a login here even after a new one: the user may lack access", transient=True)


def _is_refused(crawl: Crawl, trip: Trip, arrival: Item | None) -> bool:
    if origin_of(trip.uri) not in crawl.scope.origins:
        return False
    if trip.response is None:
        return is_sent_to_login(crawl, trip)
    if arrival is None:
        return trip.response.status in (401, 403)
    return arrival.is_page and crawl.session.asks_for_login(arrival.html)


def note_witness(crawl: Crawl, url: str) -> None:
    """Remember one private page. While it can be fetched, the session is alive."""
    if not crawl.has_witness:
        crawl.shared.set("witness", url)
        crawl.has_witness = True


def _without_renewal(crawl: Crawl, trip: Trip, arrival: Item | None) -> Exchange[None]:
    """Tell a page that this user may not see from the end of the session, by a page that the user could see."""
    if url := crawl.shared.get("witness"):
        witness = Trip(crawl, url)
        yield from witness.make(lambda _: True)
        response = witness.response
        if response and response.status in PASSING_STATUSES:
            response.raise_for_status()
        alive = bool(response and response.ok)
        if response and alive and "html" in response.media_type:
            alive = not crawl.session.asks_for_login(parse_html(response.body, response.charset or ""))
    else:
        is_start = trip.uri == crawl.scope.start
        alive = not (crawl.credentials.has_cookies and (is_start or trip.response is None))
    if not alive:
        raise JobError(
            f"The site refuses {trip.uri}: the session has ended, or the credentials are no longer accepted. "
            "Give new ones, or set login_url so that the crawler can log in again by itself."
        )
    if trip.response is None or (arrival and crawl.credentials.has_cookies):
        raise FetchError("The site asks for a login here: the user may lack access")


def is_private(crawl: Crawl, item: Item) -> Exchange[bool]:
    """Ask for the item again with no cookie and no credential, and see whether a stranger gets the same."""
    if origin_of(item.uri) not in crawl.scope.origins:
        return False
    headers = crawl.credentials.strangers_headers(item.uri)
    response = yield Request(item.uri, headers, "GET" if item.is_page else "HEAD", cookies=False)
    if response.status in (405, 501):
        response = yield Request(item.uri, headers, cookies=False)
    if response.status in PASSING_STATUSES and response.status != 500:  # Old scripts crash without a user.
        response.raise_for_status()
    if not response.ok or (response.media_type or item.media_type) != item.media_type:
        return True
    if not item.is_page or response.body == item.content:
        return False
    theirs = Item(item.uri, response.body, item.content_type).html
    return share_shown(item.html, theirs) < PUBLIC_SHARE
