from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.websites.export.links import relink
from pipelines.websites.export.manifest import manifest
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.planning.decisions import Action, Decision, load_decisions
from pipelines.websites.planning.overruling import History
from pipelines.websites.planning.patterns import Patterns, as_pattern, fill
from projects.errors import CpfError
from tests.pipelines.websites.planning.test_decisions import fates, history_of
from tests.support.samples.site_plans import OLD, by_path, file, left_out, listing, page, plan, post, redirect, site


def town():
    return [
        page("/", links=["/news/a.html", "/news/pier.png", "/old/x", "/calendar"]),
        *(page(path) for path in ("/news/", "/news/a.html", "/news/b.html", "/blog/b/", "/old/x", "/print/old/x")),
        page("/news/story.asp?id=7", "The fair"),
        page("/news/staff.html", private=True),
        file("/news/pier.png", "image/png"),
        redirect("/news/was", "/blog/b/"),
        left_out("/calendar"),
    ]


def sheet(*rows):
    return load_decisions("d.csv", "\n".join(["source_url,status,target_url", *rows]).encode())


def decided(*rows, **options):
    return plan(*town(), decisions=sheet(*rows), **options)


@given(st.text("ab/*", min_size=1, max_size=8).filter(lambda text: "*" in text), st.text("ab/", max_size=8))
def test_a_star_stands_for_any_text(pattern, path):
    pattern, url = f"/x{pattern}", f"{OLD}/x{path}"
    assert bool(Patterns([pattern]).find(url)) == fnmatchcase(f"/x{path}", pattern)
    if Patterns([pattern]).find(url):
        assert fill(pattern.replace("/", "-"), pattern, url).replace("/", "-") == f"/x{path}".replace("/", "-")


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("/café/*", "/caf%C3%A9/x"), (f"{OLD}/a/*", "/a/"), ("*.pdf", "/a/b.pdf"), ("/#/docs/*", "/?cpf-route=/docs/a"),
        ("/doku.php?do=edit&id=*", "/doku.php?id=a&do=edit"), ("/a+(b)/*", "/a+(b)/c"),
        ("/ε/*", "/%ce%b5/x"),
    ],
)  # fmt: skip
def test_a_pattern_is_spelled_as_urls_are_and_may_name_a_family(written, path):
    patterns = Patterns([as_pattern(f"{OLD}/", written)])
    assert patterns.find(OLD + path) and not patterns.find(f"{OLD}/other")


def test_a_row_overrules_a_pattern_and_a_narrow_pattern_a_wide_one():
    now = fates(decided("/news/a*,keep,", "/news/*,drop,", "/news/b.html,keep,"))
    assert [now[f"/news/{name}"][0] for name in ("", "a.html", "b.html")] == ["dropped", "migrated", "migrated"]
    assert now["/news/was"] == ("redirected", "/blog/b/")


def test_a_pattern_lasts_as_one_decision_and_covers_later_pages():
    first = decided("/news/*,merge,/old/x/")
    again = load_decisions("manifest.csv", manifest(first.addresses).encode())
    second = plan(*town(), page("/news/c.html"), history=history_of(first), decisions=again)
    assert second.lasting_decisions() == {"/news/*": ["merge", f"{OLD}/old/x"]}
    assert fates(second)["/news/c.html"] == ("merged", "/old/x/")


def test_a_merge_by_pattern_spares_the_survivor_and_the_pictures():
    now = fates(decided("/news/*,merge,/news/"))
    assert (now["/news/"][0], now["/news/pier.png"][0], now["/news/a.html"][0]) == ("migrated", "migrated", "merged")


def test_a_star_in_the_target_names_each_pages_own_survivor():
    assert fates(decided("/print/*,merge,/*"))["/print/old/x"] == ("merged", "/old/x/")


def test_keeping_by_pattern_publishes_no_private_page():
    assert fates(decided("/*,keep,"))["/news/staff.html"][0] == "dropped"


@pytest.mark.parametrize("target", ["/blog/*", "/blog/"])
def test_a_section_moves_with_its_children_and_goes_back_when_that_is_undone(target):
    first = plan(*town())
    moved = decided(f"/news/*,,{target}", "/news/a.html,keep,", history=history_of(first))
    assert {path: url for path, (status, url) in fates(moved).items() if "news" in path and status == "migrated"} == {
        "/news/": "/blog/", "/news/a.html": "/blog/a/", "/news/b.html": "/blog/b-2/",
        "/news/story.asp?id=7": "/blog/story/the-fair/", "/news/pier.png": "/blog/pier.png",
    }  # fmt: skip
    assert fates(plan(*town(), history=history_of(moved))) == fates(moved)
    undone = history_of(moved)
    undone.decisions = {}
    assert fates(plan(*town(), history=undone)) == fates(first)


