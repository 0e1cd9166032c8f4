"""Posts, listings and feeds in the plan."""

import pytest

from pipelines.websites.export.links import relink
from pipelines.websites.export.manifest import manifest
from pipelines.websites.planning.decisions import Action, Decision, load_decisions
from pipelines.websites.planning.overruling import History
from tests.support.samples.site_plans import (
    OLD,
    by_path,
    feed,
    file,
    left_out,
    listing,
    page,
    plan,
    post,
    site,
    targets,
)

EVERY_TARGET = pytest.mark.parametrize("to", ["html", "hugo", "wordpress", "json"])
BOATS = {"name": "Boats", "taxonomy": "tag", "url": f"{OLD}/tag/boats/"}


def blog(posts=25):
    return [
        listing("/"),
        listing("/page/2/", part_of=f"{OLD}/"),
        listing("/page/9/", part_of=f"{OLD}/"),
        listing("/tag/boats/", "Boats"),
        listing("/?tag=boats", "Boats", slug="boats"),
        listing("/tag/unused/", "Unused"),
        listing("/2013/01/", "January", "date", "2013-01"),
        listing("/2013/01/05/", "The fifth", "date", "2013-01"),
        feed("/feed/"),
        page("/about/", "About"),
        *(post(f"/2013/01/05/no_{n}/", terms=[BOATS], author="Clerk") for n in range(posts)),
    ]


def fates(planned, *paths):
    return [(by_path(planned)[path].status, by_path(planned)[path].target_url) for path in paths]


@EVERY_TARGET
def test_a_listing_that_keeps_its_address_is_migrated_and_every_other_redirects_to_the_nearest(to):
    planned = plan(*blog(), to=to)
    for path in ("/", "/page/2/", "/tag/boats/", "/2013/01/", "/2013/01/05/no_3/"):
        assert fates(planned, path) == [("migrated", path)]
    assert fates(planned, "/page/9/", "/?tag=boats", "/tag/unused/", "/2013/01/05/") == [
        ("redirected", url) for url in ("/", "/tag/boats/", "/", "/2013/01/")
    ]
    assert fates(planned, "/feed/") == [("migrated", "/feed/") if to == "wordpress" else ("redirected", "/feed.xml")]
    assert not [each for each in planned.addresses if each.kind == "section"]
    assert {each.target_url for each in planned.addresses if each.kind == "listing" and not each.source_url} == {
        "/2013/", "/author/clerk/",
    }  # fmt: skip


@EVERY_TARGET
def test_a_listing_moves_with_its_section_only_where_the_target_can_list_there(to):
    later = [post(f"/2014/01/05/later_{n}/", date="2014-01-05") for n in range(3)]
    planned = plan(*blog(1), *later, to=to, decisions={"/2013/*": Decision(Action.PLACE, "/old/*")})
    if to == "wordpress":
        assert fates(planned, "/2013/01/") == [("migrated", "/2013/01/")]
        assert "1 listing could not be moved: WordPress gives all listings URLs of one form." in planned.rulings.notices
    else:
        assert fates(planned, "/2013/01/") == [("redirected", "/old/01/")]


def test_a_moved_namespace_keeps_its_index_page_and_the_sections_inside_it():
    paths = [f"/doku.php?id=town:{name}" for name in ("start", "bins", "roads:gritting")]
    moving = {"/doku.php?id=town:*": Decision(Action.PLACE, "/council/")}
    planned = plan(page("/", "Home"), *(page(path, path) for path in paths), decisions=moving)
    assert [url for _, url in fates(planned, *paths)] == ["/council/", "/council/bins/", "/council/roads/gritting/"]


def test_a_page_keeps_its_version_when_a_listing_that_it_links_to_moves():
    def version(**decisions):
        linking = page("/contact/", "Contact")
        linking.links = [f"{OLD}/2013/01/"]
        return by_path(plan(*blog(1), linking, decisions=decisions))["/contact/"].version

    assert version() == version(**{f"{OLD}/2013/01/": Decision(Action.PLACE, "/january/")})
    assert version() != version(**{f"{OLD}/2013/01/": Decision(Action.DROP)})


@EVERY_TARGET
def test_a_second_export_with_the_unedited_manifest_changes_nothing(to):
    first = plan(*blog(), to=to)
    written = [each for each in first.addresses if each.is_written and each.source_url]
    history = History({e.source_url: e.target_url for e in written}, {e.source_url: e.digest for e in written})
    decisions = load_decisions("manifest.csv", manifest(first.addresses).encode())
    second = plan(*blog(), to=to, history=history, decisions=decisions)
    assert [(e.source_url, e.status, e.target_url, "") for e in first.addresses] == [
        (e.source_url, e.status, e.target_url, e.change) for e in second.addresses
    ]
    assert not second.lasting_decisions()


