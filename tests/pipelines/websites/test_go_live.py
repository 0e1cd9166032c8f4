"""The later steps of a migration, in the console and the API: preview, layout, verification and the final report."""

import shutil
from pathlib import Path

import pytest
import turbohtml
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from pipelines.grants import COMMAND_LINE, Actor
from pipelines.websites import migrating
from pipelines.websites.deciding.approvals import approve
from pipelines.websites.models import Site, SiteMigration, Verification
from pipelines.websites.tasks.write import PublishExport
from projects.errors import CpfError
from projects.events import acting
from tests.support import work
from tests.support.api import Api
from tests.support.console import MARKUP, Console
from tests.support.samples.old_town import old_town
from tests.support.web_servers import deployed

pytestmark = pytest.mark.databases


@pytest.fixture
def town():
    site = old_town()
    yield site
    site.stop()


@pytest.fixture
def migrate(project, town, settings, tmp_path):
    settings.CPF_HOME = tmp_path

    def migrate(target="html"):
        migrating.play_migration(project, COMMAND_LINE, town.url, {"target": target})
        work()
        return SiteMigration.objects.first()

    return migrate


@pytest.fixture
def admin(user_in):
    return user_in("superuser")


@pytest.fixture
def console(admin):
    return Console(admin)


def at(name):
    return reverse(name, args=["test-project"])


def framed(console, path):
    return turbohtml.parse(console.client.get(at("preview-frame"), {"at": path}).text)


@pytest.mark.parametrize(
    "target", ["html", *(pytest.param(name, marks=pytest.mark.slow) for name in ("hugo", "wordpress", "json"))]
)
def test_the_preview_and_compare_show_what_the_export_folder_has(migrate, console, town, target):
    migration = migrate(target)
    home = framed(console, "/")
    assert home.select_one("main img").attr("src").startswith("data:image/png")
    assert home.select_one("main a[href]").attr("href") == at("preview-site") + "?at=/byelaws/%23Dogs"
    byelaws = framed(console, "/byelaws/")
    assert byelaws.select_one("main #Dogs") and "Write {{< lead >}} & [gallery]." in byelaws.select_one("main").text

    file = Path(migration.folder, migration.addresses.get(target_url="/contact/").target_path)
    file.write_text(file.read_text().replace("Write to us", "Ring us"))
    compared = console.client.get(at("compared-frame"), {"url": town.url + "Contact.asp", "side": "new"})
    assert "Ring us." in compared.text
    shutil.rmtree(migration.folder)
    assert "has no page at /contact/" in framed(console, "/contact/").text


def test_the_preview_takes_old_urls_gives_files_and_shows_nothing_else_of_the_folder(migrate, console, town):
    migrate()
    for old in ("/news/story.php?id=1", town.url + "news/story.php?id=1"):
        assert console.client.get(at("preview-site"), {"at": old}).url.endswith("?at=%2Fnews%2Fstory%2Fflood%2F")
    assert "404" in console.get(at("preview-site"), at="/lost.html").text
    link = console.get(at("preview-site"), at="/a-1.pdf").link("Download it")
    assert console.client.get(link).getvalue().startswith(b"%PDF")
    for path in ("/../report.html", "/%2e%2e/report.html", "/robots.txt", "/a\0.html", "/" + "a" * 300 + "/", "x"):
        assert "has no page" in framed(console, path).text
    policy = console.client.get(at("preview-frame"))["Content-Security-Policy"]
    assert policy.startswith("sandbox allow-top-navigation-by-user-activation; default-src 'none'")


@pytest.mark.slow
def test_a_layout_is_uploaded_kept_for_the_next_export_and_given_up(migrate, console):
    migrate()

    def export(**changes):
        shown = console.submit(at("export-again"), changes)
        work()
        return shown

    assert "no {{ content }}" in export(new_layout=SimpleUploadedFile("ours.html", b"<p>Ours")).text
    export(new_layout=SimpleUploadedFile("ours.html", b"<p id=ours>{{ title }}</p>{{ content }}"))
    export()
    assert framed(console, "/contact/").select_one("#ours").text == "Contact"
    export(layout="")
    assert not framed(console, "/contact/").select("#ours")


def test_a_site_deployed_without_its_redirects_is_told_so_and_its_other_faults_come_first(migrate, console, town):
    migrate()
    town.routes.clear()
    console.post(at("verify-site"), against=town.url)
    work()
    shown = console.get(at("verify-site"))
    assert "Most redirects are missing. Give the server its file" in shown.text
    are_redirects = ["should redirect" in fault for fault in shown.all("td.uri")[1::2]]
    assert are_redirects == sorted(are_redirects) and not are_redirects[0]


