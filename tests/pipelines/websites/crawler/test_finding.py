"""What a crawl takes, and how it accounts for the rest."""

import gzip
import time

import pytest

from pipelines.websites.crawler import traps
from pipelines.websites.crawler.frontier import TOO_DEEP
from pipelines.websites.crawler.redirects import MADE_UP
from pipelines.websites.crawler.robots import DISALLOWED
from pipelines.websites.crawler.scope import EXCLUDED, OTHER_HOST, OUTSIDE_FOLDER
from tests.support.loopback import Reply, image, page, redirect


def test_pages_come_from_the_folder_and_their_files_from_the_whole_site_each_once(serve, crawl):
    other = serve({})
    head = '<link rel=stylesheet href="/site.css">'
    links = "a.html#x", "a.html?utm_source=x", "/news/", "/plan.pdf", "/u/j.doe", other.url
    site = serve({
        "/docs/": page("Docs", *links, head=head),
        "/docs/a.html": page("A", "./", body=f'<img src="{other.url}logo.png"><img src=/art/map.svg>'),
        "/site.css": Reply("@import 'art/more.css';", "text/css"),
        "/art/more.css": Reply("h1 { background: url('crest (1).png') }", "text/css"),
        "/art/crest%20(1).png": image(),
        "/art/map.svg": Reply('<svg xmlns="http://www.w3.org/2000/svg"><image href="pin.png"/></svg>', "image/svg+xml"),
        "/art/pin.png": image("pin"),
        "/plan.pdf": Reply(b"%PDF-1.4", "application/pdf"),
        "/u/j.doe": page("A page that looked like a file"),
    })  # fmt: skip
    got = crawl(site, "/docs/")
    assert got.documents.keys() == site.routes.keys() - {"/u/j.doe"}
    assert got.omitted("/news/") == got.rows["/u/j.doe"].note == OUTSIDE_FOLDER
    assert got.omitted(other.url) == got.omitted(f"{other.url}logo.png") == OTHER_HOST
    assert not other.asked
    assert len(site.asked) == len({each.path for each in site.asked})


def test_every_request_is_accounted_for_the_made_up_ones_too(serve, crawl):
    site = serve({"/": page("Home", "dead")})
    got = crawl(site)
    assert {each.path for each in site.asked} - {"/robots.txt", "/sitemap.xml"} == got.rows.keys()
    assert [row.note for row in got.rows.values()].count(MADE_UP) == 2
    assert all(each.headers["User-Agent"].startswith("CPF/") for each in site.asked)


def test_an_item_keeps_how_it_was_reached_but_no_cookie(serve, crawl):
    headers = {"Content-Disposition": "inline", "Set-Cookie": "a=1", "X-Auth-Token": "t"}
    site = serve({
        "/": page("Home", "old"),
        "/old": redirect("/middle"),
        "/middle": redirect("new", 302),
        "/new": Reply("Here", "text/plain", headers=headers),
    })  # fmt: skip
    got = crawl(site)
    row, origin = got.rows["/old"], got.documents["/new"].origin
    assert (row.bin, row.origin["status"], row.origin["location"]) == ("redirected", 301, f"{site.url}new")
    assert (origin["status"], origin["referrer"], origin["depth"]) == (200, site.url, 1)
    assert origin["redirects"] == row.origin["redirects"] == [f"{site.url}old", f"{site.url}middle"]
    assert origin["headers"].keys() == {"server", "content-type", "content-disposition"}
    assert len(site.requests("/new")) == 1


def test_base_refresh_and_the_pages_encoding_decide_where_links_lead(serve, crawl):
    old = '<base href="/b/"><a href="é?v=é">x</a><meta http-equiv=refresh content="0;url=next">'
    site = serve({
        "/": Reply(old.encode("cp1252"), "text/html; charset=iso-8859-1"),
        "/b/%C3%A9?v=%E9": Reply("<html><a href=?p=2>untyped</a>", type=""),
        "/b/%C3%A9?p=2": page("Second"),
        "/b/next": Reply("Wait", headers={"Refresh": "5; url=last"}),
        "/b/last": page("Last"),
    })  # fmt: skip
    got = crawl(site)
    assert got.documents.keys() == site.routes.keys()
    assert got.documents["/"].origin["refresh"] == {"seconds": 0, "url": f"{site.url}b/next"}


def test_sitemaps_and_their_indexes_add_pages_that_nothing_links_to(serve, crawl):
    site = serve({"/": page("Home"), "/lonely": page("Lonely")})
    index = (
        "<sitemapindex><sitemap><loc>/1.xml.gz</loc></sitemap><sitemap><loc>/lost.xml</loc></sitemap></sitemapindex>"
    )
    site.routes |= {
        "/robots.txt": Reply(f"Sitemap: {site.url}all.xml", "text/plain"),
        "/all.xml": Reply(index, "text/xml"),
        "/1.xml.gz": Reply(gzip.compress(f"<urlset><url><loc>{site.url}lonely</loc></url></urlset>".encode())),
    }
    got = crawl(site)
    assert got.documents.keys() == {"/", "/lonely"}
    assert got.omitted("/lost.xml") == "A sitemap that could not be read"


