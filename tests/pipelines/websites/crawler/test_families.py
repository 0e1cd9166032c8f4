"""Views, actions and combinations are left out after a few samples, and no real page is."""

from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.models import Job, WorkItem
from pipelines.websites.crawler import family_judge
from pipelines.websites.crawler.cues import cues_of
from pipelines.websites.crawler.families import family_of
from pipelines.websites.crawler.growth import growth_warning
from tests.support.loopback import Reply, page, redirect

NOINDEX = '<meta name="robots" content="noindex,nofollow">'
NAMES = [f"{first}{last}" for first in ("oak", "elm", "ash", "yew", "fir") for last in ("wood", "ford", "ley", "ton")]


def query(asked):
    return {name: values[0] for name, values in parse_qs(urlsplit(asked.path).query).items()}


def story(name):
    return f"<p>The people of {name} have kept a market on the green at {name} since the bridge was first built.</p>"


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def asked_with(site, text):
    return [each.path for each in site.asked if text in each.path]


@pytest.mark.parametrize(
    ("url", "family"),
    [
        ("/tag/boats/", "/tag/*/"),
        ("/2024/05/flood", "/*/*/*"),
        ("/doku.php?id=a:b&do=edit", "/doku.php?do=edit&id=*"),
        ("/spip.php?article12", "/spip.php?*"),
    ],
)
def test_a_family_keeps_what_its_members_share(url, family):
    assert family_of(f"http://old.example{url}") == family


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text("ab1/?&=;:%[]-editpage", max_size=30), st.text("ab1/?&=", max_size=12), st.sampled_from([None, "nofollow"])
)
def test_any_url_can_be_judged(path, referrer, mark):
    cues = cues_of(f"http://old.example/{path}", {"referrer": f"http://old.example/{referrer}", "link": mark})
    assert cues is None or (cues.weight and cues.family)


def wiki(*, start_is_new=False):
    def answer(asked):
        name, action = query(asked)["id"], query(asked).get("do")
        tools = [f"/w.php?id={name}&do={each}" for each in ("edit", "history", "print")]
        if action == "edit":
            return page(f"Editing {name}", *tools, body=f"<textarea>{name}</textarea>")
        if action == "history":
            return page(f"History of {name}", *(f"/w.php?id={name}&rev={n}" for n in range(30)), head=NOINDEX)
        if action or "rev" in query(asked):
            return page(name, *tools, body=story(name), head=NOINDEX)
        if name not in NAMES:
            return page("This topic does not exist yet", *tools, head=NOINDEX)
        wanted = f'<a class="wikilink2" rel="nofollow" href="/w.php?id=new-{name}">wanted</a>'
        # A wiki keeps its new pages from search engines for a while.
        return page(name, *tools, body=story(name) + wanted, head=NOINDEX + canonical(asked.path))

    home = page("Home", *(f"/w.php?id={name}" for name in NAMES), head=NOINDEX if start_is_new else "")
    return {"/": home, "/w.php*": answer}


@pytest.mark.parametrize("start_is_new", [False, True])
def test_a_wiki_s_views_and_unwritten_pages_are_sampled_and_left_out_and_its_new_pages_kept(serve, crawl, start_is_new):
    site = serve(wiki(start_is_new=start_is_new))
    got = crawl(site, concurrency=1)
    assert got.documents.keys() == {"/", *(f"/w.php?id={name}" for name in NAMES)}
    assert {got.rows[f"/w.php?id={name}&do=edit"].note for name in NAMES} == {family_judge.VIEW}
    assert {got.rows[f"/w.php?id=new-{name}"].note for name in NAMES} == {family_judge.UNWRITTEN}
    # The next request is already under way while a sample is weighed.
    assert {len(asked_with(site, part)) - family_judge.STRONG_SAMPLES for part in ("do=edit", "id=new-")} <= {0, 1}


def test_nothing_is_judged_when_traps_are_not_detected(serve, crawl):
    site = serve({"/": page("Home", "/?do=print"), "/?do=print": page("Home", head=NOINDEX)})
    assert "/?do=print" in crawl(site, detect_traps=False).documents


@pytest.mark.parametrize("name", ["id", "page", "s", "action", "view", "version", "tab"])
def test_pages_that_a_parameter_chooses_are_kept_whatever_they_tell_robots(serve, crawl, name):
    values = ["history", "info", *map(str, range(2, 20))] if name != "action" else list(map(str, range(20)))
    links = "".join(f'<a rel="nofollow" href="/show.php?{name}={value}">more</a>' for value in values)
    head = '<meta name="robots" content="noindex">' + canonical("/show.php")

    def chosen(asked):
        return page("Our town", body=story(NAMES[values.index(query(asked)[name])]), head=head)

    site = serve({"/": page("Home", "/show.php"), "/show.php": page("Our town", body=links), "/show.php?*": chosen})
    assert crawl(site).documents.keys() >= {f"/show.php?{name}={value}" for value in values}


