"""Pages that scripts draw, in a real Chromium."""

import json
import os
import signal
from pathlib import Path
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.models import Lease
from pipelines.websites.crawler.browser import menus, tab
from pipelines.websites.crawler.browser.gate import is_graphql_query
from pipelines.websites.crawler.routes import as_crawled, as_shown
from tests.support import ROOT, documents, eventually
from tests.support.loopback import Reply, page
from tests.support.processes import descendants, living
from tests.support.samples.app import app, data, drawn, shell

in_a_browser = pytest.mark.slow


@pytest.fixture
def draw(crawl, program):
    program("chromium")
    return lambda site, **options: crawl(site, **{"scripts": "auto"} | options)


@pytest.mark.parametrize(
    ("body", "reads"),
    [
        ({"query": "{ pages { title } }"}, True),
        ([{"query": 'query A { find(text: "mutation") { id } } # mutation'}], True),
        ({"query": "mutation { clear }"}, False),
        ({"query": "query A { a } mutation B { clear }", "operationName": "B"}, False),
        ([{"query": "{ a }"}, {"query": "mutation { clear }"}], False),
        ({"query": "delete from pages"}, False),
        ({"extensions": {"persistedQuery": {}}}, False),
        ([], False),
    ],
)
def test_only_a_graphql_query_counts_as_reading(body, reads):
    assert is_graphql_query(json.dumps(body).encode()) is reads


@settings(derandomize=True, max_examples=100)
@given(st.sampled_from(["http://a.example/", "http://a.example/app?x=1"]), st.text("ab/?&=%é ", min_size=1))
def test_a_route_is_shown_as_it_was_written(shell_url, route):
    crawled = as_crawled(f"{shell_url}#/{route}")
    assert "#" not in crawled
    assert as_shown(crawled) == f"{shell_url}#/{route}"


def test_without_chromium_an_empty_page_says_what_to_install(serve, crawl, settings):
    settings.CPF_CHROMIUM = "no-such-browser"
    got = crawl(serve(app({"/": ("Home", "")})), scripts="auto")
    assert got.documents["/"].metadata["javascript_shell"]
    assert "apt install" in got.documents["/"].origin["script_note"]


@in_a_browser
def test_an_app_s_routes_are_pages_and_its_unknown_route_a_soft_404(serve, draw):
    views = {
        "/": ("Home", '<a href="/locks">locks</a> <a href="/gone">gone</a>'),
        "/locks": ("Locks", "Twelve of them."),
    }
    site = serve(app(views))
    got = draw(site)
    assert "Twelve of them." in got.documents["/locks"].source.content.decode()
    assert got.rows["/gone"].origin["soft_404"]
    assert len(site.requests("/locks")) == 1
    assert draw(site).versions == got.versions


@in_a_browser
def test_a_recrawl_draws_anew_although_the_shell_has_not_changed(serve, draw):
    routes = app({"/": ("Home", "Open today.")})
    routes["/*"].headers["ETag"] = '"shell"'
    site = serve(routes)
    draw(site, detect_soft_404=False)
    routes |= app({"/": ("Home", "Closed today.")}) | {"/*": routes["/*"]}
    assert "Closed today." in draw(site, detect_soft_404=False).documents["/"].text


@in_a_browser
def test_late_parts_shadow_roots_and_further_links_are_taken_but_banners_are_no_reason_to_draw(serve, draw):
    banner = "<script>document.body.insertAdjacentHTML('beforeend', '<p>We use cookies to count you')</script>"
    late = (
        "<div id=part></div><script>setTimeout(() => part.innerText = 'The ferry leaves at noon today', 300)</script>"
    )
    shadow = "<x-card>noon</x-card><script>document.querySelector('x-card').attachShadow({mode: 'open'}).innerHTML = 'It opens daily at <slot></slot> sharp'</script>"  # noqa: E501
    scroll = """<div id=list style="height: 9000px"></div><script>let n = 0;
        addEventListener('scroll', () => { if (n < 3) list.innerHTML = `<a href="/story/${++n}">on</a>` })</script>"""
    counter = "<script>fetch('/seen')</script>"
    plain = {f"/plain/{number}": page("A plain page", body=banner + counter) for number in range(8)}
    routes = {
        "/late": page("The late page", body=late),
        "/card": page("The card", body=shadow),
        "/list": page("The list", body=scroll),
    }
    site = serve({"/": page("Home", *routes, *plain), "/story/*": page("Story")} | routes | plain)
    got = draw(site)
    assert "leaves at noon" in got.documents["/late"].html.select_one("#part").text
    assert "It opens daily at noon sharp" in got.documents["/card"].text
    assert got.documents.keys() >= {"/story/1", "/story/2", "/story/3"}
    assert {path for path, each in got.documents.items() if "drawn" in each.origin} == routes.keys()
    assert len(site.requests("/seen")) == 2


MENU = """menu.innerHTML = '<a href="/">Home</a> <a href="/hidden">Hidden</a>'; fetch('/seen');
    for (const each of document.querySelectorAll('.fare')) each.append('£9');"""


NUMBERED = [f"/{number}" for number in range(10)]