def test_a_list_adds_pages_from_anywhere_on_the_site(serve, crawl):
    other = serve({})
    site = serve({"/docs/": page("Docs"), "/old/offer": page("Offer")})
    got = crawl(site, "/docs/", resources={"urls.txt": f"/old/offer\n{other.url}\n".encode()}, url_list="urls.txt")
    assert got.documents.keys() == site.routes.keys()
    assert got.omitted(other.url) == OTHER_HOST


def test_robots_txt_is_read_once_and_obeyed_through_redirects_unless_overridden(serve, crawl):
    site = serve({
        "/robots.txt": Reply("\ufeffUser-agent: *\r\nDisallow: /staff/\r\nAllow: /staff/list", "text/plain"),
        "/": page("Home", "/staff/list", "/staff/rota", "/pay"),
        "/pay": redirect("/staff/pay"),
        "/staff/*": lambda asked: page(asked.path),
    })  # fmt: skip
    got = crawl(site)
    assert got.documents.keys() == {"/", "/staff/list"}
    assert got.omitted("/staff/rota") == got.omitted("/staff/pay") == DISALLOWED
    assert len(site.requests("/robots.txt")) == 1 and not site.requests("/staff/pay")
    assert len(crawl(site, robots="ignore").documents) == 4


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (Reply("User-agent: cpf\nDisallow: /"), "forbids the start URL"),
        (Reply(status=503), "robots.txt answers HTTP 503"),
    ],
)
def test_a_robots_txt_that_closes_the_site_fails_the_job_and_names_the_override(serve, crawl, robots, cause):
    site = serve({"/robots.txt": robots, "/": page("Home")})
    got = crawl(site, retries=0)
    assert cause in got.error and "set robots to ignore" in got.error
    assert not site.requests("/")


@pytest.mark.parametrize(("robots", "options"), [("User-agent: *\nCrawl-delay: 0.1", {}), ("", {"delay": 0.1})])
def test_a_delay_spaces_the_requests(serve, crawl, robots, options):
    site = serve({"/robots.txt": Reply(robots), "/": page("Home", *"abcde"), **{f"/{n}": page(n) for n in "abcde"}})
    crawl(site, **options)
    times = [each.time for each in site.asked[1:]]
    assert times[-1] - times[0] > 0.1 * (len(times) - 2)


def test_requests_overlap_up_to_the_concurrency(serve, crawl):
    def slow(asked):
        time.sleep(0.05)
        return page(asked.path)

    site = serve({"/": page("Home", *(f"/p/{n}" for n in range(20))), "/p/*": slow})
    assert len(crawl(site, concurrency=3).documents) == 21
    assert site.most_in_flight == 3


def test_budgets_and_patterns_leave_pages_out_with_their_reasons(serve, crawl):
    routes = {f"/{n}": page(f"Page {n}", f"/{n + 1}", "/big.zip", body=f"<img src=/{n}.png>") for n in range(9)}
    site = serve(routes | {f"/{n}.png": image() for n in range(9)})
    deep = crawl(site, "/0", max_depth=1, exclude=r"\.zip$", project="deep")
    assert deep.documents.keys() == {"/0", "/1", "/0.png", "/1.png"}
    assert (deep.omitted("/2"), deep.omitted("/big.zip")) == (TOO_DEEP, EXCLUDED)
    few = crawl(site, "/0", max_pages=3, project="few")
    assert few.documents.keys() == {"/0", "/1", "/2", "/0.png", "/1.png", "/2.png"}
    assert few.omitted("/3")


def test_a_start_url_without_its_slash_means_the_folder(serve, crawl):
    site = serve({"/docs": redirect("/docs/"), "/docs/": page("Docs", "a", "/shop"), "/docs/a": page("A")})
    got = crawl(site, "/docs")
    assert got.documents.keys() == {"/docs/", "/docs/a"}
    assert (got.rows["/docs"].bin, got.omitted("/shop")) == ("redirected", OUTSIDE_FOLDER)
    assert len(site.requests("/docs")) == 1


def test_a_start_url_that_redirects_to_an_alias_makes_that_the_site(serve, crawl):
    home, alias = serve({}), serve({"/only-here": page("Only here")})
    alias.routes["/"] = redirect(home.url)
    home.routes |= {"/": page("Home", "/a", f"{alias.url}a", f"{alias.url}b", f"{alias.url}only-here")}
    home.routes |= {"/a": page("A"), "/b": page("B")}
    got = crawl(home, start_url=alias.url, aliases=home.url)
    assert got.documents.keys() == {"/", "/a", "/b", f"{alias.url}only-here"}
    assert got.rows[f"{alias.url}b"].origin["location"] == f"{home.url}b"


