import pytest

from pipelines.websites.export import manifest
from pipelines.websites.planning.decisions import Action, Decision, read_decisions
from pipelines.websites.planning.overruling import History
from projects.errors import CpfError
from tests.support.samples.site_plans import OLD, by_path, dead, file, page, plan, redirect


def inventory(*, private=("/staff",)):
    pages = [page(path, private=path in private) for path in ("/", "/a", "/b", "/staff")]
    twins = [page("/c", same="c"), page("/c?print", "Print", same="c")]
    return [*pages, *twins, redirect("/was-a", "/a"), dead("/gone"), file("/logo.png", "image/png")]


def history_of(planned):
    written = [each for each in planned.addresses if each.is_written and each.source_url]
    lasting = {url: Decision(Action(action), to) for url, (action, to) in planned.lasting_decisions().items()}
    return History(
        planned.history.targets | {each.source_url: each.target_url for each in written},
        {each.source_url: each.digest for each in written},
        lasting,
        dict(lasting),
        "https://new.example/",
        ever_decided=set(lasting),
    )


def edited(edits, earlier=None, then=None):
    """The plan that follows when an earlier plan's manifest comes back with these cells changed."""
    earlier = earlier or plan(*inventory())
    header, *cells = manifest.manifest_rows(earlier.addresses)
    rows = [dict(zip(header, map(str, each), strict=True)) for each in cells]
    rows = [(f"Row {n}", row | edits.get(row["source_url"].removeprefix(OLD), {})) for n, row in enumerate(rows, 2)]
    return plan(*(then or inventory()), history=history_of(earlier), decisions=read_decisions(rows))


def fates(planned):
    return {path: (each.status, each.target_url) for path, each in by_path(planned).items()}


def test_an_unedited_manifest_changes_nothing():
    assert fates(edited({})) == fates(plan(*inventory()))
    assert edited({}).lasting_decisions() == {}


@pytest.mark.parametrize(
    ("path", "cells", "fate"),
    [
        ("/a", {"status": "drop"}, ("dropped", "")),
        ("/a", {"status": "Dropped", "target_url": "", "target_path": "", "reason": "obsolete"}, ("dropped", "")),
        ("/a", {"decision": "DROP"}, ("dropped", "")),
        ("/c?print", {"status": "dropped"}, ("dropped", "")),
        ("/a", {"status": "merge", "target_url": "/b/"}, ("merged", "/b/")),
        ("/a", {"status": "merged", "target_url": f"{OLD}/c?print"}, ("merged", "/c/")),
        ("/c?print", {"target_url": "/b/"}, ("merged", "/b/")),
        ("/gone", {"target_url": "b"}, ("merged", "/b/")),
        ("/a", {"target_url": "/Services/Bin Days"}, ("migrated", "/services/bin-days/")),
        ("/a", {"new_url": "https://new.example/bins.html"}, ("migrated", "/bins.html")),
        ("/staff", {"status": "keep"}, ("migrated", "/staff/")),
        ("/logo.png", {"status": "migrated"}, ("migrated", "/logo.png")),
        ("/c?print", {"status": "keep"}, ("migrated", "/c/print/")),
    ],
)
def test_an_edit_is_applied_and_outlives_the_file(path, cells, fate):
    planned = edited({path: cells})
    assert fates(planned)[path] == fate
    assert fates(plan(*inventory(), history=history_of(planned))) == fates(planned)
    assert fates(edited({}, planned)) == fates(planned)


def test_what_led_to_a_page_follows_it_when_it_moves_or_is_dropped():
    assert fates(edited({"/c": {"target_url": "/d/"}}))["/c?print"] == ("merged", "/d/")
    assert fates(edited({"/c": {"status": "drop"}}))["/c?print"] == ("dropped", "")
    assert fates(edited({"/a": {"status": "merge", "target_url": "/b/"}}))["/was-a"] == ("redirected", "/b/")


def test_two_pages_can_swap_urls():
    swapped = fates(edited({"/a": {"target_url": "/b/"}, "/b": {"target_url": "/a/"}}))
    assert (swapped["/a"], swapped["/b"]) == (("migrated", "/b/"), ("migrated", "/a/"))


def test_a_drop_can_be_taken_back():
    dropped = edited({"/a": {"status": "drop"}})
    assert fates(edited({"/a": {"status": "keep"}}, dropped))["/a"] == ("migrated", "/a/")


def test_an_old_manifest_does_not_publish_a_page_that_has_become_private_nor_hide_one_that_is_now_public():
    now = fates(edited({}, then=inventory(private=("/a",))))
    assert (now["/a"], now["/staff"]) == (("dropped", ""), ("migrated", "/staff/"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"status": "maybe"}, "Row 3: 'maybe' is not a decision"),
        ({"status": "merge", "target_url": ""}, "Row 3: say in target_url"),
        ({"status": "merge"}, "Row 3: .* cannot be merged into /a/"),
        ({"status": "merge", "target_url": "/nowhere/"}, "Row 3: .* cannot be merged into /nowhere/"),
        ({"status": "merge", "target_url": f"{OLD}/gone"}, "Row 3: .* cannot be merged"),
        ({"target_url": "/b/"}, "cannot move to /b/, which belongs to"),
        ({"target_url": "/../../etc/"}, "Row 3: .* cannot be a new URL"),
        ({"target_url": "/a?b=c"}, "Row 3: .* cannot be a new URL"),
    ],
)
def test_an_edit_that_cannot_be_followed_names_its_row(cells, message):
    with pytest.raises(CpfError, match=message):
        edited({"/a": cells})


def test_a_decision_about_an_unknown_url_is_reported_and_another_sites_file_is_refused():
    unknown = {"/typo": Decision(Action.DROP, where="Row 9")}
    assert plan(*inventory(), decisions=unknown | {"/a": Decision(Action.DROP)}).unmatched[0].startswith("Row 9")
    with pytest.raises(CpfError, match="Is the file for this site"):
        plan(*inventory(), decisions=unknown)