def test_a_real_page_may_be_named_like_an_action(serve, crawl):
    paths = ["/about/history/", "/search/", "/index.php?action=history", "/tag/edit/"]
    site = serve(
        {"/": page("Home", *paths)}
        | {path: page(name, body=story(name)) for path, name in zip(paths, NAMES, strict=False)}
    )
    assert crawl(site).documents.keys() == {"/", *paths}


def test_a_search_that_is_the_only_way_to_pages_is_followed_to_its_end_and_not_stored(serve, crawl):
    def results(asked):
        return page("Results", f"/people/{NAMES[int(query(asked)['letter'])]}", head=NOINDEX)

    home = page("Home", *(f"/find?action=search&letter={number}" for number in range(len(NAMES))))
    site = serve({"/": home, "/find*": results, "/people/*": lambda asked: page(asked.path, body=story(asked.path))})
    assert crawl(site, concurrency=1).documents.keys() == {"/", *(f"/people/{name}" for name in NAMES)}


def test_pagers_that_combine_are_left_out(serve, crawl):
    def post(asked):
        at = {name: int(number) for name, number in query(asked).items()}
        lists, links = "", []
        for name in ("list-1-page", "list-2-page", "list-3-page"):
            number = at.get(name, 1)
            lists += f'<ul><li><h2><a href="/{NAMES[number - 1]}">{NAMES[number - 1]}</a></h2></ul>'
            onward = at | {name: min(number + 1, len(NAMES))}
            links.append("/post?" + "&".join(f"{key}={value}" for key, value in onward.items()))
        return page("Lists", *links, body=story("the lists") + lists, head=canonical("/post"))

    site = serve({"/": page("Home", "/post"), "/post*": post} | {f"/{name}": page(name) for name in NAMES})
    got = crawl(site, concurrency=1)
    assert got.documents.keys() == {"/", "/post", *(f"/{name}" for name in NAMES)}
    assert len(asked_with(site, "/post?")) < 150  # Of 8,000.


@pytest.mark.parametrize("spell", [lambda n, name: f"{name}=yes", lambda n, name: f"f[{n}]={name}"])
def test_filters_that_combine_in_any_order_are_left_out(serve, crawl, spell):
    def shop(asked):
        pairs = [pair for pair in urlsplit(asked.path).query.split("&") if pair]
        others = [name for name in NAMES[:8] if name not in asked.path]
        links = ["/shop?" + "&".join([*pairs, spell(len(pairs), name)]) for name in others]
        return page("Shop", *links, body="".join(map(story, others)) + f"<p>{len(others)} results")

    site = serve({"/": page("Home", "/shop"), "/shop*": shop})
    got = crawl(site)
    assert not [path for path in got.documents if "&" in path]
    assert len(site.asked) < 100  # Of over 100,000.


def test_parameters_that_go_together_to_choose_content_are_kept(serve, crawl):
    def book(asked):
        name = NAMES[int(query(asked).get("part", 0)) * 5 + int(query(asked).get("chapter", 0))]
        own = [f"{asked.path}&chapter={n}" for n in range(1, 5)] if query(asked).keys() == {"part"} else []
        return page("Book", "/book?chapter=1", *(f"/book?part={n}" for n in range(1, 4)), *own, body=story(name))

    got = crawl(serve({"/": page("Home", "/book"), "/book*": book}))
    assert got.documents.keys() >= {f"/book?part={part}&chapter={n}" for part in range(1, 4) for n in range(1, 5)}


def test_an_action_that_is_refused_or_leads_anywhere_at_random_is_no_failure_and_no_redirect(serve, crawl):
    routes = {"/": page("Home", "/?action=edit", "/wiki/Special:Random"), "/wiki/Oak": page("Oak")}
    got = crawl(
        serve(routes | {"/?action=edit": Reply(status=403), "/wiki/Special:Random": redirect("/wiki/Oak", 302)})
    )
    assert not got.job.failed
    assert got.documents.keys() == {"/", "/wiki/Oak"}
    assert "location" not in got.rows["/wiki/Special:Random"].origin


@pytest.mark.parametrize(("spell", "named"), [("/cal?day={}", "/cal?day=*"), ("/docs/{}", None)])
def test_the_progress_names_a_family_that_keeps_growing(serve, crawl, spell, named):
    job = crawl(serve({"/": page("Home")})).job
    urls = [
        "http://old.example" + spell.format(n if named else f"{NAMES[n % 20]}-{NAMES[n // 20]}") for n in range(400)
    ]
    WorkItem.objects.bulk_create(
        WorkItem(job=job, stage=0, key=str(n), uri=url, origin={"referrer": urls[n - 1]}) for n, url in enumerate(urls)
    )
    job.status, job.total = Job.Status.RUNNING, 5000
    assert growth_warning(job).partition(" keep growing")[0] == (f"URLs like {named}" if named else "")