def test_a_start_url_that_leaves_for_another_host_fails_the_job_with_advice(serve, crawl):
    other = serve({})
    got = crawl(serve({"/": redirect(other.url)}))
    assert other.url in got.error and "aliases" in got.error
    assert not other.asked


def test_an_asset_host_gives_files_but_no_pages(serve, crawl):
    cdn = serve({"/logo.png": image(), "/": page("Theirs")})
    got = crawl(serve({"/": page("Home", cdn.url, body=f"<img src={cdn.url}logo.png>")}), asset_hosts=cdn.url)
    assert got.documents.keys() == {"/", f"{cdn.url}logo.png"}


def test_a_cookie_test_and_a_session_in_the_path_lead_to_one_page_each(serve, crawl):
    site = serve({
        "/": page("Home", "apply", "form.aspx"),
        "/apply": lambda asked: page("Apply") if "ok=1" in asked.cookie else redirect("/test", 302),
        "/test": redirect("/apply", 302, Set_Cookie="ok=1"),
        "/form.aspx": redirect("/(S(lit3py55t21z5v55vlm25s55))/form.aspx", 302),
        "/(S(*": page("Form", "form.aspx"),
    })  # fmt: skip
    assert crawl(site).documents.keys() == {"/", "/apply", "/form.aspx"}


@pytest.mark.parametrize(("clock", "documents"), [(lambda: "", 2 + 3), (time.time, 2 + 3 + 3 * 3)])
def test_a_page_that_answers_at_any_depth_is_given_up(serve, crawl, clock, documents):
    site = serve(
        {"/": page("Home", "fair/"), "/fair/*": lambda _: page("Fair", "map/", "rides/", "food/", body=clock())}
    )
    got = crawl(site)
    assert len(got.documents) == documents
    assert traps.REPEATING_PATH in {row.note for row in got.rows.values()}


@pytest.mark.parametrize(
    "unknown",
    [
        lambda asked: page("Town", body=f"There is nothing at {asked.path} (at {time.time()})."),
        lambda asked: page("Page not found", body=f"Try {'z' * len(asked.path)} instead."),
        redirect("/oops", 302),
        redirect("/", 302),
        page("Town", "/real", "/lost", "/lost.png", "/index.html"),
    ],
    ids=["echoing", "suggesting", "error-page", "sent-home", "home-again"],
)
def test_a_soft_404_fails_and_real_pages_with_its_title_do_not(serve, crawl, unknown):
    home = page("Town", "/real", "/lost", "/lost.png", "/index.html")
    routes = {"/": home, "/index.html": home, "/real": page("Town", body="Open."), "/oops": page("Oops"), "/*": unknown}
    got = crawl(serve(routes))
    assert got.documents.keys() == {"/", "/index.html", "/real"}
    assert all(
        "Soft 404" in got.rows[path].error and got.rows[path].origin["soft_404"] for path in ("/lost", "/lost.png")
    )


def test_an_empty_javascript_shell_is_stored_and_flagged(serve, crawl):
    shell = Reply("<title>App</title><noscript>Turn JavaScript on.</noscript><div id=root></div><script>go()</script>")
    short = page("Closed today", head="<script>count()</script>")
    got = crawl(serve({"/": page("Home", "/app", "/short"), "/short": short, "/*": shell}))
    assert [path for path, each in got.documents.items() if each.metadata.get("javascript_shell")] == ["/app"]


def test_www_is_an_alias_with_no_option_set(serve, crawl, settings):
    settings.CPF_ALLOWED_NETWORKS = ["127.0.0.1/32"]
    site = serve({})
    bare, www = (f"http://{host}:{site.server_port}/" for host in ("town.localhost", "www.town.localhost"))
    pages = {"/": page("Home", f"{bare}a", "/a"), "/a": page("A", bare)}
    site.routes["/*"] = lambda asked: (
        pages.get(asked.path, Reply(status=404)) if "www" in asked.headers["Host"] else redirect(www + asked.path[1:])
    )
    got = crawl(site, start_url=bare)
    assert got.documents.keys() == {www, f"{www}a"} and not got.job.failed


def test_an_image_that_is_guarded_against_other_sites_is_had(serve, crawl):
    site = serve({"/": page("Home", body="<img src=a.png>")})
    site.routes["/a.png"] = lambda asked: image() if asked.headers["Referer"] == site.url else Reply(status=403)
    assert "/a.png" in crawl(site).documents


def test_a_page_that_only_sends_the_browser_on_by_script_is_followed(serve, crawl):
    site = serve({"/": Reply("<script>window.location.href = 'home/';</script>"), "/home/": page("Home")})
    assert "/home/" in crawl(site).documents


def test_a_cookie_in_an_old_encoding_is_sent_back_as_it_came(serve, crawl):
    home = page("Home", "a")
    home.headers["Set-Cookie"] = "town=Orléans"
    site = serve({"/": home, "/a": page("A")})
    crawl(site)
    assert site.requests("/a")[0].cookie == "town=Orléans"
