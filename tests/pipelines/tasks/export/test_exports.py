import json
import sqlite3
from base64 import b64decode
from contextlib import closing
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pipelines.engine.project import StoredProject
from pipelines.formats.tables import read_table
from pipelines.tasks.export.folders import INDEX, Paths
from tests.support import step

pytestmark = pytest.mark.databases
RECORD = ".cpf/.export.json"
PICTURE = b"\x89PNG\0\xff"


@pytest.fixture(autouse=True)
def stored(request):
    if "run" in request.fixturenames:
        put = request.getfixturevalue("put")
        metadata = {"title": "=SUM(A1)", "tags": ["a", "b"], "uri": "old\x01"}
        put("https://example.org/news/", "<p>Café".encode("cp1252"), charset="windows-1252", metadata=metadata)
        put("/books/1", '<book xmlns="urn:b"/>', "application/xml", collections={"books"})
        put("/a.png", PICTURE, "image/png")


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(path, query):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(query).fetchall()


def test_json_lines_hold_every_document(run, tmp_path):
    run(step("export-file", path=tmp_path / "out" / "all.jsonl"))
    news, book, picture = map(json.loads, (tmp_path / "out" / "all.jsonl").read_text().splitlines())
    assert (news["content"], news["metadata"]["tags"], book["collections"]) == ("<p>Café", ["a", "b"], ["books"])
    assert b64decode(picture["content_base64"]) == PICTURE


def test_xml_holds_every_document(run, tmp_path):
    run(step("export-file", path=tmp_path / "all.xml"))
    news, book, picture = etree.parse(tmp_path / "all.xml").getroot()
    assert news.findtext("content") == "<p>Café"
    assert json.loads(news.findtext("field[@name='uri']")) == "old\x01"
    assert book.find("content")[0].tag == "{urn:b}book"
    assert b64decode(picture.findtext("content")) == PICTURE


def test_csv_has_a_column_a_field_and_runs_no_formula(run, tmp_path):
    run(step("export-file", path=tmp_path / "pages.csv", media_type="text/html", content=False))
    content = (tmp_path / "pages.csv").read_bytes()
    [row] = read_table(content, "pages.csv")
    assert list(row) == ["uri", "media_type", "version", "collections", "tags", "title", "metadata_uri"]
    assert (row["tags"], row["title"]) == ("a, b", "=SUM(A1)") and b",'=SUM" in content


def test_a_folder_has_a_file_a_document_and_loses_those_that_have_gone(run, tmp_path):
    run(step("export-folder", path=tmp_path / "out"))
    assert snapshot(tmp_path / "out").keys() == {INDEX, RECORD, "example.org/news/index.html", "books/1.xml", "a.png"}
    run(step("export-folder", path=tmp_path / "out", collection="books"))
    assert snapshot(tmp_path).keys() == {f"out/{INDEX}", f"out/{RECORD}", "out/books/1.xml"}


def test_a_folder_with_someone_elses_files_is_left_alone(run, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    before = snapshot(tmp_path)
    assert "holds notes.txt" in run(step("export-folder", path=tmp_path)).error
    assert snapshot(tmp_path) == before


def test_a_table_gets_this_projects_rows_once_and_keeps_others(run, tmp_path):
    export = step("export-database", file=tmp_path / "cms.db", field="title")
    run(export)
    rows(tmp_path / "cms.db", "INSERT INTO documents (cpf_project, uri) VALUES ('other', '/theirs')")
    run(export)
    assert rows(tmp_path / "cms.db", "SELECT title, content, content_bytes FROM documents ORDER BY uri") == [
        (None, None, PICTURE),
        (None, '<book xmlns="urn:b"/>', None),
        (None, None, None),
        ("=SUM(A1)", "<p>Café", None),
    ]


def test_a_table_of_another_shape_is_left_alone(run, tmp_path):
    rows(tmp_path / "cms.db", "CREATE TABLE documents AS SELECT '/a' AS uri")
    assert "has no column cpf_project" in run(step("export-database", file=tmp_path / "cms.db")).error
    assert rows(tmp_path / "cms.db", "SELECT * FROM documents") == [("/a",)]


EXPORTS = [("export-file", "path", f"all.{kind}") for kind in ("xml", "jsonl", "csv")]
EXPORTS += [("export-folder", "path", "out"), ("export-database", "file", "cms.db")]


@pytest.mark.parametrize(("task", "option", "name"), EXPORTS)
def test_an_export_that_fails_halfway_leaves_the_earlier_one(run, tmp_path, monkeypatch, task, option, name):
    assert run(step(task, collection="books", **{option: tmp_path / name})).status == "finished"
    before, load = snapshot(tmp_path), StoredProject.load

    def breaking(self, uris):
        yield next(load(self, uris))
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(StoredProject, "load", breaking)
    assert "No space left" in run(step(task, **{option: tmp_path / name})).error
    assert snapshot(tmp_path) == before and [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(("task", "option", "name"), EXPORTS)
def test_a_dry_run_writes_nothing(run, tmp_path, task, option, name):
    assert run(step(task, **{option: tmp_path / name}), dry_run=True).status == "finished"
    assert not list(tmp_path.iterdir())


pieces = st.sampled_from(
    ["/", "/", "..", ".", "a", "A", "%2F", "%2e", "?", "\\", ".html", "con", "é" * 200, "http://", " "]
)


@given(st.lists(st.lists(pieces, min_size=1, max_size=6).map("".join), unique=True, max_size=12))
def test_paths_stay_inside_the_folder_and_never_clash(uris):
    paths = Paths()
    given = [PurePosixPath(paths.give(uri, "text/html").casefold()) for uri in uris]
    assert len(set(given)) == len(uris)
    assert not set(given) & {parent for path in given for parent in path.parents}
    for path in given:
        assert not path.is_absolute() and path.suffix == ".html"
        assert all(not part.startswith(".") and "\\" not in part and len(part.encode()) < 255 for part in path.parts)
