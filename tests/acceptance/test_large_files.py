"""Files that are too large for memory, with the limits lowered: 1 MB for a document, and 6 MB for a file."""

import json
import time
import tracemalloc
from base64 import b64decode
from contextlib import ExitStack
from io import BytesIO, StringIO
from itertools import count
from random import Random
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from lxml import etree

from cpfsite.transfer.exporting import export_project
from cpfsite.transfer.importing import import_project
from pipelines import retention
from pipelines.engine.heartbeat import Heartbeat
from pipelines.exports.files import files_of
from pipelines.grants import COMMAND_LINE
from pipelines.http import handle
from pipelines.http.client import Client
from pipelines.models import Lease
from projects import blobs, history
from projects.errors import ConflictError, CpfError
from projects.large_files import LocalFile
from projects.models import Blob, BlobPart, Project, Version
from projects.repository import Batch, Write
from tests.support import documents, step
from tests.support.api import Api
from tests.support.loopback import Reply, Site, page, redirect
from tests.support.migration import Migrated

MB = 2**20
FILM = Random(1).randbytes(4 * MB + 5)
ABOUT = "<p>The parish council met on the quay, and somebody filmed all of it."
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n"


@pytest.fixture(autouse=True)
def limits(settings):
    settings.CPF_MAX_DOCUMENT_BYTES, settings.CPF_MAX_FILE_BYTES = MB, 6 * MB


@pytest.fixture
def serve():
    """Serve a home page that links to each of these routes."""
    with ExitStack() as stack:

        def serve(routes, others=()):
            site = Site({"/": page("Home", *routes, body=ABOUT), **routes, **dict(others)})
            stack.callback(site.stop)
            return site

        yield serve


@pytest.fixture
def film(tmp_path):
    (path := tmp_path / "films/film.mp4").parent.mkdir()
    path.write_bytes(FILM)
    return LocalFile(path.open("rb"))


def stored(project, uri="/film.mp4"):
    return b"".join(documents(project)[uri].pieces())


@pytest.mark.databases
@pytest.mark.parametrize("target", ["html", "hugo", "wordpress", "json"])
def test_a_film_is_migrated_and_is_not_fetched_or_stored_again(project, serve, tmp_path, target):
    site = serve({"/film.mp4": Reply(FILM, "video/mp4", headers={"ETag": '"1"'})})
    for _ in range(2 if target == "html" else 1):
        migrated = Migrated(project, site.url, tmp_path / "out", target=target, site_url="https://new.example/")
        assert (migrated.out / migrated.rows["/film.mp4"]["target_path"]).read_bytes() == FILM
    assert [each.status for each in site.requests("/film.mp4")] == ([200, 304] if target == "html" else [200])
    assert migrated.documents["/film.mp4"].stored[2] == 1
    with ZipFile(BytesIO(b"".join(pieces := list(files_of(migrated.job)[0].pieces())))) as archive:
        assert archive.read(migrated.rows["/film.mp4"]["target_path"]) == FILM
    assert max(map(len, pieces)) < 2 * MB


def test_links_stay_to_what_is_past_its_limit_and_the_report_names_the_setting(project, serve, tmp_path):
    routes = {
        "/long.mp4": Reply(bytes(7 * MB), "video/mp4"),
        "/unannounced.mp4": [HEAD + b"\r\n", bytes(7 * MB)],
        "/long.html": Reply(bytes(2 * MB)),
    }
    site = serve(routes)
    migrated = Migrated(project, site.url, tmp_path / "out")
    home = (migrated.out / migrated.rows["/"]["target_path"]).read_text()
    for path, limit in zip(routes, ["6 MB (CPF_MAX_FILE_MB)"] * 2 + ["1 MB (CPF_MAX_DOCUMENT_MB)"], strict=True):
        assert migrated.rows[path]["status"] == "failed" and limit in migrated.rows[path]["reason"]
        assert f'href="{site.origin}{path}"' in home


def test_large_files_of_the_types_that_a_migration_reads_are_copied_unread(project, serve, tmp_path):
    starts = {"/map.svg": (b"<svg>", "image/svg+xml"), "/all.xml": (b"<rss>", "text/xml"), "/all.zip": (b"PK\3\4", "")}
    routes = {path: Reply(start + bytes(2 * MB), kind) for path, (start, kind) in starts.items()}
    migrated = Migrated(project, serve(routes).url, tmp_path / "out")
    for path, reply in routes.items():
        assert (migrated.out / migrated.rows[path]["target_path"]).read_bytes() == reply.body


def test_the_time_limit_of_an_item_begins_anew_with_each_piece(film):
    heartbeat = Heartbeat(Lease())
    heartbeat.allow(0.05)
    time.sleep(0.06)
    assert heartbeat.deadline() < (began := time.monotonic())
    next(film.pieces())
    assert heartbeat.deadline() > began


def test_a_film_whose_address_is_new_each_time_keeps_its_first(project, serve, run):
    tickets = count()
    routes = {"/get": lambda _: redirect(f"/film.mp4?ticket={next(tickets)}", 302)}
    site = serve(routes, {"/film.mp4*": Reply(FILM, "video/mp4")})
    assert not run(step("web-selector", start_url=site.url), step("store")).failed
    assert stored(project, f"{site.url}film.mp4?ticket=0") == FILM


