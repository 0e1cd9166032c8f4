"""Migrating a site again: on a day when it is down or has changed, and after people have made decisions."""

import shutil
from io import StringIO

import pytest
from django.conf import settings
from django.db import OperationalError
from django.urls import reverse

from cpfsite.run_job import follow
from pipelines import retention
from pipelines.engine import jobs, leases
from pipelines.engine.receipts import void_receipts
from pipelines.formats.tables import write_csv
from pipelines.grants import COMMAND_LINE
from pipelines.websites import migrating
from pipelines.websites.models import SiteMigration
from pipelines.websites.tasks.write import WritePage
from projects.models import Project
from projects.resources import save_secret
from tests.support import work
from tests.support.loopback import Reply, Site, redirect
from tests.support.samples.old_town import PDF, manifest, town_page

pytestmark = pytest.mark.databases
PATHS = [f"/{name}.html" for name in ("bins", "dogs", "fair", "ferry", "hall", "locks", "mayor", "pier")]
NOTICE = Reply("<title>Maintenance</title><h1>Maintenance</h1><p>We will be back soon.</p>")


def home(paths):
    return town_page("Welcome", "".join(f'<p>Read about <a href="{path}">this matter</a> here.' for path in paths))


@pytest.fixture
def town():
    site = Site({"/": home(PATHS), **{path: town_page(path[1:-5].title()) for path in PATHS}})
    yield site
    site.stop()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def migrate(project, town, out, tmp_path):
    def migrate(*, into=project, crawling=(), rows=None, offline=False, allow_removal=False, **planning):
        if rows:
            write_csv(text := StringIO(), [list(rows[0]), *(list(row.values()) for row in rows)])
            (tmp_path / "decisions.csv").write_text(text.getvalue())
            planning["decisions_file"] = tmp_path / "decisions.csv"
        pipeline, crawling = migrating.stock_migration(), {"start_url": town.url, "retries": 0, **dict(crawling)}
        given = {"web-selector": crawling, "plan-addresses": {"folder": out} | planning}
        options, fields = migrating.options_for(pipeline, given), {"offline": offline, "allow_removal": allow_removal}
        job = migrating.start_migration(into, pipeline, COMMAND_LINE, town.url, options, **fields)
        work()
        job.refresh_from_db()
        return job

    return migrate


def decided(**by_name):
    return [{"source_url": f"/{name}.html", "status": each[0], "target_url": each[1]} for name, each in by_name.items()]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fate(out, town, path):
    row = manifest(out, town)[path]
    return row["status"], row["target_url"]


BAD_DAYS = {
    "no longer reaches": {"/": NOTICE},
    "one and the same page": dict.fromkeys(PATHS, NOTICE),
    "Gone from the source": {**dict.fromkeys(["/", *PATHS], redirect("/down.html")), "/down.html": NOTICE},
    "HTTP 403": dict.fromkeys(PATHS, Reply("Blocked", status=403)),
    "robots.txt": {"/robots.txt": Reply("User-agent: *\nDisallow: /*.html", "text/plain")},
    "Replaced by": {path: town_page("Database error", text=f"No connection for {path}") for path in PATHS},
}


@pytest.mark.parametrize("cause", BAD_DAYS)
def test_a_bad_day_leaves_the_export_and_the_stored_crawl_whole(migrate, town, out, cause):
    migrate()
    before, pages = files_in(out), files_in(out / "site")
    town.routes |= BAD_DAYS[cause]
    job = migrate()
    assert job.was_refused and cause in job.error
    assert files_in(out) == before
    assert migrate(offline=True).status == "finished" and files_in(out / "site") == pages


def test_a_smaller_budget_shrinks_the_export_only_when_that_is_allowed(migrate, out):
    migrate()
    assert "budget" in migrate(crawling={"max_pages": 2}).error
    migrate(crawling={"max_pages": 2}, allow_removal=True)
    assert len(list(out.glob("site/**/index.html"))) <= 2


def test_pages_that_cannot_be_written_leave_the_export_and_no_staging(project, migrate, out, monkeypatch, console):
    migrate()
    before = files_in(out)
    monkeypatch.setattr(WritePage, "process", lambda *_: 1 / 0)
    void_receipts(project.pk)
    assert "It was not written" in migrate(offline=True).error and files_in(out) == before
    assert "Download zip" in console.get(reverse("migration", args=["test-project"])).text
    assert console.client.get(reverse("export-manifest", args=["test-project"])).status_code == 200