@pytest.mark.slow
def test_a_deployed_site_is_verified_by_whoever_may_reach_it(migrate, console, admin, user_in, program):
    folder, api = Path(migrate().folder), Api(admin)
    (folder / "site/contact/index.html").unlink()
    with deployed(program("nginx"), folder / "site", folder / "redirects") as origin:
        designer = Console(user_in("Designer"))
        designer.post(at("verify-site"), against=origin)
        work()
        assert "is out of reach" in designer.get(at("verify-site")).text and not Verification.objects.exists()
        assert not console.get(at("verify-site")).form().get("against")
        assert api.post("projects/test-project/verifications/", 201, against=origin)["status"] == "queued"
        work()
    (found,) = api.every("projects/test-project/verifications/")
    assert found["faults"] == [{"url": f"{origin}/contact/", "fault": "It answers 403."}]
    assert console.get(at("verify-site")).all("td.uri") == [f"{origin}/contact/", "It answers 403."]
    progress = api.get("projects/test-project/migration/steps/")
    assert progress["steps"][-1] == {"name": "verify", "is_done": False, "state": "1 wrong"}
    migrate()
    assert "against an earlier export" in console.get(at("verify-site")).text
    assert "has not been verified" in console.client.get(at("final-report")).text


def test_nothing_is_verified_published_or_reported_before_an_export(project, console, admin):
    api, route = Api(admin), "projects/test-project/"
    api.post(route + "verifications/", 404, against="https://new.example/")
    api.post(route + "migration/publish/", 404, into="https://new.example/", username="admin")
    api.get(route + "migration/report/", 404)
    for name in ("migration", "preview-site", "verify-site"):
        assert "There is no new site yet" in console.get(at(name)).text


@pytest.mark.slow
def test_saved_rules_are_offered_to_be_applied_and_can_be_applied_at_once(migrate, console, project):
    migrate("hugo")
    url = reverse("page-template", args=[project.slug, project.page_templates.get().pk])

    def save(**changes):
        return console.post(
            url, **dict(turbohtml.parse(console.client.get(url).text).select_one("#rules").form_data()) | changes
        )

    assert "Apply what has changed" not in save(name="Town").text
    assert "Apply what has changed since the export: the templates." in save(remove="dl").text
    assert "Lead" in framed(console, "/byelaws/").text
    save(apply="")
    work()
    assert "Lead" not in framed(console, "/byelaws/").text and SiteMigration.objects.get().target == "hugo"
    assert "Apply what has changed" not in console.get(url).text


def test_the_final_report_says_what_moved_what_did_not_and_who_approved_it(migrate, console, admin, town, capsys):
    migration = migrate()
    with acting("editor"):
        approve(Site.objects.get(), [town.url, town.url + "byelaws.html"], MARKUP)
    text = console.client.get(at("final-report")).text
    report = turbohtml.parse(text)

    def rows(key):
        return [[cell.text.strip() for cell in row.select("td")] for row in report.select(f"#{key} tbody tr")]

    assert "6 pages, 2 files." in report.text and "Approved as they now are: 2 of 6 pages." in report.text
    assert ["The old site did not give it, as with a dead link.", "1", "No page"] in rows("why")
    assert ["It already redirected on the old site.", "1", "A redirect"] in rows("why")
    assert [[row[0], row[1], row[3]] for row in rows("who")] == [["editor", "2", MARKUP]]
    assert len(rows("unapproved")) == 4 and not report.select("img")
    call_command("reportsite", migration.folder)
    assert capsys.readouterr().out == text == Api(admin).call("get", "projects/test-project/migration/report/").text


def test_pages_that_were_planned_and_never_written_cannot_be_approved(migrate, town, monkeypatch):
    monkeypatch.setattr(PublishExport, "run", lambda *_: 1 / 0)
    with pytest.raises(CpfError, match="Export the site first"):
        approve(migrate().site, [town.url])


def test_exporting_again_opens_no_host_that_only_a_designer_typed(project, town, console, settings, tmp_path):
    settings.CPF_HOME = tmp_path
    migrating.play_migration(project, Actor("designer"), town.url, {})
    work()
    console.submit(at("export-again"), {"crawl": "on"})
    work()
    assert project.jobs.count() == 2 and not town.asked