def with_menus(*paths, script=MENU):
    """Return the routes of a site whose every page has one script and an empty place for a menu."""
    body = '<div id="menu"></div><script src="/menu.js"></script>'
    routes = {path: page(f"The page at {path}", "/", body=body) for path in [*paths, "/hidden"]}
    routes["/fares"] = page("Fares", "/", body=f'<h1 class="fare"></h1>{body}')
    return routes | {"/": page("Home", *paths, body=body), "/menu.js": Reply(script, "text/javascript; charset=utf-8")}


@in_a_browser
def test_a_menu_that_is_the_same_on_the_samples_is_copied_to_the_other_pages(serve, draw):
    site = serve(with_menus(*NUMBERED))
    got = draw(site, concurrency=1, detect_soft_404=False)
    assert len(site.requests("/seen")) == menus.MIN_SAMPLES
    assert "/hidden" in got.documents
    for path in ("/", "/9"):
        assert [link.text for link in got.documents[path].html.select("#menu a")] == ["Home", "Hidden"]
    assert draw(site, detect_soft_404=False).versions == got.versions


@in_a_browser
def test_a_page_with_a_class_that_the_menu_s_script_names_is_still_drawn(serve, draw):
    got = draw(serve(with_menus(*NUMBERED, "/fares")), concurrency=1)
    assert "menus_copied" in got.documents["/9"].origin
    assert got.documents["/fares"].html.select_one(".fare").text == "£9"


@in_a_browser
@pytest.mark.parametrize(
    "script",
    [
        "menu.innerHTML = `<a href='/below${location.pathname}'>Below</a>`",
        f"{MENU} fetch('/comments' + location.pathname)",
        f"{MENU} document.body.append('Unreviewed')",
    ],
)
def test_every_page_is_drawn_if_menus_or_requests_differ_or_scripts_add_more(serve, draw, script):
    got = draw(serve(with_menus(*NUMBERED[:3], script=script)), concurrency=1, detect_soft_404=False)
    assert "drawn" in got.documents["/2"].origin


@in_a_browser
@pytest.mark.parametrize(
    ("usual", "own"),
    [
        ('<div id="menu"><hr>{}</div><video src="/all.mp4"></video>', '<video src="/own.mp4"></video>'),
        ('<div id="menu" data-note="{}"></div>', "own.mp4"),
    ],
)
def test_a_page_whose_place_for_the_menu_has_something_of_its_own_keeps_that(serve, draw, usual, own):
    script = "menu.insertAdjacentHTML('beforeend', `<a href=/hidden>Hidden</a> ${menu.dataset.note ?? ''}`)"
    body = f'{usual}<script src="/menu.js"></script>'
    routes = {path: page(path, "/", body=body.format(own if path == "/9" else "")) for path in NUMBERED}
    routes = with_menus(script=script) | routes | {"/": page("Home", *NUMBERED, body=body.format(""))}
    got = draw(serve(routes), concurrency=1, detect_soft_404=False)
    assert "own.mp4" in got.documents["/9"].html.select_one("#menu").inner_html


@in_a_browser
def test_a_page_that_loads_a_script_by_its_own_name_is_drawn(serve, draw):
    loads = "document.head.append(Object.assign(document.createElement('script'), {src: location.pathname + 'x.js'}))"
    routes = with_menus(*NUMBERED, script=f"{MENU} {loads}")
    routes["/9x.js"] = Reply("document.body.append('The ferry leaves at nine')", "text/javascript")
    assert "The ferry leaves" in draw(serve(routes), concurrency=1, detect_soft_404=False).documents["/9"].text


@in_a_browser
@pytest.mark.parametrize(("adds", "selector"), [("document.title = 'Home'", "title"), ("note.append('Home')", "#note")])
def test_a_title_or_a_repeated_word_that_a_script_adds_beside_the_menu_is_kept(serve, draw, adds, selector):
    routes = with_menus("/0", script=f"{MENU} {adds}")
    body = '<p>Home</p><p id="note"></p><div id="menu"></div><script src="/menu.js"></script>'
    routes["/0"] = page("The quay", "/", body=body)
    assert draw(serve(routes), detect_soft_404=False).documents["/0"].html.select_one(selector).text == "Home"


@in_a_browser
def test_a_menu_s_generated_ids_and_its_mark_of_the_current_page_make_no_new_versions(serve, draw):
    script = """menu.innerHTML = `<ul id="sm-${Date.now()}"><li><a href="/0">0</a><li><a href="/1">1</a></ul>`;
        const link = menu.querySelector(`[href="${location.pathname}"]`);
        link.ariaCurrent = link.parentNode.className = 'current'"""
    routes = with_menus("/0", "/1", script=script)
    site = serve(routes | {"/": page("Home", "/0", "/1")})
    got = draw(site, concurrency=1, detect_soft_404=False)
    assert not got.documents["/1"].html.select(".current, [aria-current]")
    assert draw(site, detect_soft_404=False).versions == got.versions