def test_a_failed_export_leaves_no_staging_and_its_retry_writes_it(migrate, out, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.websites.tasks.write.manifest", lambda *_: 1 / 0)
        job = migrate()
    assert job.status == "failed" and not list(out.iterdir())
    jobs.retry(job, COMMAND_LINE)
    work()
    assert (out / "site/bins/index.html").exists()


def test_a_staging_that_fills_the_databases_disk_goes_so_that_the_job_can_fail(migrate, out, monkeypatch):
    release, errors = leases.release, [OperationalError("database or disk is full")] * 3

    def full(*_):
        raise OSError(28, "No space left on device")

    def release_if_there_is_room(lease, **how):
        if how["job_error"] and list(out.glob(".cpf/staging-*")):
            raise errors.pop()
        release(lease, **how)

    monkeypatch.setattr("pipelines.websites.tasks.write.manifest", full)
    monkeypatch.setattr(leases, "release", release_if_there_is_room)
    assert "No space left on device" in migrate().error and len(errors) == 2 and not list(out.iterdir())


def test_a_command_removes_the_staging_that_its_workers_were_ended_too_soon_to_remove(migrate, out, monkeypatch):
    monkeypatch.setattr("pipelines.websites.tasks.write.manifest", lambda *_: 1 / 0)
    monkeypatch.setattr("pipelines.engine.stages.discard_drafts", lambda _: None)
    job = migrate()
    assert list(out.iterdir())
    follow(job)
    assert not list(out.iterdir())


def test_decisions_are_not_guarded_and_hold_with_the_settings_for_another_target(migrate, town, out, tmp_path):
    migrate(site_url="https://new.example/", site_name="Ottermouth Town", crawling={"exclude": "/calendar/"})
    drops = decided(**{path[1:-5]: ("drop", "") for path in PATHS[1:]}, bins=("", "/refuse/"))
    assert migrate(rows=drops, offline=True).status == "finished"
    migrate(offline=True, target="hugo", folder=tmp_path / "hugo")
    assert (fate(tmp_path / "hugo", town, "/dogs.html")[0], fate(tmp_path / "hugo", town, "/bins.html")[1]) == (
        "dropped",
        "/refuse/",
    )
    hugo = SiteMigration.objects.get(target="hugo")
    assert (hugo.site_url, hugo.site_name) == ("https://new.example/", "Ottermouth Town")
    assert hugo.site.options["web-selector.exclude"] == ["/calendar/"]


@pytest.mark.parametrize("released", [False, True])
def test_an_earlier_manifest_undoes_no_later_decision(migrate, town, out, released):
    migrate()
    migrate(rows=decided(hall=("drop", "")), offline=True)
    earlier = {path: dict(row) for path, row in manifest(out, town).items()}
    migrate(rows=decided(bins=("drop", ""), dogs=("", "/pets/"), hall=("keep", "")), offline=True)
    earlier["/fair.html"]["status"] = "drop"
    rows = [{name: row[name] for name in row if name != "as_exported" or not released} for row in earlier.values()]
    migrate(rows=rows, offline=True)
    assert [fate(out, town, f"/{name}.html") for name in ("bins", "dogs", "hall", "fair")] == [
        ("dropped", ""), ("migrated", "/pets/"), ("migrated", "/hall/"), ("dropped", ""),
    ]  # fmt: skip


def test_a_page_can_be_moved_back(migrate, town, out):
    migrate()
    migrate(rows=decided(dogs=("", "/pets/")), offline=True)
    migrate(rows=[dict(manifest(out, town)["/dogs.html"]) | {"target_url": "/dogs/"}], offline=True)
    assert fate(out, town, "/dogs.html") == ("migrated", "/dogs/")


@pytest.mark.parametrize("redirects", [False, True])
def test_decisions_and_urls_follow_pages_that_the_old_site_renames(migrate, town, out, redirects):
    migrate()
    migrate(rows=decided(bins=("drop", ""), dogs=("", "/pets/"), hall=("merge", "/fair/")), offline=True)
    for old in PATHS[:3]:
        town.routes[f"/new{old}"] = town.routes.pop(old)
        town.routes |= {old: redirect(f"/new{old}")} if redirects else {}
    town.routes["/"] = home([f"/new{old}" for old in PATHS[:3]] + PATHS[3:])
    for offline in (False, True):
        assert migrate(offline=offline).status == "finished"
        assert [fate(out, town, path) for path in ("/new/bins.html", "/new/dogs.html", "/hall.html")] == [
            ("dropped", ""), ("migrated", "/pets/"), ("merged", "/fair/"),
        ]  # fmt: skip


def test_a_dropped_page_that_comes_to_redirect_home_does_not_take_the_home_page_with_it(migrate, town, out, tmp_path):
    migrate(rows=decided(bins=("drop", "")))
    town.routes["/bins.html"] = redirect("/")
    migrate(target="hugo", folder=tmp_path / "hugo")
    assert fate(tmp_path / "hugo", town, "/") == ("migrated", "/")


def test_a_new_project_inherits_nothing_from_a_deleted_one(migrate, project, town, out):
    migrate(rows=decided(bins=("drop", "")))
    migrate(folder="", offline=True)
    assert "is an export of the project" in migrate(into=Project.objects.create(name="Other")).error
    retention.delete_project(project)
    namesake = Project.objects.create(name="Test project")
    migrate(into=namesake)
    migrate(into=namesake, folder="", offline=True)
    usual = settings.CPF_HOME / "exports" / "test-project-html"
    assert fate(out, town, "/bins.html")[0] == fate(usual.with_name(f"{usual.name}-2"), town, "/bins.html")[0]
    assert fate(out, town, "/bins.html")[0] == "migrated" != fate(usual, town, "/bins.html")[0]
    for folder in usual.parent.glob(f"{usual.name}*"):
        shutil.rmtree(folder)


def test_a_changed_description_is_listed_as_a_change(migrate, town, out):
    migrate()
    town.routes["/bins.html"] = town_page("Bins", head='<meta name="description" content="Now on Mondays.">')
    migrate()
    assert {path: row["change"] for path, row in manifest(out, town).items() if row["change"]} == {
        "/bins.html": "changed"
    }


def test_a_file_that_only_private_pages_link_to_is_private(migrate, project, town, out):
    save_secret(project, "password", town.origin, "open sesame")
    links = '<p>See <a href="/pay.pdf">what we pay</a> and <a href="/map.pdf">the map</a> for more.'
    staff, refusal = town_page("Mayor", links), Reply(status=401, headers={"WWW-Authenticate": "Basic"})
    town.routes["/mayor.html"] = lambda asked: staff if asked.headers["Authorization"] else refusal
    town.routes["/pier.html"] = town_page("Pier", '<p>See <a href="/map.pdf">the map</a> to find it.')
    town.routes |= {f"/{name}.pdf": Reply(PDF + name.encode(), "application/pdf") for name in ("pay", "map")}
    migrate(crawling={"username": "clerk", "password": "${secret.password}"})
    assert [fate(out, town, path)[0] for path in ("/pay.pdf", "/map.pdf")] == ["dropped", "migrated"]
    migrate(offline=True, include_private=True)
    assert fate(out, town, "/pay.pdf")[0] == "migrated"


def test_only_the_same_migration_continues_a_stopped_job(project, town, out):
    pipeline = migrating.stock_migration()
    options = migrating.options_for(pipeline, {"web-selector": {"start_url": town.url}})
    job = jobs.stop(migrating.start_migration(project, pipeline, COMMAND_LINE, town.url, options), COMMAND_LINE)
    assert migrating.interrupted(project, pipeline, options) == job
    assert not migrating.interrupted(project, pipeline, options, offline=True)
    assert not migrating.interrupted(project, pipeline, options | {"web-selector.exclude": "/a"})


def test_the_url_of_a_page_that_has_gone_passes_to_no_other(migrate, town, out):
    migrate()
    del town.routes["/bins.html"]
    town.routes |= {"/": home(["/Bins.asp", *PATHS[1:]]), "/Bins.asp": town_page("Wine bins")}
    migrate()
    assert fate(out, town, "/Bins.asp") == ("migrated", "/bins-2/")


def test_pages_from_an_earlier_crawl_are_counted_and_can_be_listed(migrate, town, out, console):
    migrate()
    town.routes["/bins.html"] = Reply("Busy", status=503)
    migrate()
    assert "this one did not get them: 1 of 9" in (out / "report.html").read_text()
    shown = console.get(reverse("migration-urls", args=["test-project"]), show="stale")
    assert shown.all("tbody td:first-child") == ["/bins.html Bins"]
