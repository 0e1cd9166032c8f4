import os

import pytest

from pipelines.grants import Actor
from projects.errors import CpfError
from tests.support import documents, step
from tests.support.tasks import attempt, zipped

FILES = {"index.HTML": "<p>Home", "books/a b.xml": "<book/>", "books/.draft.xml": "<book/>", "README": "Read"}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (path := tmp_path / "imports" / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    (tmp_path / "imports" / "site.zip").write_bytes(zipped(FILES))
    return tmp_path / "imports" / "site"


def selected(tmp_path, **options):
    return {
        item.uri: (item.media_type, item.text) for item in attempt("folder-selector", home=tmp_path, **options).items
    }


@pytest.mark.parametrize("path", ["site", "site.zip"])
def test_a_folder_and_its_zip_give_the_same_items(folder, tmp_path, path):
    assert selected(tmp_path, path=path) == {
        "/README": ("application/octet-stream", "Read"),
        "/books/a b.xml": ("application/xml", "<book/>"),
        "/index.HTML": ("text/html", "<p>Home"),
    }


def test_patterns_a_prefix_and_hidden_files_are_options(folder, tmp_path):
    found = selected(tmp_path, path="site", include=r"\.xml$", exclude="a b", hidden=True, prefix="/old/")
    assert list(found) == ["/old/books/.draft.xml"]


def test_a_single_file_is_one_item(folder, tmp_path):
    assert list(selected(tmp_path, path="site/README")) == ["/README"]


def test_links_out_of_the_folder_and_pipes_are_counted_and_not_read(folder, tmp_path, run, project):
    (tmp_path / "private.txt").write_text("private")
    (folder / "out.txt").symlink_to(tmp_path / "private.txt")
    (folder / "loop").symlink_to(folder)
    (folder / "alias").symlink_to(folder / "README")
    os.mkfifo(folder / "pipe")
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("Latin-1 name")
    job = run(step("folder-selector", path=folder), step("store"))
    assert {each.text for each in documents(project).values()} == {"Read", "<book/>", "<p>Home", "Latin-1 name"}
    assert {each.uri for each in job.omissions.all()} == {"/out.txt", "/loop", "/pipe", "/books/.draft.xml"}
    assert (job.done, job.failed) == (5, 0)


def test_an_archive_writes_nothing_and_members_that_lead_out_are_counted(tmp_path, run, project):
    files = {"../up.txt": "x", "/root.txt": "x", "C:\\drive.txt": "x", "a\\..\\..\\up.txt": "x", "dir\\ok.txt": "ok"}
    (inner := tmp_path / "inner").mkdir()
    (inner / "a.zip").write_bytes(zipped(files))
    job = run(step("folder-selector", path=inner / "a.zip"), step("store"))
    assert list(documents(project)) == ["/dir/ok.txt"]
    assert job.omissions.count() == 4
    assert sorted(tmp_path.rglob("*")) == [inner, inner / "a.zip"]


def test_names_in_utf8_are_read_though_the_archive_does_not_say_so(folder, tmp_path):
    folder.with_name("mac.zip").write_bytes(zipped({"cafXX.txt": ""}).replace(b"cafXX", "café".encode()))
    assert list(selected(tmp_path, path="mac.zip")) == ["/café.txt"]


def test_only_the_command_line_may_name_a_folder_outside_imports(folder, run):
    with pytest.raises(CpfError, match="outside the imports folder"):
        run(step("folder-selector", path=folder), actor=Actor("designer"))


def test_a_missing_folder_fails_the_job(tmp_path, run):
    job = run(step("folder-selector", path=tmp_path / "absent"))
    assert job.status == "failed" and "There is no folder or file" in job.error


def test_resources_are_imported_under_their_relative_paths(folder, tmp_path):
    trial = attempt("import-resources", home=tmp_path, path="site.zip", include="xml", folder="old")
    assert trial.project.resources == {"old/books/a b.xml": b"<book/>"}


def test_properties_come_from_options_and_a_table():
    table = b"Settings\nName;Value\nsite.id;007\nold;1\n"
    trial = attempt("set-properties", resources={"t": table}, resource="t", set=["url = /?a=b"], remove="old")
    assert trial.project.properties == {"site.id": "007", "url": "/?a=b"}


def test_a_wrong_row_sets_no_property(run, project, tmp_path):
    (tmp_path / "t.csv").write_text("name,value\ngood,1\nnot good,2\n")
    job = run(step("set-properties", path=tmp_path / "t.csv"))
    project.refresh_from_db()
    assert "t.csv, row 3" in job.error and project.properties == {}
