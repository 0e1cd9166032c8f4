"""A huge page is worked on in slices, and must come out as it would whole. Here a few kilobytes count as huge."""

import pytest

from pipelines.html import long_runs
from pipelines.websites.export.targets.wordpress.blocks import to_blocks
from projects.models import Project
from tests.support.loopback import Reply, Site, page
from tests.support.migration import Migrated

ADVERT = '<span class="advert"><a href="/">Buy boat {0}</a></span><img src="data:,"><font>{0}</font>'
COMMENT = '<li class="comment" id="comment-{0}"><cite>Reader {0}</cite><div class="comment-content">Hear, hear</div>'
RUNS = {
    "table": ("<table><tr><th>Parish<th>Sum", '<tr class="row"><td>Parish {0}<td><b>{0}</b>.50\n', "</table>"),
    "column": ("<table><tr><th>Parish", "<tr><td>Parish {0} has repaired its quay", "</table>"),
    "cluttered": ("<ol>", f"<li>Parish {{0}} has repaired its quay. <nav>{ADVERT}</nav>", "</ol>"),
    "menu": ("<nav><ul>", '<li><a href="/#{0}">Parish {0}</a>', "</ul></nav>"),
    "comments": ('<ol class="comment-list">', COMMENT, "</ol>"),
}


def test_slices_give_the_same_pages_and_the_same_account(transactional_db, tmp_path, monkeypatch):
    def spending(name, start, member, end):
        members = "".join(map(member.format, range(150)))
        return Reply(
            f"<!DOCTYPE html><title>{name}</title><nav><a href=/>Home</a></nav><main><h1>{name}</h1>"
            f"<p>The council spent these sums last year.</p>{start}{members}{end}<p>That is all.</p></main>"
        )

    def migrated(name):
        done = Migrated(Project.objects.create(name=name), site.url, tmp_path / name)
        pages = {path: (item.content, item.metadata["removed_blocks"]) for path, item in done.documents.items()}
        return {path: (content, sorted(removed)) for path, (content, removed) in pages.items()}, done.plan.account

    routes = {f"/{name}": spending(name, *run) for name, run in RUNS.items()}
    site = Site({"/": page("Home", *routes)} | routes)
    try:
        whole = migrated("whole")
        monkeypatch.setattr(long_runs, "HUGE_PAGE", 2000)
        monkeypatch.setattr(long_runs, "SLICE", 2500)
        monkeypatch.setattr(long_runs, "Slice", lambda *made, real=long_runs.Slice: cut.append(made) or real(*made))
        cut = []
        assert migrated("sliced") == whole and len(cut) > 2 * len(RUNS)
    finally:
        site.stop()


@pytest.mark.parametrize("opening", ["<blockquote><p>Hear, hear</p>", "<ul><li>Hear, hear"])
def test_nesting_too_deep_for_wordpresss_blocks_stays_html(opening):
    assert to_blocks(opening * 500).count("Hear, hear") == 500