def test_a_steady_download_may_outlast_the_time_limit_but_a_broadcast_may_not(project, serve, run, monkeypatch):
    def slowly(length):
        yield HEAD + length + b"\r\n" + FILM[: 2 * MB]
        for start in range(2 * MB, len(FILM), MB // 4):
            time.sleep(0.08)
            yield FILM[start : start + MB // 4]

    monkeypatch.setattr("pipelines.websites.crawler.crawl.TRANSFER_IN_TIMEOUTS", 0.1)
    monkeypatch.setattr(handle, "BROADCAST_BYTES_A_SECOND", 100 * MB)
    site = serve({"/film.mp4": slowly(b"Content-Length: %d\r\n" % len(FILM)), "/live.mp4": slowly(b"")})
    job = run(step("web-selector", start_url=site.url, timeout=5), step("store"))
    assert stored(project, f"{site.url}film.mp4") == FILM
    assert "too slow" in job.items.get(uri=f"{site.url}live.mp4").error


def test_a_step_may_pass_a_film_on_but_not_read_it_whole(project, run, put, film, tmp_path):
    passing = [step("convert-to-html"), step("tidy"), step("find-duplicates"), step("echo"), step("store")]
    assert run(step("folder-selector", path=tmp_path / "films"), *passing).stored == 1
    assert stored(project) == FILM
    with pytest.raises(CpfError, match="CPF_MAX_DOCUMENT_MB"):
        put("/film.html", film)
    put("/film.mp4", film, "application/pdf")
    job = run(step("repository-selector"), step("convert-to-html"))
    assert "no more than 1 MB can be read as a whole (CPF_MAX_DOCUMENT_MB)" in job.items.get().error


def test_raising_the_limit_lets_a_step_read_what_was_stored_as_a_large_file(project, put, film, settings):
    put("/film.mp4", film, "video/mp4")
    settings.CPF_MAX_DOCUMENT_BYTES = 5 * MB
    assert documents(project)["/film.mp4"].content == FILM


def test_it_is_uploaded_in_pieces(serve, film):
    site = serve({})
    with Client(lambda _, port, __: port == site.server_port) as client:
        client.fetch(site.url, method="POST", body=film)
        client.fetch(site.url)
    assert [(each.method, each.body) for each in site.asked] == [("POST", FILM), ("GET", b"")]


@pytest.mark.parametrize("kind", ["video/mp4", "image/tiff", "text/csv"])
def test_the_console_and_the_api_show_it_and_give_it_in_pieces(project, put, film, console, user_in, kind):
    api = Api(user_in("Viewer"))
    put("/film.mp4", film, kind)
    pages = f"/projects/{project.slug}/document/"
    for view in ("preview", "content", "versions"):
        console.get(pages, uri="/film.mp4", view=view)
    assert b"too large" in console.client.get(f"{pages}content/?uri=/film.mp4&preview").content
    assert api.get(f"projects/{project.slug}/documents/", text="quay")["results"] == []
    for reply in (
        console.client.get(f"{pages}content/?uri=/film.mp4"),
        api.client.get(f"/api/v1/projects/{project.slug}/content/?uri=/film.mp4"),
    ):
        assert (int(reply["Content-Length"]), b"".join(reply.streaming_content)) == (len(FILM), FILM)


def test_every_export_of_documents_has_it(project, put, run, film, tmp_path):
    put("/film.mp4", film, "video/mp4")
    put("/z.txt", "After it", "text/plain")
    files = [step("export-file", id=kind, path=tmp_path / f"all.{kind}") for kind in ("jsonl", "xml", "csv")]
    for _ in range(2):  # The second reads the first back.
        job = run(*files, step("export-folder", path=tmp_path / "all"))
        assert job.status == "finished", job.error
    call_command("documents", project=project.slug, content=True, stdout=(printed := StringIO()))
    for lines in (printed.getvalue(), (tmp_path / "all.jsonl").read_text()):
        first, second = map(json.loads, lines.splitlines())
        assert (b64decode(first["content_base64"]), second["content"]) == (FILM, "After it")
    assert b64decode(etree.parse(tmp_path / "all.xml").findtext("document/content")) == FILM
    assert (tmp_path / "all/film.mp4").read_bytes() == FILM


@pytest.mark.databases
def test_it_travels_with_its_project_and_is_never_whole_in_memory(project, put, tmp_path, settings):
    settings.CPF_MAX_FILE_BYTES = 40 * MB
    with (tmp_path / "blank").open("w+b") as blank:
        blank.truncate(40 * MB)
        tracemalloc.start()
        put("/film.mp4", LocalFile(blank), "video/mp4")
    with (tmp_path / "project.zip").open("wb") as file:
        export_project(project, file, documents=True)
    retention.delete_project(project)
    assert not BlobPart.objects.exists()
    import_project(tmp_path / "project.zip", "project.zip", COMMAND_LINE)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * MB and stored(Project.objects.get()) == bytes(40 * MB)


@pytest.mark.databases
def test_a_purge_erases_the_parts_that_no_version_needs(project, put, film):
    put("/film.mp4", film, "video/mp4")
    put("/film.mp4", "Withdrawn", "text/plain")
    retention.purge(project)
    history.restore(Version.objects.get(number=1))
    assert stored(project) == FILM and BlobPart.objects.count() == 3
    put("/film.mp4", "Withdrawn", "text/plain")
    retention.purge(project, keep_versions=1)
    assert (BlobPart.objects.count(), Blob.objects.count()) == (0, 1)


@pytest.mark.databases
def test_parts_count_only_once_all_are_there(project, put, film):
    batch = Batch(project.pk, [[Write("/film.mp4", film, "video/mp4")]])
    assert blobs.read(project.pk, [film.sums[0]]) == {}
    retention.purge(project)
    with pytest.raises(ConflictError, match="purged while a large file was being stored"):
        batch.commit()
    Batch(project.pk, batch.groups)
    BlobPart.objects.filter(number=1).delete()
    put("/film.mp4", film, "video/mp4")
    assert stored(project) == FILM
