"""Small sites, migrated from a loopback server."""

import pytest

from cpfsite.demo import site as demo
from pipelines.grants import COMMAND_LINE
from pipelines.websites import migrating
from pipelines.websites.models import SiteMigration
from tests.support import step, work
from tests.support.loopback import Reply, Site, image
from tests.support.samples.sites import prose

pytestmark = pytest.mark.databases
DAYS = {"Fair": "9 June 2021", "Bins": "2 May 2021", "Roads": "7 April 2021", "Library": "1 March 2021"}


class Migrated:
    def __init__(self, origin, folder):
        self.migration, self.folder = SiteMigration.objects.get(), folder
        self.rows = {each.source_url.removeprefix(origin): each for each in self.migration.addresses.all()}

    def types(self, *paths):
        return [self.rows[path].entry.type for path in paths]

    def written(self, path):
        return (self.folder / self.rows[path].target_path).read_text()


@pytest.fixture
def migrate(project, tmp_path):
    server = Site({})

    def migrate(routes, *own_steps):
        server.routes = routes(server.origin) if callable(routes) else routes
        pipeline, folder = migrating.stock_migration(), tmp_path / "export"
        place = [each.task for each in pipeline.steps].index("survey-page")
        pipeline.steps[place:place] = own_steps
        steps = {"web-selector": {"start_url": server.url, "retries": 0}, "plan-addresses": {"folder": folder}}
        job = migrating.start_migration(
            project, pipeline, COMMAND_LINE, server.url, migrating.options_for(pipeline, steps)
        )
        work()
        job.refresh_from_db()
        assert job.status == "finished"
        return Migrated(server.origin, folder)

    yield migrate
    server.stop()


def page(title, body, head="", aside=""):
    menu = "<div id=menu><a href=/>Home</a> <a href=/all>All</a> <a href=/about>About</a></div>"
    return Reply(f"<title>{title} | Town</title>{head}{menu}<div id=text><h1>{title}</h1>{body}</div>{aside}")


def listed(days=DAYS, label=""):
    return "<ul>" + "".join(f"<li>{label}{day} <a href=/{name}>{name}</a>" for name, day in days.items()) + "</ul>"


def town(aside="", **others):
    pages = {name: page(name, f"<p>{prose(name)}", aside=aside) for name in DAYS}
    pages |= {"": page("Home", f"<p>{prose('Home')}"), "about": page("About", "<p>We are the town.", aside=aside)}
    return {f"/{name}": reply for name, reply in (pages | {"all": page("All", listed())} | others).items()}


def test_the_demo_keeps_its_posts_terms_comments_pictures_and_menu(migrate):
    def routes(origin):
        files = {path: Reply(body, kind) for path, (kind, body) in demo.files(origin).items()}
        return files | {"/": files["/index.html"]}

    site = migrate(routes)
    newest, otters, convoy = (f"/news/story.asp?id={number}" for number in (100, 96, 94))
    entry = site.rows[newest].entry
    assert (entry.type, entry.date[:10], entry.author) == ("post", "2009-10-18", "Works team")
    assert [(each.taxonomy, each.name) for each in entry.terms] == [
        ("category", "Restoration"), ("tag", "locks"), ("tag", "volunteers"),
    ]  # fmt: skip
    assert entry.image.url.endswith("/summit-lock.png")
    assert site.rows["/images/summit-lock-240x120.png"].target_url == site.rows["/images/summit-lock.png"].target_url
    question, answer, _ = site.rows[otters].entry.comments
    assert (question.author, answer.parent) == ("Angling club", question.id)
    assert site.rows[f"{convoy}&page=2"].reason.startswith("A further page of")
    assert "A convoy of twelve" in site.written(convoy)
    assert "tied up at dusk" in site.written(convoy)
    listings = "/news/index.asp", "/news/index.asp?page=2", "/news/list.asp?tag=locks"
    assert site.types(*listings, "/locks/index.html") == ["listing"] * 3 + ["page"]
    assert site.migration.site_name == "Alder Vale Canal Trust"
    menu = [(each.title, each.depth) for each in site.migration.site.menu()]
    assert menu[:4] == [("News", 0), ("The locks", 0), ("About us", 0), ("A short history", 1)]


def test_a_dated_list_makes_posts_of_pages_that_show_no_date(migrate):
    site = migrate(town())
    assert site.types("/all", "/Fair", "/about", "/") == ["listing", "post", "page", "page"]
    assert site.rows["/Roads"].entry.date == "2021-04-07"


def test_a_type_that_a_step_sets_holds_against_the_listings(migrate):
    site = migrate(town(), step("set-metadata", id="type", name="type", value="page"))
    assert site.types("/all", "/Fair") == ["page", "page"]


@pytest.mark.parametrize(
    "contents",
    [listed(dict.fromkeys(DAYS, "")), listed(dict.fromkeys(DAYS, "9 June 2021")), listed(label="Updated ")],
    ids=["undated", "one day", "changes"],
)
def test_a_manuals_contents_stay_a_page_and_its_chapters_too(migrate, contents):
    site = migrate(town(all=page("All", contents)))
    assert set(site.types("/all", "/Fair", "/Bins")) == {"page"}


