import pytest

from pipelines.websites.deciding import approvals
from pipelines.websites.deciding.changes import decide, undo
from pipelines.websites.deciding.lists import found_by
from pipelines.websites.deciding.menus import main_menu, save_menu
from pipelines.websites.deciding.selection import Selection, shown_path
from pipelines.websites.deciding.storage import history_of, save_decisions, standing, unexported
from pipelines.websites.deciding.verdicts import verdicts_of
from pipelines.websites.export.folder import ExportRecord
from pipelines.websites.models import MenuItem
from projects.errors import CpfError
from projects.events import acting
from tests.support.samples.old_town import town_page

pytestmark = pytest.mark.databases


def said(site):
    return {
        shown_path(site, each.source): f"{each.verb} {shown_path(site, each.url)}".strip() for each in standing(site)
    }


def found(site, **filters):
    return sorted(shown_path(site, url) for url in found_by(site, "manifest", filters))


def test_decisions_wait_for_the_export_and_undoing_them_gives_the_first_site_back(site, export):
    with acting("clerk"):
        assert "Links that will become plain text: " in str(decide(Selection(site, ["/byelaws.html"]), "drop"))
        decide(Selection(site, ["/news"], children=True), "move", "/archive")
        decide(Selection(site, ["/lost.html"]), "move", "/contact/")
        decide(Selection(site, ["/get.php?doc=7"]), "merge", "https://files.example/accounts")
        decide(Selection(site, found=found_by(site, "manifest", {"search": "crest"})), "keep")
    assert found(site, decision="drop") == ["/byelaws.html"]
    assert found(site, decision="move") == ["/news/", "/news/story.php?id=1", "/news/story.php?id=2"]
    assert found(site, decision="unexported") == found(site, decision="any")
    assert sorted([*found(site, decision="none"), *found(site, decision="any")]) == sorted(
        path for path, row in export.done.rows.items() if "probe" not in row["reason"]
    )

    now = export()
    assert [now[path] for path in ("/byelaws.html", "/news/story.php?id=2", "/lost.html", "/get.php?doc=7")] == [
        "dropped", "migrated /archive/story/fair/", "merged /contact/", "redirected https://files.example/accounts",
    ]  # fmt: skip
    assert now["/crest.png"] == "migrated /crest.png" and found(site, show="linked") == ["/byelaws.html"]
    assert not unexported(site) and {each.user for each in standing(site)} == {"clerk"} and site.changes.count() == 5

    for _ in range(5):
        undo(site)
    assert not said(site) and unexported(site).count() == 5
    assert export() == export.first and not said(site) and not unexported(site)


def test_what_a_merge_spares_is_neither_counted_nor_listed_as_merged(site, export):
    with pytest.raises(CpfError, match="Nothing is left to merge"):
        decide(Selection(site, ["/i/*"]), "merge", "/")
    summary = decide(Selection(site, ["/*"]), "merge", "/Contact.asp").change.summary
    merged = found(site, decision="merge")
    assert "/byelaws.html" in merged and f"({len(merged)} URLs)" in summary
    assert found(site, decision="unexported") == found(site, decision="any") == merged
    assert {"/Contact.asp", "/crest.png", "/i/Pier%20View.png"} <= set(found(site, decision="none"))
    assert not verdicts_of(site, [site.start_url + "Contact.asp", site.start_url + "crest.png"])


def test_a_menu_item_goes_when_its_page_is_merged_into_that_of_the_item_above(site, export):
    save_menu(
        site, [MenuItem("Town", "/Contact.asp"), MenuItem("Bylaws", "/byelaws.html", 1), MenuItem("Press", "/news/", 2)]
    )
    decide(Selection(site, ["/byelaws.html"]), "merge", "/Contact.asp")
    export()
    home = (export.done.out / export.done.rows["/"]["target_path"]).read_text()
    assert ">Town</a>" in home and ">Press</a>" in home and ">Bylaws</a>" not in home


