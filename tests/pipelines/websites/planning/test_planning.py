from pathlib import PurePosixPath
from urllib.parse import quote, unquote, urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.websites.export.links import relink
from pipelines.websites.planning.decisions import Action, Decision
from pipelines.websites.planning.overruling import History
from pipelines.websites.planning.slugs import relative
from tests.support.samples.site_plans import OLD, by_path, dead, file, page, plan, redirect, site, targets


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/About%20Us.HTM", "/about-us/"),
        ("/news/Default.aspx", "/news/"),
        ("/news/index.en.html", "/news/"),
        ("/lib/os.path.html", "/lib/os-path/"),
        ("/Stra%C3%9Fe/%C3%98ster_caf%C3%A9.php", "/strasse/oster-cafe/"),
        ("/Orl%E9ans.asp", "/orleans/"),
        (quote("/समाचार.html"), quote("/समाचार/")),
        ("/news.php?id=7", "/news/summer-fair/"),
        ("/index.php?p=7", "/summer-fair/"),
        ("/con.html", "/con-page/"),
        ("/%2E%2E%2F%2E%2E%2Fetc.html", "/etc/"),
    ],
)
def test_a_page_gets_a_readable_url(old, new):
    assert targets(plan(page("/"), page(old, "Summer fair")))[old] == new


@pytest.mark.parametrize(
    ("found", "new"),
    [
        (file("/Docs/Annual%20Report.PDF"), "/docs/annual-report.pdf"),
        (file("/get.aspx?doc=7"), "/get-doc-7.pdf"),
        (file("/get.aspx?doc=7", name="Accounts 2012.pdf"), "/accounts-2012.pdf"),
        (file("/src/tool-1.2.tar.gz", "application/octet-stream"), "/src/tool-1-2.tar.gz"),
        (file("/example.php", "text/plain"), "/example.txt"),
        (file("/example.py", "text/x-python"), "/example.py"),
        (file("/.htaccess", "text/plain"), "/htaccess.txt"),
        (file("/lib/exe/fetch.php?tok=1&media=town:bin_days.pdf"), "/media/town/bin_days.pdf"),
        (file("/LICENSE", "application/x-unknown"), "/license.bin"),
    ],
)
def test_a_file_gets_a_name_that_suits_its_type_and_that_no_server_runs(found, new):
    assert targets(plan(page("/"), found))[found.url.removeprefix(OLD)] == new


def test_the_start_folder_becomes_the_root_and_the_start_page_its_home():
    planned = plan(page("/docs/intro.html"), page("/docs/a/b.html"), start="/docs/intro.html")
    assert targets(planned) == {"/docs/intro.html": "/", "/docs/a/b.html": "/a/b/"}
    assert [(each.target_url, each.title) for each in planned.addresses if each.kind == "section"] == [("/a/", "A")]


def test_a_page_that_can_keep_its_url_does():
    assert targets(plan(page("/"), page("/news.php"), page("/news/"), page("/news-2.html"))) == {
        "/": "/", "/news/": "/news/", "/news-2.html": "/news-2/", "/news.php": "/news-3/",
    }  # fmt: skip


def test_a_new_page_never_takes_the_url_of_an_earlier_one():
    history = History(targets={f"{OLD}/care.html": "/care/"})
    assert targets(plan(page("/"), page("/CARE.html"), page("/care.html"), history=history))["/care.html"] == "/care/"


def test_duplicates_and_every_hop_of_a_redirect_lead_to_the_survivor():
    rows = by_path(
        plan(page("/"), page("/a.html", same="a"), page("/a.html?print=1", same="a"),
             redirect("/older", "/old"), redirect("/old", "/a.html?print=1"))
    )  # fmt: skip
    assert [(rows[path].status, rows[path].target_url) for path in ("/a.html", "/a.html?print=1", "/older")] == [
        ("migrated", "/a/"), ("merged", "/a/"), ("redirected", "/a/"),
    ]  # fmt: skip


def test_a_canonical_link_merges_only_pages_with_the_same_words():
    rows = by_path(
        plan(
            page("/"), page("/a", wording="x"), page("/print/a", wording="x", canonical="/a"), page("/b", canonical="/")
        )
    )
    assert (rows["/print/a"].status, rows["/b"].status) == ("merged", "migrated")


def test_redirects_that_lead_nowhere_are_accounted_for():
    rows = by_path(
        plan(page("/"), redirect("/a", "/b"), redirect("/b", "/a"), redirect("/c", "/d"), dead("/d"),
             redirect("/shop", "https://shop.example/"))
    )  # fmt: skip
    assert [rows[path].status for path in ("/a", "/c", "/shop")] == ["failed", "failed", "redirected"]
    assert all(rows[path].reason and not rows[path].target_url for path in ("/a", "/c", "/shop"))


