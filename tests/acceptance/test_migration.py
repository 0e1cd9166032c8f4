"""Migrating a site from end to end, on a loopback server."""

import json
import shutil
import subprocess

import openpyxl
import pytest
import turbohtml

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.sdk.definition import Step, Wire
from pipelines.websites import migrating
from projects.models import Version
from projects.resources import save_resource, save_secret
from tests.support import work
from tests.support.loopback import Reply
from tests.support.samples.old_town import PDF, manifest, old_town, town_page
from tests.support.web_servers import deployed

pytestmark = pytest.mark.databases


@pytest.fixture
def town():
    site = old_town()
    yield site
    site.stop()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def migrate(project, town, out):
    """In this process. Gives the job."""

    def migrate(pipeline=None, *, offline=False, limit=None, crawling=(), **planning):
        pipeline = pipeline or migrating.stock_migration()
        crawling = {"start_url": town.url, "retries": 0, **dict(crawling)}
        options = migrating.options_for(
            pipeline, {"web-selector": crawling, "plan-addresses": {"folder": out} | planning}
        )
        job = migrating.start_migration(
            project, pipeline, COMMAND_LINE, town.url, options, offline=offline, limit=limit
        )
        work()
        job.refresh_from_db()
        return job

    return migrate


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and ".cpf" not in path.parts}


def opened(root, url):
    return turbohtml.parse((root / url.strip("/") / "index.html").read_bytes())


@pytest.mark.parametrize("target", ["html", "hugo"])
def test_the_new_site_has_the_content_with_its_links_and_metadata_and_none_of_the_old_design(
    migrate, out, program, target
):
    assert migrate(target=target).status == "finished"
    root = out / "site"
    if target == "hugo":
        subprocess.run([program("hugo"), "--source", out, "--destination", root], check=True, capture_output=True)
        assert "[rules for dogs](byelaws/#Dogs)" in (out / "content/_index.md").read_text()
    home, byelaws, flood = (opened(root, url) for url in ("/", "/byelaws/", "/news/story/flood/"))
    assert [link.url for link in home.select_one("main").links()] == [
        "byelaws/#Dogs",
        "a-1.pdf",
        "news/",
        "i/pier-view.png",
    ]
    assert home.select_one("title").text == "Welcome – Ottermouth"
    assert "what was lost" in home.text
    assert "town council" not in home.text
    assert [link.text for link in home.select("header nav a")] == ["Home", "News", "Contact"]
    assert (root / "a-1.pdf").read_bytes() == PDF
    assert byelaws.select_one("#Dogs")
    assert byelaws.select_one("dd").text.strip() == "Write {{< lead >}} & [gallery]."
    assert byelaws.select_one("pre").text.strip() == "{{% x\n<!--more-->"
    assert byelaws.select_one("meta[name=robots][content=noindex]")
    assert flood.select_one("html[lang=en-GB] meta[name=description]").attr("content") == 'The river "rose".'
    assert flood.select_one("time").text == "4 March 2012"
    assert [link.text for link in flood.select("nav.trail a")] == ["Welcome", "News", "Story"]
    assert flood.select_one("a[rel=next]").text == "Fair"
    sitemap = (root / "sitemap.xml").read_text()
    assert "/news/story/flood/</loc><lastmod>2012-03-04" in sitemap
    assert "byelaws" not in sitemap


def test_the_manifest_and_the_report_account_for_every_url(migrate, out, town):
    migrate()
    rows = manifest(out, town)
    assert {each.path for each in town.asked} - {"/robots.txt", "/sitemap.xml", "/sitemap_index.xml"} <= rows.keys()
    assert [rows[path]["status"] for path in ("/", "/index.html", "/old-news", "/town.css", "/lost.html")] == [
        "migrated", "merged", "redirected", "dropped", "failed",
    ]  # fmt: skip
    assert (rows["/lost.html"]["reason"], rows["/lost.html"]["referrer"]) == ("HTTP 404 Not Found", town.url)
    report = turbohtml.parse((out / "report.html").read_bytes())
    assert not [link for link in report.links() if not link.url.startswith("#")]
    for section, path in {"dead": "/lost.html", "review": "/Contact.asp"}.items():
        assert report.select_one(f"#{section} + p + table td").text == town.origin + path


