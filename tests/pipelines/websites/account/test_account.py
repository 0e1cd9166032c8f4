"""The account of a whole migration, on a loopback site."""

from pathlib import Path

import pytest
import turbohtml
from django.urls import reverse

from pipelines.websites.account.tally import Tally, block_key
from pipelines.websites.export.targets import hugo
from pipelines.websites.extraction import extract, regions
from pipelines.websites.models import SiteMigration
from pipelines.websites.tasks.survey import SurveyPage
from tests.support import work
from tests.support.loopback import Reply, Site, image
from tests.support.samples.old_town import manifest, town_page
from tests.support.samples.sites import NAMES

pytestmark = pytest.mark.databases
PIECES = """<blockquote>The pier was rebuilt after the storm.</blockquote><p><img src="/pier.png" alt="">
    Read <a href="/1.html">about the tides</a>.</p><iframe src="https://video.example/film"></iframe>"""
FEEDBACK = '<form><input name="opinion"></form>'


@pytest.fixture
def town():
    links = "".join(f'<li><a href="/{number}.html">Page {number}</a>' for number in range(5))
    pages = {f"/{number}.html": town_page(NAMES[number], FEEDBACK) for number in range(5)}
    files = {"/pier.png": image(), "/crest.png": Reply(b"GIF89a", "image/gif")}
    site = Site(pages | files | {"/": town_page("Home", f"<ul>{links}</ul>"), "/0.html": town_page("Pier", PIECES)})
    yield site
    site.stop()


@pytest.fixture
def migrate(client, user_in, town, settings, tmp_path):
    """Gives the manifest's rows."""
    settings.CPF_HOME = tmp_path
    client.force_login(user_in("superuser"))

    def migrate(target="html"):
        if SiteMigration.objects.exists():
            client.post(reverse("export-again", args=["town"]), {"target": target})
        else:
            client.post(reverse("new-migration"), {"url": town.url, "target": target, "project": "town"})
        work()
        return manifest(Path(SiteMigration.objects.first().folder), town)

    return migrate


def exported(name):
    return (Path(SiteMigration.objects.first().folder) / name).read_text()


def table(key):
    rows = turbohtml.parse(exported("report.html")).select(f"#{key} + p + table tbody tr")
    return [[cell.text.strip() for cell in row.select("td")] for row in rows]


@pytest.mark.parametrize("target", ["html", "hugo", "wordpress"])
def test_a_sound_migration_loses_nothing_and_tells_each_block_and_form_once(migrate, target):
    rows = migrate(target)
    assert [rows["/0.html"][fate] for fate in ("kept", "moved", "lost")] == ["6", "1", "0"]
    assert not [row for row in rows.values() if row["review"]]
    assert "and none lost." in exported("report.html")
    assert [(text, pages) for text, _, pages, _ in table("blocks")] == [
        ("Published by the town council.", "6"),
        ("Home News Contact", "6"),
    ]
    assert [row[1:3] for row in table("common")] == [["opinion", "4"]]
    assert table("hosts") == [["video.example", "0", "1", "0", "1"]]


@pytest.mark.parametrize(
    ("fault", "note"),
    [
        (lambda content: content.remove("blockquote"), "Lost text: “The pier was rebuilt after the storm.”"),
        (lambda content: content.remove("img"), "Lost picture: “{}pier.png”"),
        (lambda content: content.strip_tags("p > a"), "Lost link: “about the tides ({}1.html)”"),
        (lambda content: content.remove("iframe"), "Lost embed: “https://video.example/film”"),
    ],
)
def test_each_kind_of_piece_that_a_broken_extraction_drops_is_reported(migrate, town, monkeypatch, fault, note):
    monkeypatch.setattr(extract, "clean", fault)
    row = migrate()["/0.html"]
    assert (row["lost"], row["review"]) == ("1", f"{note.format(town.url)}.")
    assert "and 1 lost." in exported("report.html")


def test_a_rule_that_takes_a_page_s_own_text_is_not_believed(migrate, town, client, monkeypatch):
    monkeypatch.setattr(regions, "_narrow_removals", lambda *_: None)
    town.routes["/2.html"] = Reply(town.routes["/2.html"].body.replace("council.", "council.<p>Closed for repairs."))
    assert migrate()["/2.html"]["review"] == "Lost text: “Closed for repairs.”."
    old = client.get(reverse("compared-frame", args=["town"]), {"url": f"{town.url}2.html", "side": "old"})
    marks = {each.attr("data-fate"): each for each in turbohtml.parse(old.text).select("[data-gone]")}
    assert (marks["lost"].text, marks["moved"].tag, marks["removed"].attr("id")) == (
        "Closed for repairs.",
        "h1",
        "bottom",
    )


def test_a_rule_that_takes_several_blocks_is_shown_by_the_one_that_says_the_most():
    tally = Tally()
    for text in ("?", "Home News Contact", "Top"):
        tally.quote_block("learnt", "nav", text)
    assert tally.texts == {block_key("learnt", "nav"): "Home News Contact"}


def test_what_a_target_fails_to_write_is_lost_too(migrate, monkeypatch):
    convert = hugo.to_markdown
    monkeypatch.setattr(hugo, "to_markdown", lambda *args, **kwargs: convert(*args, **kwargs).replace("storm", ""))
    assert migrate("hugo")["/0.html"]["review"].startswith("Lost text: “The pier")


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ('<form><input name="email"></form>', "A form must be rebuilt: “email”."),
        ("""<a href="javascript:__doPostBack('grid','Page$2')">2</a>""", "More may lie behind a button"),
        ('<img src="https://cdn.example/a.png">', "still on another host: “https://cdn.example/a.png”."),
        ('<a href="/private/a.html">Minutes</a>', "A link still leads to the old site"),
    ],
)
def test_review_says_what_to_look_at(migrate, town, content, note):
    town.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /private/", "text/plain")
    town.routes["/2.html"] = town_page("Odd one", content)
    assert note in migrate()["/2.html"]["review"]