def test_sections_that_move_together_keep_their_own_names(site):
    site.urls.create(url=(url := f"{site.start_url}doku.php?id=town:bins"), key=url[-20:])
    decide(Selection(site, ["/news/*", "/doku.php?id=town:*"]), "move", "/old/")
    assert said(site) == {"/news/*": "move /old/news/*", "/doku.php?id=town:*": "move /old/town/*"}


def test_any_change_can_be_undone_and_later_ones_stay(site):
    first = decide(Selection(site, ["/byelaws.html", "/Contact.asp"]), "move", "/town/").change
    second = decide(Selection(site, ["/Contact.asp"]), "keep").change
    decide(Selection(site, ["/Contact.asp"]), "drop")
    undo(site)
    assert said(site) == {"/byelaws.html": "move /town/*", "/Contact.asp": "keep /town/*"}
    undo(site, first.pk)
    assert said(site) == {"/Contact.asp": "keep /town/*"}
    decide(Selection(site, ["/Contact.asp"]), "clear")
    assert not said(site)
    undo(site)
    undo(site, second.pk)
    assert not said(site) and not unexported(site)

    # What is decided while an export is being planned is neither lost nor taken for exported.
    history = history_of(site, ExportRecord("town", site.start_url, "html"))
    decide(Selection(site, ["/Contact.asp"]), "drop")
    save_decisions(site, history, {}, "exporter")
    assert said(site) == {"/Contact.asp": "drop"} and unexported(site).count() == 1


def test_what_no_export_could_follow_is_refused_at_once(site):
    decide(Selection(site, ["/byelaws.html"]), "drop")
    for named, verb, to, message in [
        ("/typo", "drop", "", "The site has no /typo"),
        ("/typo/*", "drop", "", "No URL of the site matches"),
        ("/Contact.asp", "merge", "", "say where to"),
        ("/Contact.asp", "merge", "/contact/", "not merged into itself"),
        ("/Contact.asp", "merge", "/lost.html", "no page /lost.html"),
        ("/Contact.asp", "merge", "/byelaws/", "is itself not migrated"),
        ("/Contact.asp", "move", "/News", "belongs to /news/"),
        ("/Contact.asp", "move", "/../etc/", "cannot be a new URL"),
        ("/Contact.asp", "move", "www.other.example", "for another host"),
        ("/Contact.asp", "clear", "", "no decision to clear"),
    ]:
        with pytest.raises(CpfError, match=message):
            decide(Selection(site, [named]), verb, to)
    for filters in ({"stauts": "failed"}, {"status": ""}, {"review": "perhaps"}):
        with pytest.raises(CpfError, match="filter"):
            found_by(site, "manifest", filters)
    assert site.changes.count() == 1


def test_an_approval_lapses_when_its_page_changes_and_an_edited_menu_is_exported(site, export, town):
    with acting("mayor"):
        approvals.approve(site, found_by(site, "manifest", {}), "Read all")
    pages = found(site, show="pages")
    assert found(site, show="approved") == pages

    items = [MenuItem("Rules", "/byelaws/#Dogs"), MenuItem("County", "https://county.example/", 4)]
    save_menu(site, items)
    with pytest.raises(CpfError, match="the site has no /typo"):
        save_menu(site, [MenuItem("Typo", "/typo")])
    town.routes["/Contact.asp"] = town_page("Contact", text="Ring us.")
    export(offline=False)
    assert found(site, show="lapsed") == found(site, show="unapproved") == ["/Contact.asp"]
    assert {(each.user, each.note) for each in approvals.valid_approvals(export.done.plan)} == {("mayor", "Read all")}
    home = (export.done.out / export.done.rows["/"]["target_path"]).read_text()
    assert '#Dogs">Rules</a>' in home and '<a href="https://county.example/">County</a>' in home

    undo(site)
    site.refresh_from_db()
    assert [each.title for each in main_menu(site)] == ["Home", "News", "Contact"]
    undo(site)
    assert found(site, show="unapproved") == pages