def test_a_rerun_on_an_unchanged_site_writes_no_version_and_changes_no_page(migrate, out):
    migrate()
    versions, files = Version.objects.count(), files_in(out / "site")
    assert migrate().stored == 0
    assert (Version.objects.count(), files_in(out / "site")) == (versions, files)


def test_a_rerun_lists_what_changed_keeps_urls_and_removes_what_is_gone(migrate, out, town):
    migrate()
    town.routes["/news/story.php?id=1"] = town_page("The great flood", '<p>See <a href="/new.html">this too</a>.</p>')
    town.routes["/new.html"] = town_page("New")
    del town.routes["/news/story.php?id=2"]
    migrate()
    changes = {path: (row["change"], row["target_url"]) for path, row in manifest(out, town).items() if row["change"]}
    assert changes == {
        "/news/story.php?id=1": ("changed", "/news/story/flood/"),
        "/new.html": ("added", "/new/"),
        "/news/story.php?id=2": ("removed", ""),
    }
    assert not (out / "site/news/story/fair").exists()


def test_an_outage_takes_no_page_out_of_the_export(migrate, out, town):
    migrate()
    files = files_in(out / "site")
    town.routes["/news/"] = Reply("Busy", "text/plain", 500)
    migrate()
    assert files_in(out / "site") == files
    assert "From an earlier crawl" in manifest(out, town)["/news/story.php?id=1"]["reason"]
    town.routes["/"] = Reply("Busy", "text/plain", 500)
    assert migrate().status == "failed"
    assert files_in(out / "site") == files


def test_offline_applies_a_corrected_template_and_asks_the_site_nothing(migrate, project, out, town):
    migrate()
    asked, rows = len(town.asked), manifest(out, town)
    for template in project.page_templates.all():
        template.own_rules = template.rules | {"remove": ["dl"]}
        template.save()
    assert migrate(offline=True).status == "finished"
    assert len(town.asked) == asked
    assert not opened(out / "site", "/byelaws/").select("dl")
    assert manifest(out, town).keys() == rows.keys()


def test_a_users_copy_can_leave_pages_out_and_a_page_that_is_not_written_is_reported(migrate, out, town):
    pipeline = migrating.stock_migration()
    for before, pattern in {"survey-page": "Contact", "write-page": "id=2"}.items():
        place = [step.task for step in pipeline.steps].index(before)
        wires = {"yes": Wire("bin", "trash"), "no": Wire("step", before)}
        pipeline.steps.insert(place, Step("matches", f"before-{before}", {"uri": [pattern]}, wires))
    migrate(pipeline)
    rows = manifest(out, town)
    assert (rows["/Contact.asp"]["status"], rows["/news/story.php?id=2"]["status"]) == ("dropped", "failed")


def test_a_resource_replaces_the_layout_and_shows_a_field_that_a_users_step_has_set(migrate, project, out):
    save_resource(project, "own.html", b"<p>{{ fields.ward }}</p><main><h1>{{ title }}</h1>{{ content }}</main>")
    pipeline = migrating.stock_migration()
    place = [step.task for step in pipeline.steps].index("write-page")
    pipeline.steps.insert(place, Step("set-metadata", "ward", {"name": ["ward"], "value": ["East"]}))
    assert migrate(pipeline, layout="own.html").status == "finished"
    assert (out / "site/byelaws/index.html").read_text().startswith("<p>East</p><main><h1>Byelaws</h1>")


def test_a_page_that_only_refreshes_to_another_is_a_redirect(migrate, out, town):
    town.routes["/lost.html"] = Reply('<meta http-equiv="refresh" content="0; url=byelaws.html">')
    migrate()
    row = manifest(out, town)["/lost.html"]
    assert (row["status"], row["target_url"]) == ("redirected", "/byelaws/")