def test_a_pattern_that_matches_nothing_is_reported():
    assert "Row 3: the site has no /typo/*" in decided("/old/*,drop,", "/typo/*,drop,").unmatched[0].replace(
        "row", "Row"
    )


def test_a_url_with_a_star_of_its_own_is_no_pattern():
    planned = plan(page("/"), page("/A*"), page("/Apple"), decisions=sheet("/A*,drop,"))
    assert (fates(planned)["/A*"][0], fates(planned)["/Apple"][0]) == ("dropped", "migrated")


@pytest.mark.parametrize("row", ["/copy,drop,", "/cop*,drop,", "/copy,merge,/the/original"])
def test_dropping_one_of_two_copies_keeps_the_other(row):
    planned = plan(page("/"), page("/copy", same="x"), page("/the/original", same="x"), decisions=sheet(row))
    assert fates(planned)["/the/original"] == ("migrated", "/the/original/")


@pytest.mark.parametrize(
    ("row", "to"),
    [
        *(
            (f"/old/x,{word},https://shop.example/x", "https://shop.example/x")
            for word in ("", "keep", "merge", "drop")
        ),
        ("/old/*,,https://archive.example/2019/*", "https://archive.example/2019/x"),
    ],
)
def test_a_target_on_another_host_is_a_redirect_there(row, to):
    planned = site(*town(), decisions=sheet(row))
    assert planned.by_source[f"{OLD}/old/x"].status == "redirected"
    assert relink(planned, planned.by_target["/"], f"{OLD}/old/x") == to
    assert ("/old/x", to) in [(rule.old, rule.new) for rule in Redirects(planned).rules]
    again = load_decisions("manifest.csv", manifest(planned.addresses).encode())
    assert by_path(plan(*town(), decisions=again))["/old/x"].elsewhere == to


@pytest.mark.parametrize("target", ["www.shop.example", "shop.example/x", "mailto:a@shop.example"])
def test_a_target_that_may_be_another_host_never_becomes_a_path(target):
    with pytest.raises(CpfError, match="row 2"):
        decided(f"/old/x,,{target}")


def test_links_are_counted_and_those_to_a_left_out_url_go_when_it_is_dropped():
    for rows, link in ((), f"{OLD}/calendar"), (["/calendar,drop,"], None), (["/calendar,merge,/news/"], "news/"):
        planned = site(*town(), decisions=sheet(*rows) if rows else {})
        assert relink(planned, planned.by_target["/"], f"{OLD}/calendar") == link
        assert planned.by_source[f"{OLD}/calendar"].links == 1


def test_a_saved_move_to_a_url_that_is_taken_stops_no_export():
    history = history_of(plan(*town()))
    history.decisions[f"{OLD}/old/x"] = Decision(Action.PLACE, "/news/")
    planned = plan(*town(), history=history)
    assert fates(planned)["/old/x"] == ("migrated", "/old/x/") and "belongs to" in planned.unmatched[0]


@pytest.mark.parametrize(("row", "names"), [("/tag/a/,drop,", []), ("/tag/a/,merge,/tag/b/", ["B"])])
def test_a_tag_goes_with_its_listing(row, names):
    posts = [post(f"/{name}/", terms=[{"name": name.upper(), "url": f"{OLD}/tag/{name}/"}]) for name in "ab"]
    planned = plan(page("/"), *posts, listing("/tag/a/", "A"), listing("/tag/b/", "B"), decisions=sheet(row))
    assert [term.name for term in by_path(planned)["/a/"].entry.terms] == names
    assert "/tag/a/" not in [each.target_url for each in planned.addresses]


def test_a_pages_version_changes_with_what_its_reader_gets():
    def version(*others, **options):
        return by_path(plan(page("/", links=["/a"], **options.pop("entry", {})), *others, **options))["/"].version

    first = version(page("/a"))
    assert first == version(page("/a"), to="hugo") == version(page("/a"), decisions=sheet("/a,,/b/"))
    dropped = History(decisions={f"{OLD}/a": Decision(Action.DROP)})
    others = version(page("/a"), history=dropped), version(page("/a"), entry={"author": "Clerk"}), version(file("/a"))
    assert len({first, *others}) == 4


@pytest.mark.parametrize(("row", "folder"), [("/news/*,,/blog/*", "/blog/"), ("/news/a*,,/blog/a*", "/news/")])
def test_posts_that_move_together_stay_posts_in_wordpress(row, folder):
    def blog():
        return [page("/"), *(post(f"/news/{name}/") for name in "abc")]

    history = history_of(plan(*blog(), to="wordpress"))
    planned = plan(*blog(), to="wordpress", history=history, decisions=sheet(row))
    assert by_path(planned)["/news/a/"].is_post and fates(planned)["/news/a/"] == ("migrated", f"{folder}a/")
    assert bool(planned.unmatched) == (folder == "/news/")