def test_a_decision_moves_a_listing_or_keeps_it_as_the_page_that_it_was():
    decisions = {"/tag/boats/": Decision(Action.PLACE, "/boats/"), "/tag/unused/": Decision(Action.KEEP)}
    rows = by_path(plan(*blog(), decisions=decisions))
    assert (rows["/tag/boats/"].target_url, rows["/?tag=boats"].target_url) == ("/boats/", "/boats/")
    assert rows["/tag/unused/"].is_carried_over


def test_with_no_posts_a_listing_stays_a_page_and_a_feed_is_dropped():
    rows = by_path(plan(page("/"), listing("/tag/boats/", "Boats"), feed("/changes.xml")))
    assert (rows["/tag/boats/"].is_carried_over, rows["/changes.xml"].status) == (True, "dropped")


def test_the_news_and_the_events_keep_listings_of_their_own():
    planned = site(page("/"), listing("/news/"), listing("/events/"), post("/news/a/"), post("/events/b/"))
    assert {each.target_url: [post.title for post in topic.members] for topic, each in planned.listings.items()} == {
        "/news/": ["A"], "/events/": ["B"], "/posts/": ["A", "B"], "/2013/": ["A", "B"], "/2013/01/": ["A", "B"],
    }  # fmt: skip


def test_terms_with_one_slug_stay_apart_and_a_category_lists_the_posts_of_those_below_it():
    child = {"name": "Ferries", "taxonomy": "category", "parent": "Travel"}
    planned = site(page("/"), post("/a/", terms=["C++", child]), post("/b/", terms=["C#", "c++"]))
    listed = {each.target_url: [post.title for post in topic.members] for topic, each in planned.listings.items()}
    assert [listed[url] for url in ("/tag/c/", "/tag/c-2/", "/category/travel/", "/category/travel/ferries/")] == [
        ["A", "B"], ["B"], ["A"], ["A"],
    ]  # fmt: skip


def test_a_private_post_is_in_no_listing():
    planned = site(page("/"), post("/a/"), post("/b/", private=True, terms=["Pay"]), include_private=True)
    assert {post.title for topic in planned.listings for post in topic.members} == {"A"}
    assert "/tag/pay/" not in planned.by_target


@pytest.mark.parametrize(
    ("path", "reason", "new"),
    [
        ("/tag/boats/page/7/", "left-out", "../tag/boats/"),
        ("/2013/", "left-out", "../2013/"),
        ("/tag/boats/feed/", "feed", "../feed.xml"),
        ("/2013/01/05/no_1/?replytocom=4", "machinery", "../2013/01/05/no_1/"),
        ("/?s=boats", "machinery", None),
        ("/index.php?title=Soon&redlink=1", "unwritten", None),
        ("/shop/", "left-out", f"{OLD}/shop/"),
    ],
)
def test_a_link_to_what_was_never_fetched_leads_to_the_new_site_if_that_has_the_thing(path, reason, new):
    planned = site(*blog(2), left_out(path, reason))
    assert relink(planned, planned.by_target["/about/"], OLD + path) == new


def test_an_attachments_page_leads_to_its_file_which_is_then_kept():
    shown = page("/a/pier/", type="media", image=f"{OLD}/pier.png")
    assert fates(plan(page("/"), shown, file("/pier.png", "image/png")), "/a/pier/") == [("redirected", "/pier.png")]


@pytest.mark.parametrize(
    ("old", "entry", "new"),
    [
        ("/doku.php?id=wiki:syntax", {}, "/wiki/syntax/"),
        ("/doku.php?id=town:start", {}, "/town/"),
        ("/doku.php/town:bins", {}, "/town/bins/"),
        ("/index.php?title=Help:Editing/Tables", {}, "/help/editing/tables/"),
        ("/index.php/Boats:_a_history", {}, "/boats-a-history/"),
        ("/index.php/2013/fair/", {}, "/2013/fair/"),
        ("/wiki/Help:Contents", {"slug": "/Help/Contents"}, "/help/contents/"),
        ("/?page_id=4", {"slug": "bins", "parent": f"{OLD}/?page_id=3"}, "/services/bins/"),
        ("/?p=5", {"slug": "fair", "type": "post"}, "/fair/"),
        ("/2013/01/fair.html", {"type": "post"}, "/2013/01/fair.html"),
    ],
)
def test_a_new_url_has_the_slug_the_parent_and_the_namespace_but_no_script(old, entry, new):
    assert targets(plan(page("/"), page("/?page_id=3", "Services"), page(old, "Title", **entry)))[old] == new
