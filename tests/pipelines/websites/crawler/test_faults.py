"""Each fault fails its own item, with its cause."""

import gzip
import time
import tracemalloc
from itertools import count, repeat

import pytest
import trustme

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.http.handle import Settings
from pipelines.http.messages import Request
from pipelines.http.transport import Transport
from projects.resources import save_secret
from tests.support import documents, eventually, step, work
from tests.support.loopback import Reply, page, redirect

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def drip(_):
    yield HEAD + b"\r\n"
    for _ in range(300):
        time.sleep(0.1)
        yield b"x"


FAULTS = {
    "dead": (Reply(status=404), "HTTP 404 Not Found"),
    "broken": (Reply(status=500), "HTTP 500"),
    "cut-off": ([HEAD + b"Content-Length: 900\r\n\r\n<p>Half"], "cut off"),
    "cut-off-chunks": ([HEAD + b"Transfer-Encoding: chunked\r\n\r\n4\r\nHalf\r\n"], "cut off"),
    "cut-off-gzip": (Reply(gzip.compress(bytes(range(256)))[:-60], headers={"Content-Encoding": "gzip"}), "damaged"),
    "mute": ([], "without answering"),
    "not-http": ([b"220 mail server ready\r\n\r\n"], "not HTTP"),
    "loop": (redirect("/fault"), "Redirect loop"),
    "to-nowhere": (redirect("http://[bad"), "not an http or https URL"),
    "drip": (drip, "too slow"),
    "large": (Reply(bytes(2_000_000)), "size limit of 1 MB"),
    "large-unannounced": ([HEAD + b"\r\n", bytes(2_000_000)], "size limit of 1 MB"),
    "large-unpacked": (Reply(gzip.compress(bytes(9_000_000)), headers={"Content-Encoding": "gzip"}), "size limit"),
    "bad-gzip": (Reply("not packed at all", headers={"Content-Encoding": "gzip"}), "damaged"),
    "closed-for-a-day": (Reply(status=503, headers={"Retry-After": "86400"}), "HTTP 503"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_own_item_with_its_cause(serve, crawl, fault):
    answer, cause = FAULTS[fault]
    site = serve({"/": page("Home", "/fault", "/fine"), "/fault": answer, "/fine": page("Fine")})
    got = crawl(site, retries=0, timeout=1, max_megabytes=1)
    assert got.documents.keys() == {"/", "/fine"}
    assert got.rows["/fault"].status == "failed" and cause in got.rows["/fault"].error
    assert got.rows["/fault"].origin["referrer"] == site.url


def test_the_limit_of_a_document_is_the_crawls_too(serve, crawl, settings):
    settings.CPF_MAX_DOCUMENT_BYTES = 2 * 2**20
    routes = {"/fits": Reply(bytes(2 * 2**20), "video/mp4"), "/large": [HEAD + b"\r\n", bytes(3_000_000)]}
    got = crawl(serve({"/": page("Home", *routes)} | routes), max_megabytes=500)
    assert got.documents["/fits"].content == routes["/fits"].body
    assert "size limit of 2 MB" in got.rows["/large"].error


@pytest.mark.parametrize("login", [{}, {"username": "clerk", "password": "${secret.word}"}], ids=["open", "login"])
def test_large_files_are_in_memory_one_at_a_time_on_a_crawl_and_a_recrawl(serve, project, run, login):
    size, film = 4_000_000, Reply(bytes(4_000_000), "video/mp4", headers={"ETag": '"1"'})
    site = serve({"/": page("Home", *(f"/get?film={n}" for n in range(12))), "/get*": film})
    save_secret(project, "word", site.origin, "secret")
    steps = step("web-selector", start_url=site.url, concurrency=16, **login), step("store")
    for _ in range(2):
        tracemalloc.start()
        job = run(*steps)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert job.done == 13 and peak < 10 * size  # A commit gathers 16 MB, and compresses a copy.
    assert [each.content for each in documents(project).values()].count(film.body) == 12
    assert [each.status for each in site.requests("/get?film=0") if each.method == "GET"] == [200, 304]


@pytest.mark.parametrize("tickets", [repeat(1), count()], ids=["same-address", "new-address-each-time"])
def test_a_large_file_that_only_a_redirect_grants_is_stored_once(serve, crawl, tickets):
    film, granted = Reply(bytes(5_000_000), "video/mp4"), []
    site = serve({
        "/": page("Home", "get"),
        "/get": lambda _: granted.append(True) or redirect(f"/film.mp4?ticket={next(tickets)}", 302),
        "/film*": lambda _: film if granted and granted.pop() else Reply(status=403),
    })  # fmt: skip
    got = crawl(site)
    assert got.documents.keys() == {"/", "/film.mp4?ticket=1"} and not got.job.failed
    stored = got.documents["/film.mp4?ticket=1"]
    assert stored.content == film.body and stored.origin["redirects"] == [f"{site.url}get"]


def test_a_transfer_does_not_time_out_while_the_worker_is_busy_with_something_else(serve):
    site = serve({"/": lambda _: time.sleep(0.1) or page("Home")})
    transport = Transport(lambda *_: True, Settings(timeout=0.8, patience=0.8))
    transport.start(Request(site.url), None)
    transport.finished(wait=0)
    time.sleep(1)
    [(_, response)] = eventually(lambda: transport.finished(wait=0.1))
    transport.close()
    assert response.status == 200


def test_a_passing_fault_is_retried_after_other_work_and_a_lasting_one_is_given_up(serve, crawl):
    answers = iter([[], Reply(status=502), page("Flaky")])
    site = serve({
        "/": page("Home", "/a-flaky", "/b-down", "/c-dead", "/d-fine"),
        "/a-flaky": lambda _: next(answers),
        "/b-down": Reply(status=503),
        "/d-fine": page("Fine"),
    })  # fmt: skip
    got = crawl(site, concurrency=1, retries=2)
    assert got.documents.keys() == {"/", "/a-flaky", "/d-fine"}
    assert (len(site.requests("/b-down")), len(site.requests("/c-dead"))) == (3, 1)
    assert site.requests("/d-fine")[0].time < site.requests("/a-flaky")[-1].time


def test_retry_after_holds_back_the_whole_crawl_and_costs_other_urls_no_attempt(serve, crawl):
    answers = iter([Reply(status=429, headers={"Retry-After": "2"}), page("A")])
    site = serve({"/": page("Home", *"abc"), "/a": lambda _: next(answers), "/b": page("B"), "/c": page("C")})
    assert len(crawl(site, concurrency=1, retries=0).documents) == 4
    refused = site.requests("/a")[0]
    assert all(each.time - refused.time > 1.9 for each in site.asked if each.time > refused.time)


def test_a_start_page_that_is_busy_at_first_is_retried(serve, crawl):
    answers = iter([Reply(status=503), page("Home")])
    assert crawl(serve({"/": lambda _: next(answers)})).documents.keys() == {"/"}


def test_a_dead_start_url_fails_the_job_and_its_row_with_the_cause(serve, crawl):
    got = crawl(serve({}))
    assert "HTTP 404" in got.error and "HTTP 404" in got.rows["/"].error


def test_a_private_authority_is_trusted_only_when_it_is_named(serve, crawl):
    authority = trustme.CA()
    site = serve({"/": page("Home", "a"), "/a": page("A")}, authority.issue_cert("127.0.0.1"))
    assert "certificate is not trusted" in crawl(site).error
    got = crawl(site, resources={"ca.pem": authority.cert_pem.bytes()}, ca_file="ca.pem")
    assert got.documents.keys() == {"/", "/a"}


def test_a_crawl_goes_through_its_proxy(serve, crawl):
    site = serve({})
    proxy = serve({site.url: page("Home", "a"), f"{site.url}a": page("A")})
    assert crawl(site, proxy=proxy.origin).documents.keys() == {"/", "/a"}
    assert not site.asked


def test_a_crawl_that_was_granted_nothing_stays_out_of_private_addresses(serve, crawl):
    site = serve({"/": page("Home")})
    assert "out of reach" in crawl(site, trusted=False).error
    assert not site.asked


@pytest.mark.parametrize("broken", ["/", "/a"])
def test_a_retry_takes_up_what_failed_and_what_lies_beyond_it(serve, crawl, broken):
    routes = {"/": redirect("/home"), "/home": page("Home", "a"), "/a": page("A", "b"), "/b": page("B")}
    site = serve(routes | {broken: Reply(status=500)})
    job = crawl(site, retries=0).job
    site.routes = routes
    jobs.retry(job, COMMAND_LINE)
    work()
    assert documents(job.project).keys() == {site.origin + path for path in ("/home", "/a", "/b")}
