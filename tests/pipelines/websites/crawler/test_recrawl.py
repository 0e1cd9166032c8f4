import pytest

from tests.support import ROOT
from tests.support.loopback import Reply, page, redirect

pytestmark = pytest.mark.databases


def tagged(reply, tag="1"):
    reply.headers["ETag"] = f'"{tag}"'
    return reply


@pytest.fixture
def site(serve):
    return serve({
        "/": tagged(page("Home", "/hub", "/old")),
        "/hub": tagged(Reply("<title>Café</title><a href=leaf>x</a>".encode("cp1252"), "text/html; charset=latin1")),
        "/leaf": tagged(page("Leaf")),
        "/old": redirect("/new"),
        "/new": tagged(page("New")),
    })  # fmt: skip


def gone(got):
    return {path for path, document in got.documents.items() if document.metadata.get("gone")}


def test_an_unchanged_site_costs_one_304_a_url_and_writes_no_version(site, crawl):
    crawl(site)
    site.asked.clear()
    got = crawl(site)
    assert sorted((each.path, each.status) for each in site.asked if each.path in got.documents) == [
        ("/", 304), ("/hub", 304), ("/leaf", 304), ("/new", 304),
    ]  # fmt: skip
    assert got.versions == dict.fromkeys(got.documents, 1)


def test_the_stored_source_walks_changed_steps(site, crawl):
    crawl(site)
    got = crawl(site, steps=["tidy", "store"])
    assert site.requests("/hub")[-1].status == 304
    assert got.documents["/hub"].media_type == "application/xhtml+xml" and "Café" in got.documents["/hub"].text
    assert crawl(site).documents["/hub"].content == site.routes["/hub"].body


def test_a_changed_page_behind_unchanged_ones_is_found(site, crawl):
    crawl(site)
    site.routes |= {"/leaf": tagged(page("Leaf", "bud"), "2"), "/bud": page("Bud")}
    assert crawl(site).versions == {"/": 1, "/hub": 1, "/new": 1, "/leaf": 2, "/bud": 1}


def test_last_modified_serves_where_there_is_no_etag(serve, crawl):
    date = "Tue, 03 Mar 2020 10:00:00 GMT"
    site = serve({"/": Reply("Home", headers={"Last-Modified": date})})
    crawl(site), crawl(site), crawl(site, conditional=False)
    assert [each.headers["If-Modified-Since"] for each in site.requests("/")] == [None, date, None]


def test_pages_that_the_site_no_longer_has_are_marked_until_they_return(site, crawl):
    crawl(site)
    before = dict(site.routes)
    del site.routes["/hub"], site.routes["/leaf"]
    site.routes |= {"/new": redirect("/newer"), "/newer": page("Newer")}
    got = crawl(site)
    assert gone(got) == {"/hub", "/leaf", "/new"}
    assert crawl(site).versions == got.versions
    site.routes = before
    assert gone(crawl(site)) == {"/newer"}


def test_a_page_that_is_only_unlinked_is_not_marked(site, crawl):
    crawl(site)
    site.routes["/hub"] = page("Hub")
    assert not gone(crawl(site))


def test_a_page_that_became_a_soft_404_is_marked(site, crawl):
    crawl(site)
    del site.routes["/leaf"]
    site.routes["/*"] = page("Sorry")
    assert gone(crawl(site)) == {"/leaf"}


@pytest.mark.parametrize(
    "outage",
    [{"/hub": Reply(status=503)}, {"/hub": [], "/leaf": []}, None, {"/*": page("Closed for repairs")}],
    ids=["one-page", "no-answer", "all-404", "notice-everywhere"],
)
def test_an_outage_marks_nothing(site, crawl, outage):
    crawl(site)
    site.routes = site.routes | outage if outage and "/*" not in outage else outage or {}
    got = crawl(site, retries=0)
    assert len(got.documents) == 4 and not gone(got)


def test_the_stock_pipeline_stores_a_site_and_then_finds_it_unchanged(site, cpf):
    stock = ROOT / "pipelines" / "stock" / "recrawl.xml"
    command = "run", stock, "--project", "town", "--set", f"web-selector.start_url={site.url}", "--json"
    counts = [cpf.lines(*command)[0]["counts"] for _ in range(2)]
    assert [(each["stored"], each["unchanged"]) for each in counts] == [(4, 0), (0, 4)]