@pytest.mark.parametrize("own", [f"<p>{prose('Why')} {prose('How')} {prose('When')}", "<p><img src=/map.png>"])
def test_a_list_of_posts_with_text_or_a_picture_of_its_own_stays_a_page(migrate, own):
    site = migrate(town(all=page("All", own + listed())) | {"/map.png": image()})
    assert site.types("/all", "/Fair") == ["page", "post"]


def test_the_latest_posts_beside_a_short_page_do_not_make_it_a_listing(migrate):
    site = migrate(town(aside=f"<div id=right>{listed()}</div>"))
    assert site.types("/about", "/all") == ["page", "listing"]
    assert "We are the town." in site.written("/about")


def test_a_terms_listing_gives_that_term_to_posts_that_do_not_show_it(migrate):
    some = {name: DAYS[name] for name in ("Bins", "Roads")}
    routes = town(tags=page("Tags", "<a href=/tag/streets>Streets (2)</a>")) | {
        "/tag/streets": page("Tag: x", listed(some))
    }
    routes["/"] = page("Home", f"<p>{prose('Home')} <a href=/tags>Tags</a>")
    site = migrate(routes)
    assert [[each.name for each in site.rows[path].entry.terms] for path in ("/Bins", "/Fair")] == [["Streets"], []]
    assert site.types("/tags", "/tag/streets") == ["listing", "listing"]


def test_a_feed_announces_posts_and_only_data_that_a_page_offers_is_kept(migrate):
    feed = """<rss version="2.0"><channel><item><title>Fair</title><link>https://www.town.example/Fair</link>
        <pubDate>Wed, 09 Jun 2021 10:00:00 +0100</pubDate><author>a@town.example (Clerk)</author>
        <category>Fun</category></item></channel></rss>"""
    head = "<link rel=alternate type=application/rss+xml href=/latest.xml><link rel=index href=/v1/pages>"
    routes = town(all=page("All", listed(dict.fromkeys(DAYS, "")) + "<p><a href=/rates.json>Rates</a>"))
    routes |= {"/": page("Home", f"<p>{prose('Home')}", head), "/latest.xml": Reply(feed, "text/xml")}
    site = migrate(routes | {path: Reply(f'["{path}"]', "application/json") for path in ("/v1/pages", "/rates.json")})
    entry = site.rows["/Fair"].entry
    assert (entry.type, entry.date, entry.author) == ("post", "2021-06-09T10:00:00+01:00", "Clerk")
    assert [each.name for each in entry.terms] == ["Fun"]
    assert site.rows["/latest.xml"].kind == "feed"
    assert (site.rows["/v1/pages"].status, site.rows["/rates.json"].status) == ("dropped", "migrated")


def test_a_pictures_sizes_become_its_largest_and_a_mere_namesake_stays(migrate):
    pictures = """<figure><img src=/s.png srcset='/s.png 300w, /m.png 600w, /l.png 900w' sizes=300px alt=Hall>
        <figcaption>In 1900</figure><img src=/uploads/a-150x150.png height=150><a href=/uploads/a.png>Large</a>
        <img src=/b-728x90.png><img src=/b.png>"""
    names = ["s", "m", "l", "uploads/a", "uploads/a-150x150", "b", "b-728x90"]
    site = migrate(town(about=page("About", pictures)) | {f"/{name}.png": image(name) for name in names})
    assert [name for name in names if site.rows[f"/{name}.png"].is_written] == ["l", "uploads/a", "b", "b-728x90"]
    media = site.rows["/l.png"].entry.image
    assert (media.alt, media.caption) == ("Hall", "In 1900")
    written = site.written("/about")
    assert "srcset" not in written
    assert 'a.png" width="150">' in written


def test_pages_of_comments_join_their_post_without_repeating_its_text(migrate):
    def post(number):
        comment = f"<div class=comment id=c{number}><b class=author>Club</b><p class=comment-text>Remark {number}</div>"
        pager = "<p><a href=/Fair/comment-page-1>Older</a> <a href=/Fair>Newer</a></p>"
        return page("Fair", f"<p>{prose('Fair')}</p><div id=comments>{comment}{pager}</div>")

    site = migrate(town(Fair=post(2)) | {"/Fair/comment-page-1": post(1)})
    assert sorted(each.content for each in site.rows["/Fair"].entry.comments) == ["Remark 1", "Remark 2"]
    assert site.written("/Fair").partition("<main")[2].count(prose("Fair")) == 1


def test_two_login_pages_do_not_name_the_site(migrate):
    doors = {f"/door{n}": Reply(f"<title>Door {n} | CMS</title><body class=door><form id=in><p>{n}") for n in (1, 2)}
    site = migrate(town(about=page("About", "<a href=/door1>In</a> <a href=/door2>Lost?</a>")) | doors)
    assert site.migration.site_name == "Town"
    assert [each.title for each in site.migration.site.menu()] == ["Home", "All", "About"]
