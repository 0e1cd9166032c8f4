"""A folder, its documents, their export and a search index stay in step."""

import json
import re
from urllib.parse import unquote

import pytest

from pipelines.formats import pipeline_file
from pipelines.inputs import folders
from pipelines.stock import stock_pipelines
from projects.resources import save_resource
from tests.support import ROOT, documents, step
from tests.support.tasks import pdf, serving, zipped

pytestmark = pytest.mark.databases


@pytest.fixture
def drive(settings, tmp_path, monkeypatch):
    settings.CPF_HOME = tmp_path
    monkeypatch.setattr(folders, "CLOCK_SECONDS", 0)
    (folder := tmp_path / "imports").mkdir()
    for number in range(9):
        (folder / f"{number}.txt").write_text(f"Minutes {number}")
    (folder / "box.zip").write_bytes(zipped({"a.pdf": pdf(["Gates"]), "in.zip": zipped({"b.md": "# Silt"})}))
    return folder


@pytest.fixture
def convert(run, drive):
    def convert(**options):
        others = pipeline_file.parse(stock_pipelines()["convert"]).steps[1:]
        return run(step("folder-selector", path=drive, **options), *others)

    return convert


def exported(drive):
    root = drive.parent / "exports/test-project-documents"
    return {path.relative_to(root).as_posix() for path in root.rglob("[!.]*.xhtml") if ".cpf" not in path.parts}


def test_members_become_documents_and_leave_the_export_with_their_file(convert, drive, project):
    assert convert().failed == 0
    assert "<h1>Silt</h1>" in documents(project)["/box.zip/in.zip/b.md"].text
    assert documents(project)["/box.zip/a.pdf"].source.content == pdf(["Gates"])
    before = exported(drive)
    (drive / "box.zip").write_bytes(zipped({"a.pdf": pdf(["Gates"])}))
    (drive / "0.txt").rename(drive / "zero.txt")
    assert convert().status == "finished"
    assert before - exported(drive) == {"0.xhtml", "box.zip/in.xhtml", "box.zip/in.zip/b.xhtml"}
    assert exported(drive) - before == {"zero.xhtml"}
    (drive / "zero.txt").rename(drive / "0.txt")
    convert()
    assert "0.xhtml" in exported(drive) and "gone" not in documents(project)["/0.txt"].metadata


def test_an_unchanged_file_is_not_read_again_and_a_touched_one_only_once(convert, drive, monkeypatch):
    convert()
    read, read_file = [], folders.read_any_file
    monkeypatch.setattr(folders, "read_any_file", lambda path: read.append(path.name) or read_file(path))
    (drive / "1.txt").touch()
    (drive / "2.txt").write_text("Minutes X")
    assert (convert().stored, convert().stored, sorted(read)) == (1, 0, ["1.txt", "2.txt"])


def test_a_member_that_failed_is_tried_again_although_its_file_is_unchanged(convert, drive):
    (drive / "box.zip").write_bytes(zipped({"scan.pdf": pdf([""])}))
    assert [[item.uri for item in convert().items.filter(status="failed")] for _ in range(2)] == [
        ["/box.zip/scan.pdf"]
    ] * 2


def test_an_unmounted_drive_removes_nothing_and_nor_does_a_narrower_choice(convert, drive, project):
    convert()
    before = exported(drive)
    assert convert(include="^1").status == "finished"
    for path in drive.iterdir():
        path.unlink()
    assert "--allow-removal" in convert().error
    assert exported(drive) == before and not any("gone" in each.metadata for each in documents(project).values())


def test_an_uploaded_zip_stands_for_the_folder(convert, drive, project):
    save_resource(project, "drive.zip", zipped({"notes/a.md": "# Silt"}))
    convert(resource="drive.zip")
    assert exported(drive) == {"notes/a.xhtml"}


def test_the_manuals_pipeline_keeps_a_search_index_in_step(run, drive):
    index = {}

    def search_server(request):
        key = unquote(request.path.rpartition("/")[2])
        index.update({key: json.loads(request.body)}) if request.command == "PUT" else index.pop(key)
        return 200, "application/json", b"{}"

    source = re.search(
        r'(?s)<pipeline name="Index the drive">.*?</pipeline>', (ROOT / "docs/documents.md").read_text()
    )[0]
    with serving(search_server) as server:
        source = source.replace("https://search.example.org", server.url).replace(">drive<", f">{drive}<")
        steps = pipeline_file.parse(source).steps
        (drive / "logo.png").write_bytes(b"\x89PNG")
        run(*steps)
        assert index["/box.zip/a.pdf"] == {"title": "Gates", "text": "Gates"} and "/logo.png" not in index
        (drive / "1.txt").unlink()
        (drive / "2.txt").write_text('New "minutes"')
        server.requests.clear()
        assert run(*steps).failed == run(*steps).failed == 0
    assert "/1.txt" not in index and index["/2.txt"]["text"] == 'New "minutes"'
    assert [request.command for request in server.requests] == ["PUT", "DELETE"]