def test_a_page_that_an_earlier_version_extracted_is_said_to_be_unchecked_and_has_no_losses(migrate, monkeypatch):
    process = SurveyPage.process

    def as_in_the_first_version(task, item):
        process(task, item)
        if item.uri.endswith("/0.html"):
            del item.metadata["removed_blocks"], item.metadata["survey"]["pictures"]

    monkeypatch.setattr(SurveyPage, "process", as_in_the_first_version)
    assert (migrate()["/0.html"]["review"], (plan := SiteMigration.objects.get()).account["pages"]) == ("", 5)
    assert "began them: 1 page." in Path(plan.folder, "report.html").read_text()


def test_a_link_to_another_site_is_escaped_as_a_browser_would_send_it(migrate, town):
    source = town_page("Odd one", '<p>See <a href="https://other.example/é b?q=é">the café</a>.').body
    town.routes["/2.html"] = Reply(source.encode("cp1252"), "text/html; charset=windows-1252")
    row = migrate()["/2.html"]
    written = Path(SiteMigration.objects.get().folder, row["target_path"]).read_text()
    assert 'href="https://other.example/%C3%A9%20b?q=%E9"' in written and row["lost"] == "0"


def test_a_link_to_the_old_login_becomes_text_and_needs_no_review(migrate, town):
    town.routes["/2.html"] = town_page("Odd one", '<a href="/wp-login.php?redirect_to=x">Log in</a>')
    assert migrate()["/2.html"]["review"] == ""


def test_a_dead_link_is_not_mistaken_for_a_live_one_with_the_same_words(migrate, town):
    town.routes["/2.html"] = town_page(
        "Odd", '<a href="/gone.html">Tides</a>, <a href="https://sea.example/">Tides</a>'
    )
    assert migrate()["/2.html"]["review"] == ""


def test_one_click_keeps_a_block_on_every_page_and_the_report_then_says_that_it_stayed(migrate, town, client, user_in):
    migrate()
    compared = client.get(reverse("compare-page", args=["town"]), {"url": f"{town.url}1.html"})
    block = turbohtml.parse(compared.text).select_one("button[name=keep]").attr("value")
    client.post(reverse("keep-block", args=["town"]), {"keep": block})
    migrate()
    assert "Published by the town council." in exported("site/3/index.html")
    assert table("stayed") == [["Published by the town council.", "100%"]]
    assert "Stop keeping" in client.get(reverse("migration-account", args=["town"])).text

    client.post(reverse("keep-block", args=["town"]), {"release": block})
    client.post(reverse("keep-block", args=["town"]), {"keep": "p >"})
    client.force_login(user_in("Operator"))
    assert client.post(reverse("keep-block", args=["town"]), {"keep": block}).status_code == 403
    assert SiteMigration.objects.get().site.kept_blocks == []


def test_pages_that_differ_only_in_what_a_written_rule_takes_are_not_merged(migrate, town):
    for number in (1, 2):
        town.routes[f"/{number}.html"] = town_page("Twin", f'<p class="fee">Costs £{number}.</p>')
    migrate()
    template = SiteMigration.objects.get().site.project.page_templates.get()
    template.own_rules = template.learnt_rules | {"remove": ["p.fee"]}
    template.save()
    rows = migrate()
    assert "Costs" not in exported("site/1/index.html")
    assert [(rows[path]["status"], rows[path]["lost"]) for path in ("/1.html", "/2.html")] == [("migrated", "0")] * 2


def test_a_frameset_becomes_its_main_frame_s_page(migrate, town):
    town.routes["/menu.html"] = town.routes["/"]
    town.routes["/"] = Reply('<frameset cols="160,*"><frame src="menu.html"><frame src="0.html"></frameset>')
    rows = migrate()
    assert (rows["/"]["kept"], rows["/0.html"]["status"], rows["/0.html"]["target_url"]) == ("6", "merged", "/")
    assert 'src="pier.png"' in exported("site/index.html")


def test_an_article_s_account_covers_the_further_pages_that_it_takes_in(migrate, town, monkeypatch):
    pager = '<div class="page-links">Pages: <a href="/walk/">1</a> <a href="/walk/2/">2</a></div>'
    town.routes["/1.html"] = town_page("Walks", '<p>Take <a href="/walk/">the walk</a> to the old mill.</p>')
    town.routes["/walk/"] = town_page("The walk", pager)
    town.routes["/walk/2/"] = town_page("The walk", f"<blockquote>Mind the weir.</blockquote>{pager}", text="Go on.")
    monkeypatch.setattr(extract, "clean", lambda content: content.remove("blockquote"))
    rows = migrate()
    assert (rows["/walk/2/"]["status"], rows["/walk/"]["review"]) == ("merged", "Lost text: “Mind the weir.”.")


def test_a_removed_block_is_quoted_without_its_scripts(migrate, town):
    for reply in town.routes.values():
        if isinstance(reply.body, str):
            reply.body = reply.body.replace("Published by", "<script type='text/plain'>hidden()</script>Published by")
    migrate()
    assert "Published by the town council." in [text for text, *_ in table("blocks")]


def test_a_drawing_s_metadata_is_no_lost_text(migrate, town):
    drawing = "<svg><metadata>Made with a drawing program</metadata><text>High tide</text></svg>"
    town.routes["/2.html"] = town_page("Chart", drawing)
    assert migrate()["/2.html"]["lost"] == "0"
