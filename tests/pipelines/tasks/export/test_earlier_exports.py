"""An export replaces only the project's own earlier one, and only after a finished and sane job."""

import json
import shutil
from importlib import import_module

import pytest
from django.apps import apps
from django.conf import settings

from pipelines import retention
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Export
from projects.models import Project
from tests.support import step, work

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]
FILES = [("export-file", "path", f"all.{kind}") for kind in ("xml", "jsonl", "csv")]
PATHS = [*FILES, ("export-folder", "path", "out")]
EXPORTS = [*PATHS, ("export-database", "file", "cms.db")]
FAILING = step("folder-selector", path="/no/such/folder")


def fill(to):
    return step("counting", to=to), step("store")


def snapshot(folder):
    assert not list((settings.CPF_HOME / "exports").glob(".cpf-draft*"))
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def export(request, run, tmp_path):
    """Make an export of twelve documents, and return a function that gives its step."""
    task, option, name = request.param

    def export(**options):
        return step(task, **{option: tmp_path / name}, **options)

    assert run(*fill(12), export()).status == "finished"
    export.path = tmp_path / name
    return export


@pytest.mark.parametrize("export", EXPORTS, indirect=True)
def test_an_export_loses_over_a_third_only_when_that_is_allowed(run, export, tmp_path):
    before, job = snapshot(tmp_path), run(export(uri="^/1"))
    assert job.was_refused and "8 of the 12 documents" in job.error and snapshot(tmp_path) == before
    assert run(export(uri="^/1"), allow_removal=True).status == "finished" and snapshot(tmp_path) != before


@pytest.mark.parametrize("export", EXPORTS, indirect=True)
def test_an_export_is_not_filled_with_one_and_the_same_page(run, put, export):
    for number in range(1, 13):
        put(f"/{number}", "Down for maintenance", "text/plain")
    assert "12: Replaced by one and the same page" in run(export()).error


@pytest.mark.parametrize("export", EXPORTS, indirect=True)
def test_a_trial_and_a_job_that_fails_later_leave_the_export_and_no_draft(run, export, tmp_path):
    before = snapshot(tmp_path)
    assert run(*fill(20), export(), limit=15).status == "finished"
    assert run(*fill(20), export(), FAILING).status == "failed"
    assert snapshot(tmp_path) == before


def test_one_refused_export_holds_back_the_others(run, tmp_path):
    both = step("export-folder", path=tmp_path / "out"), step("export-file", path=tmp_path / "a.csv")
    run(*fill(12), *both)
    before = snapshot(tmp_path)
    assert run(*fill(20), both[0], step("export-file", path=tmp_path / "a.csv", uri="^$")).was_refused
    assert snapshot(tmp_path) == before


def test_a_trial_writes_where_there_is_no_export_or_only_a_trials(run, tmp_path):
    for limit in (2, 3):
        run(*fill(12), step("export-file", path=tmp_path / "a.jsonl"), limit=limit)
        assert len((tmp_path / "a.jsonl").read_text().splitlines()) == limit


def test_a_retry_prepares_a_discarded_export_again(run, tmp_path):
    job = run(*fill(2), step("export-file", path=tmp_path / "a.csv"), step("folder-selector", path=tmp_path / "in"))
    (tmp_path / "in").mkdir()
    jobs.retry(job, COMMAND_LINE)
    work()
    assert (tmp_path / "a.csv").exists()


def test_a_later_stage_that_reads_the_export_finds_it_in_place(run, tmp_path):
    reading = step("json-selector", path=tmp_path / "a.jsonl")
    assert run(*fill(3), step("export-file", path=tmp_path / "a.jsonl"), reading).done == 6


@pytest.mark.parametrize("export", PATHS, indirect=True)
def test_another_project_gets_the_path_only_when_its_owner_is_deleted(run, project, export, tmp_path):
    other, before = Project.objects.create(name="Other"), snapshot(tmp_path)
    job = run(*fill(12), export(), into=other, allow_removal=True)
    assert "is an export of the project 'Test project'" in job.error and snapshot(tmp_path) == before
    retention.delete_project(project)
    assert run(export(), into=other).status == "finished"


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", "id,title\n1,a\n"), ("a.jsonl", '{"uri": "/a"}\n'), ("a.xml", "<documents/>")]
)
def test_a_file_that_no_export_wrote_is_left_alone(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert "no export wrote it" in run(step("export-file", path=tmp_path / name), allow_removal=True).error
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("export", FILES[1:2], indirect=True)
def test_a_file_is_left_alone_if_the_job_reads_it_or_it_was_edited(run, export):
    assert "which this job has read" in run(step("json-selector", path=export.path), export()).error
    export.path.write_text(edited := export.path.read_text().replace("item 1", "corrected"))
    assert "has been changed since it was exported" in run(export()).error
    assert export.path.read_text() == edited


def as_released(path):
    """Version 0.1.0 wrote the same files, and kept no record of them but its jobs."""
    Export.objects.all().delete()
    shutil.rmtree(path / ".cpf", ignore_errors=True)
    import_module("pipelines.migrations.0005_owners_of_earlier_exports").note_exports(apps, None)


@pytest.mark.parametrize("export", PATHS, indirect=True)
def test_an_export_of_the_released_version_is_guarded_and_replaced(run, export, tmp_path):
    as_released(export.path)
    assert "is an export of" in run(*fill(12), export(), into=Project.objects.create(name="Typo")).error
    assert run(export(uri="^/1")).was_refused
    assert run(step("counting", to=13), step("stamp"), step("store"), export()).status == "finished"
    assert not list(tmp_path.rglob("set-aside"))


@pytest.mark.parametrize("released", [False, True])
def test_files_changed_or_added_by_hand_are_never_lost(run, put, tmp_path, released):
    run(*fill(3), export := step("export-folder", path=tmp_path))
    if released:
        as_released(tmp_path)
    for name in ("1.txt", "2.txt", "notes.txt"):
        (tmp_path / name).write_text("mine")
    put("/2", "new", "text/plain"), put("/3", "new", "text/plain")
    job = run(export)
    assert {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("*.txt")} == {
        "1.txt": "mine", "2.txt": "new", "3.txt": "new", "notes.txt": "mine", f"set-aside/job-{job.pk}/2.txt": "mine",
    }  # fmt: skip


def test_a_name_stays_with_its_document_even_when_that_goes(run, put, tmp_path):
    def names():
        run(step("export-folder", path=tmp_path))
        lines = map(json.loads, (tmp_path / ".cpf-documents.jsonl").read_text().splitlines())
        return {line["uri"]: line["path"] for line in lines}

    put("/a.html", "first"), put("/A.html", "second")
    first = names()
    put("/a.html", None), put("/a", "third")
    later = names()
    assert later["/A.html"] == first["/A.html"] and later["/a"].lower() != "a.html"