def test_a_page_that_goes_behind_a_login_leaves_the_export_unless_it_is_asked_for(migrate, project, out, town):
    save_secret(project, "password", town.origin, "open sesame")
    login = {"username": "clerk", "password": "${secret.password}"}
    migrate(crawling=login)
    byelaws, refusal = town.routes["/byelaws.html"], Reply(status=401, headers={"WWW-Authenticate": "Basic"})
    town.routes["/byelaws.html"] = lambda asked: byelaws if asked.headers["Authorization"] else refusal
    migrate(crawling=login)
    assert manifest(out, town)["/byelaws.html"]["reason"].startswith("Private")
    assert not [path for path, content in files_in(out / "site").items() if b"byelaws" in content.lower()]
    migrate(offline=True, include_private=True)
    assert opened(out / "site", "/byelaws/").select_one("#Dogs")


def test_a_trial_does_not_replace_an_export_and_a_retry_completes_one(migrate, out, town):
    first = migrate()
    files = files_in(out)
    assert migrate(limit=2).status == "finished" and files_in(out) == files
    migrate(offline=True)
    assert len(files_in(out)) == len(files)
    town.routes["/lost.html"] = town_page("Found")
    jobs.retry(first, COMMAND_LINE)
    work()
    rows = manifest(out, town)
    assert (rows["/lost.html"]["status"], rows["/byelaws.html"]["status"]) == ("migrated", "migrated")


def test_the_commands_migrate_take_decisions_from_excel_and_verify_the_deployed_site(cpf, program, town, out, tmp_path):
    command = "migratesite", town.url, "--to", "html", "--out", out
    job = json.loads(cpf(*command, "--json", status=3).stdout)
    assert job["project"].endswith(str(town.server_port))

    rows = manifest(out, town)
    rows["/Contact.asp"]["status"] = "Drop"
    rows["/byelaws.html"]["target_url"] = "/rules/dogs/"
    book = openpyxl.Workbook()
    for cells in (
        ["Our decisions"],
        [],
        [name.upper() for name in rows["/"]],
        *(list(row.values()) for row in rows.values()),
    ):
        book.active.append(cells)
    book.save(tmp_path / "edited.xlsx")
    assert "1 removed" in cpf(*command, "--offline", "--decisions", tmp_path / "edited.xlsx").stdout
    assert opened(out / "site", "/").select_one("main a").attr("href") == "rules/dogs/#Dogs"

    with deployed(program("nginx"), out / "site", out / "redirects") as origin:
        assert "all right" in cpf("verifysite", out, "--against", origin).stdout
    shutil.copy(out / "site/index.html", out / "site/news/index.html")
    (out / "site/a-1.pdf").write_text("damaged")
    (out / "redirects/nginx.conf").write_text("")
    with deployed(program("nginx"), out / "site", out / "redirects") as origin:
        faults = json.loads(cpf("verifysite", out, "--against", origin, "--json", status=3).stdout)["faults"]
    assert {"/news/", "/a-1.pdf", "/old-news", "/news/story.php?id=1"} <= {
        each["url"].removeprefix(origin) for each in faults
    }
    assert "does not answer" in cpf("verifysite", out, "--against", origin, status=2).stderr


def test_a_wrong_call_is_refused_before_anything_is_fetched(cpf, town, out, tmp_path):
    (tmp_path / "bad.csv").write_text("source_url;status\n/a;perhaps\n")
    for arguments, message in [
        (("--out", tmp_path), "neither empty nor an earlier export"),
        (("--out", out, "--decisions", tmp_path / "bad.csv"), "bad.csv, row 2: 'perhaps' is not a decision"),
        (("--out", tmp_path / "bad.csv" / "site"), "Cannot write to"),
        (("--out", out, "--offline"), "no stored crawl"),
        (("--out", out, "--site-url", "new.example"), "Enter a whole address"),
    ]:
        assert message in cpf("migratesite", town.url, "--to", "html", *arguments, status=2).stderr
    assert not town.asked
    assert not out.exists()