def test_the_old_design_is_dropped_but_a_document_that_only_a_menu_linked_to_is_not():
    found = page("/", links=["/was.png"]), redirect("/was.png", "/pier.png"), file("/pier.png", "image/png")
    rows = by_path(plan(*found, file("/logo.png", "image/png"), file("/a.css", "text/css"), file("/map.pdf")))
    assert [path for path, row in rows.items() if row.status == "dropped"] == ["/a.css", "/logo.png"]


def test_private_pages_and_the_images_that_only_they_use_are_left_out_unless_asked_for():
    def statuses(**options):
        found = page("/"), page("/staff", links=["/rota.png"], private=True), file("/rota.png", "image/png")
        return [row.status for row in by_path(plan(*found, **options)).values()]

    assert statuses() == ["migrated", "dropped", "dropped"]
    assert statuses(include_private=True) == ["migrated"] * 3


def test_a_dead_link_names_every_page_that_has_it():
    rows = by_path(plan(page("/", links=["/gone"]), page("/a", links=["/gone"]), dead("/gone")))
    assert rows["/gone"].referrers.split() == [f"{OLD}/", f"{OLD}/a"]


def test_children_come_in_the_order_of_their_parents_links_and_then_by_number():
    tree = site(page("/", links=["/z/deep", "/m"]), page("/m"), page("/z/deep"), page("/a10"), page("/a9")).tree
    assert [each.target_url for each in tree.children(tree.home)] == ["/z/", "/m/", "/a9/", "/a10/"]


@pytest.mark.parametrize(
    ("link", "new"),
    [
        (f"{OLD}/rules.html#Sec%202", "../../rules/#Sec%202"),
        (f"{OLD}/rules.html#in-the-old-menu", "../../rules/"),
        (f"{OLD}/map.pdf#page=2", "../../map.pdf#page=2"),
        (f"{OLD}/park/dogs.html#here", "#here"),
        ("#nowhere", "#"),
        (f"{OLD}/gone", None),
        (f"{OLD}/shop#hats", "https://shop.example/#hats"),
        ("mailto:clerk@old.example", "mailto:clerk@old.example"),
    ],
)
def test_a_link_goes_straight_to_its_new_place(link, new):
    found = page("/park/dogs.html", anchors="here"), page("/rules.html", anchors="Sec 2"), file("/map.pdf")
    planned = site(page("/"), *found, dead("/gone"), redirect("/shop", "https://shop.example/"))
    assert relink(planned, planned.by_target["/park/dogs/"], link) == new


names = st.sampled_from(
    ["a", "A", "a-2", "a.html", "a.pdf", "index", "index.php", "2", "feed", "%20", "%C3%A1", "é" * 150]
)
paths = st.lists(names, max_size=3).map(lambda parts: quote("/" + "/".join(parts), "/%"))
urls = st.builds(str.__add__, paths, st.sampled_from(["", "/", "?id=1", "?id=2"]))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(urls, st.booleans(), max_size=12), st.sampled_from(["html", "hugo", "wordpress"]))
def test_any_site_gets_distinct_urls_and_files_whatever_the_order_of_the_crawl(is_page, to):
    def inventory():
        return [(page if each else file)(path) for path, each in (is_page | {"/": True}).items()]

    planned = plan(*inventory(), to=to)
    written = [each for each in planned.addresses if each.is_written]
    files = [each.target_path.casefold() for each in written if each.target_path != "wordpress.xml"]
    assert len({each.target_url.casefold() for each in written}) == len(written)
    assert len(set(files)) == len(files)
    assert not set(files) & {str(folder) for name in files for folder in PurePosixPath(name).parents}
    assert all(len(part.encode()) < 255 for each in written for part in unquote(each.target_url).split("/"))
    assert all(urljoin(f"http://n{a.target_url}", relative(a.target_url, b.target_url)) == f"http://n{b.target_url}"
               for a in written for b in written)  # fmt: skip
    assert targets(plan(*reversed(inventory()), to=to)) == targets(planned)


def test_a_page_that_a_decision_moves_is_listed_as_changed():
    earlier = History(
        {f"{OLD}/a.html": "/a/", f"{OLD}/b.html": "/b/"}, {f"{OLD}/a.html": "/a.html", f"{OLD}/b.html": "/b.html"}
    )
    moved = plan(
        page("/a.html"),
        page("/b.html"),
        history=earlier,
        decisions={"/a.html": Decision(Action.PLACE, "/new/", "row 2")},
    )
    assert {path: each.change for path, each in by_path(moved).items()} == {"/a.html": "changed", "/b.html": ""}