@in_a_browser
def test_another_section_s_menu_is_not_taken_for_the_first_one_s(serve, draw):
    script = f"{MENU} if (location.pathname.startsWith('/sport/')) menu.innerHTML += '<a href=/rowing>Rowing</a>'"
    routes = with_menus(*NUMBERED, "/sport/news", script=script)
    assert "/rowing" in draw(serve(routes | {"/rowing": page("Rowing")}), concurrency=1).documents


@in_a_browser
def test_scripts_may_only_read_and_only_where_the_crawl_may(serve, draw):
    neighbour = serve({})
    post = "fetch('%s', {method: 'POST', body: JSON.stringify({query: '%s'})});"
    calls = (
        post % ("/graphql", "{ a }")
        + post % ("/graphql", "mutation { a }")
        + post % ("/find", "")
        + post % ("/buy", "")
    )
    calls += f"fetch('/secret/a'); fetch('{neighbour.url}'); new WebSocket('ws{neighbour.url[4:]}'); alert('Hello');"
    robots = Reply("User-agent: *\nDisallow: /secret/", "text/plain")
    site = serve({"/": drawn("Shop", "It sells rope and tar.", calls), "/robots.txt": robots})
    home = draw(site, read_only_posts="/find$").documents["/"]
    assert "rope and tar" in home.html.select_one("main").text
    assert "POST" in home.origin["script_note"]
    posts = {(each.path, each.body) for each in site.asked if each.method != "GET"}
    assert posts == {("/graphql", b'{"query":"{ a }"}'), ("/find", b'{"query":""}')}
    assert not site.requests("/secret/a")
    assert not neighbour.asked


@in_a_browser
@pytest.mark.parametrize("trouble", ["for (;;);", "for (const all = [];;) all.push(new Array(1e7).fill(1.5));"])
def test_a_page_that_loops_or_eats_memory_costs_only_itself(serve, draw, monkeypatch, trouble):
    monkeypatch.setattr(tab, "MAX_SILENCE", 4)
    site = serve({"/": page("Home", "/a", "/b"), "/a": shell(trouble), "/b": drawn("B", "It is drawn all the same.")})
    got = draw(site, concurrency=1)
    assert "as the server sent it" in got.documents["/a"].origin["script_note"]
    assert "all the same" in got.documents["/b"].html.select_one("main").text


@in_a_browser
def test_scripts_share_the_login_and_a_page_is_private_if_a_stranger_s_is_drawn_otherwise(serve, draw):
    routes = app({"/": ("Home", '<a href="/rota">The rota is for members only.</a>')})
    routes["/views/rota"] = lambda asked: data(["Rota", "Mondays"]) if "key=open" in asked.cookie else Reply(status=403)
    jar = "127.0.0.1\tFALSE\t/\tFALSE\t0\tkey\topen"
    got = draw(serve(routes), cookies="${secret.jar}", secrets={"jar": jar})
    assert "Mondays" in got.documents["/rota"].text
    assert [path for path, each in got.documents.items() if each.metadata.get("private")] == ["/rota"]


def test_a_worker_killed_in_the_middle_of_a_page_loses_nothing_and_leaves_nothing(serve, cpf, project, program):
    program("chromium")
    routes = app(
        {"/": ("Home", '<a href="/a">a</a> <a href="/b">b</a>'), "/a": ("A", "First."), "/b": ("B", "Second.")}
    )
    view, reached, killed = routes["/views/a"], Event(), Event()

    def held(_):
        reached.set()
        killed.wait(30)
        return view

    site = serve(routes | {"/views/a": held})
    options = [f"--set=web-selector.{each}" for each in (f"start_url={site.url}", "scripts=auto", "concurrency=1")]
    process = cpf.start("run", ROOT / "pipelines/stock/recrawl.xml", "--project", project.slug, *options)
    assert reached.wait(60)
    worker = Lease.objects.get().pid
    browser = descendants(worker)
    profile = Path(f"/proc/{browser[0]}/cwd").readlink()
    os.kill(worker, signal.SIGKILL)
    killed.set()
    assert process.wait(90) == 0
    stored = documents(project)
    assert "First." in stored[f"{site.url}a"].text
    assert "Second." in stored[f"{site.url}b"].text
    assert "cpf-chromium-" in profile.name
    eventually(lambda: not profile.exists() and not set(browser).intersection(living()))


@in_a_browser
def test_two_manuals_whose_scripts_have_one_name_each_get_their_own_menu(serve, draw):
    routes, body = {}, '<div id="menu"></div><script src="menu.js"></script>'
    for manual in ("oars", "sails"):
        routes |= {f"/{manual}{path}": page(f"About {manual}, at {path}", "/", body=body) for path in NUMBERED}
        script = f"""menu.innerHTML = '<a href="/{manual}/0">All about {manual}</a>'"""
        routes[f"/{manual}/menu.js"] = Reply(script, "text/javascript")
    links = [path for path in routes if not path.endswith(".js")]
    got = draw(serve(routes | {"/": page("Home", *links)}), concurrency=1, detect_soft_404=False)
    for manual in ("oars", "sails"):
        last = got.documents[f"/{manual}/9"]
        assert "menus_copied" in last.origin and last.html.select_one("#menu").text == f"All about {manual}"
