"""Endless series end by themselves, and finite ones are taken whole, however dull."""

import re
import time
from datetime import date, timedelta
from itertools import cycle

import pytest

from pipelines.websites.crawler import endless_series
from tests.support.loopback import Reply, image, page, redirect

LAST = 60
THIS_YEAR = time.gmtime().tm_year


@pytest.fixture
def short_runs(monkeypatch):
    for name, value in {"EMPTY_RUN": 8, "UNREAD_RUN": 2, "EMPTY_DATES": 8}.items():
        monkeypatch.setattr(endless_series, name, value)


def number_in(asked):
    return int(re.search(r"-?\d+", asked.path)[0])


def case(number, *links, body="Received 3 March 2011. Fee: 120.50"):
    return page(f"Case {number}", f"?id={number - 1}" if number > 1 else "/", *links, body=body)


BEYOND_THE_LAST = {
    "404": lambda n: Reply(status=404),
    "crash": lambda n: Reply(status=500),
    "sent-home": lambda n: redirect("/", 302),
    "the-last-again": lambda n: case(LAST),
    "no-next": case,
    "says-so": lambda n: case(n, f"?id={n + 1}", body="No such case, of 2011 or 2012."),
    "blank-form": lambda n: case(n, f"?id={n + 1}", body="Received. Fee: 0.00"),
}


@pytest.mark.parametrize("beyond", BEYOND_THE_LAST)
def test_records_that_differ_only_in_numbers_are_all_reached_by_next(serve, crawl, short_runs, beyond):
    def record(asked):
        n = number_in(asked)
        return case(n, f"?id={n + 1}") if n <= LAST else BEYOND_THE_LAST[beyond](n)

    got = crawl(serve({"/": page("Home", "/case?id=1"), "/case*": record}), retries=0)
    assert {f"/case?id={n}" for n in range(1, LAST + 1)} <= got.documents.keys()
    assert len(got.documents) < LAST + 15


def test_numbers_that_look_like_years_are_no_calendar(serve, crawl, short_runs):
    numbers = range(THIS_YEAR - 20, THIS_YEAR + 40)
    routes = {f"/agenda/{n}": page(f"Agenda {n}", n + 1) for n in numbers}
    assert routes.keys() <= crawl(serve({"/": page("Home", min(routes))} | routes)).documents.keys()


def test_photo_pages_go_on_for_as_long_as_they_have_photos(serve, crawl, short_runs):
    def photo(asked):
        n = number_in(asked)
        return page(f"Photo {n}", f"?id={n + 1}", body=f"<img src=/i/{n}.png>" * (n <= LAST))

    got = crawl(serve({"/": page("Home", "/photo?id=1"), "/photo*": photo, "/i/*": image()}))
    assert f"/i/{LAST}.png" in got.documents and len(got.documents) < 2 * LAST + 15


@pytest.mark.parametrize("way", ["next", "index", "sitemap"])
def test_minutes_that_differ_only_in_dates_are_all_reached(serve, crawl, short_runs, way):
    paths = [f"/minutes/{date(1998, 1, 5) + timedelta(weeks=9 * n)}" for n in range(LAST)]
    routes = {path: page(f"Minutes of {path[-10:]}", *paths[n + 1 : n + 2]) for n, path in enumerate(paths)}
    routes["/"] = page("Home", *{"next": paths[:1], "index": ["/list?year=1998"], "sitemap": []}[way])

    def index(asked):  # For any year at all.
        year = number_in(asked)
        return page(
            f"{year}", f"?year={year - 1}", f"?year={year + 1}", paths[-1], *(p for p in paths if f"/{year}-" in p)
        )

    site = serve(routes | {"/list*": index})
    if way == "index":
        site.routes |= {path: page(f"Minutes of {path[-10:]}") for path in paths}
    if way == "sitemap":
        site.routes["/sitemap.xml"] = Reply("\n".join(site.origin + path for path in paths[::20]), "text/plain")
    got = crawl(site)
    assert set(paths) <= got.documents.keys() and len(got.documents) < LAST + 40


EVENTS = {f"{THIS_YEAR}-05": "regatta", f"{THIS_YEAR + 1}-09": "pageant", f"{THIS_YEAR - 2}-02": "flood"}


def calendar(serve, aside=lambda: ""):
    def month(asked):
        first = date.fromisoformat(f"{asked.path[-7:]}-01")
        near = [f"?m={first + timedelta(days):%Y-%m}" for days in (-1, 31)]
        event = [f"/events/{name}" for when, name in EVENTS.items() if asked.path.endswith(when)]
        return page(f"{first:%B %Y}", *near, *event, f"/day/{first}", f"/day/{first + timedelta(1)}", body=aside())

    def day(asked):
        today = date.fromisoformat(asked.path[-10:])
        return page(f"{today:%A %d %B}", today + timedelta(1), f"/diary?m={today:%Y-%m}", body="Nothing is planned.")

    routes = {"/": page("Home", f"/diary?m={THIS_YEAR}-01"), "/diary*": month, "/day/*": day}
    return serve(routes | {"/events/*": lambda asked: page(asked.path)})


@pytest.mark.parametrize("aside", [str, time.time, cycle(["Recycle", "Vote", "Cycle"]).__next__])
def test_an_endless_calendar_ends_and_its_events_are_kept(serve, crawl, aside):
    got = crawl(calendar(serve, aside))
    assert {f"/events/{name}" for name in EVENTS.values()} <= got.documents.keys()
    assert len(got.documents) < 500
    assert endless_series.CALENDAR in {row.note for row in got.rows.values()}


def test_a_second_crawl_of_a_calendar_stores_only_what_is_new(serve, crawl, monkeypatch):
    site = calendar(serve)
    first = crawl(site)
    monkeypatch.setattr(endless_series, "EMPTY_DATES", 70)  # How far a crawl gets depends on the order of the answers.
    site.routes[path := f"/diary?m={THIS_YEAR}-03"] = page("March", f"?m={THIS_YEAR}-04", "/events/fair")
    assert crawl(site).versions == first.versions | {path: 2, "/events/fair": 1}


@pytest.mark.parametrize("path", ["/list?p=", "/calendar?offset="])
def test_a_numbered_series_goes_on_while_it_has_news_and_then_ends(serve, crawl, short_runs, path):
    def listing(asked):
        n = number_in(asked)
        return page(f"Page {n}", f"{path}{n + 1}", f"{path}{n}&print=1", body="z" * n if n <= 20 else "")

    got = crawl(serve({"/": page("Home", f"{path}1"), f"{path}*": listing}))
    assert f"{path}25" in got.documents and f"{path}50" not in got.documents
    assert {endless_series.SERIES, endless_series.CALENDAR} & {row.note for row in got.rows.values()}


def test_a_series_that_cannot_be_shown_to_be_endless_ends_at_last(serve, crawl, short_runs, monkeypatch):
    monkeypatch.setattr(endless_series, "DEEPEST", 30)
    routes = {f"/{n}": page(f"Page {n}", n + 1) for n in range(99)}
    assert endless_series.SERIES in {row.note for row in crawl(serve(routes), "/0").rows.values()}
