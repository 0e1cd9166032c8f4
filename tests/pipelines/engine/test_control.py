"""Locks, stopping, resuming, retrying and undoing."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from pipelines.catalogue import save_library
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk.building import pipeline
from projects.errors import ConflictError, LockedError
from projects.models import Project
from tests.support import SAMPLE_TASKS, documents, eventually, pipeline_xml, step, work

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]
SLOW = pipeline("Slow", step("counting", to=60), step("stamp", pause=0.03), step("store"))


def saved(*steps):
    return save_pipeline(pipeline_xml("Saved", *steps), COMMAND_LINE).pipeline


def fresh(job):
    job.refresh_from_db()
    return job


def test_of_many_starts_at_once_one_wins(project):
    def start(_):
        try:
            return jobs.start(Project.objects.get(), SLOW, COMMAND_LINE)
        except LockedError:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert len([job for job in pool.map(start, range(8)) if job]) == project.jobs.count() == 1


def test_stop_finishes_the_item_in_hand_and_resume_does_the_rest(project, cluster):
    job = jobs.start(project, SLOW, COMMAND_LINE)
    eventually(lambda: fresh(job).done)
    jobs.stop(job, COMMAND_LINE)
    eventually(lambda: fresh(job).status == "stopped")
    assert 0 < job.done == len(documents(project)) < 60
    jobs.resume(job, COMMAND_LINE)
    eventually(lambda: fresh(job).status == "finished")
    assert [item.stored[2] for item in documents(project).values()] == [1] * 60


def test_resume_is_refused_once_another_job_has_had_the_project(project, run):
    job = jobs.stop(jobs.start(project, SLOW, COMMAND_LINE), COMMAND_LINE)
    run(step("census"))
    with pytest.raises(ConflictError, match="has had the project since"):
        jobs.resume(job, COMMAND_LINE)


def test_a_job_keeps_the_revision_and_the_library_that_it_started_with(project):
    job = jobs.start(project, saved(step("counting", to=2), step("store")), COMMAND_LINE)
    saved(step("counting", to=9), step("store"))
    save_library("samples", SAMPLE_TASKS.read_text().replace('f"item ', 'f"changed '), "test")
    work()
    assert [item.text for item in documents(project).values()] == ["item 1", "item 2"]
    assert "No worker is running" not in jobs.why_waiting(fresh(job))


def test_options_on_the_panel_lie_beneath_those_given(project):
    stored = saved(step("counting"), step("set-metadata", name="a", value="file"), step("store"))
    attach(project, stored, COMMAND_LINE, {"counting.to": 1, "set-metadata.value": "panel"})
    job = jobs.start(project, stored, COMMAND_LINE, {"set-metadata.value": "given"})
    assert "No worker is running" in jobs.why_waiting(job)
    work()
    assert [item.metadata for item in documents(project).values()] == [{"a": "given"}]


def test_retry_takes_the_failed_items_through_the_current_revision_and_then_later_stages(project):
    job = jobs.start(
        project, saved(step("counting"), step("misbehave", uri="/2"), step("store"), step("census")), COMMAND_LINE
    )
    work()
    saved(step("counting"), step("stamp"), step("store"), step("census"))
    again = jobs.retry(fresh(job), COMMAND_LINE)
    work()
    assert [(row.uri, row.status) for row in again.items.report()] == [("/2", "done")]
    assert documents(project)["/2"].text == "item 2"
    assert fresh(project).properties == {"documents": "5"}


def test_undo_puts_back_what_the_job_changed_but_not_what_others_changed_since(run, project, put):
    for uri in ("/1", "/2", "/other"):
        put(uri, "before", "text/plain")
    job = run(step("clear-project"), step("counting", to=3), step("store"))
    put("/2", "since", "text/plain")
    assert jobs.undo(job, COMMAND_LINE) == 3
    assert {uri: item.text for uri, item in documents(project).items()} == {
        "/1": "before",
        "/2": "since",
        "/other": "before",
    }


def test_a_long_job_takes_turns_with_another(project, cluster):
    long = jobs.start(project, SLOW, COMMAND_LINE, {"counting.to": 5000})
    eventually(lambda: fresh(long).done)
    short = jobs.start(Project.objects.create(name="Other"), pipeline("Short", step("counting")), COMMAND_LINE)
    eventually(lambda: fresh(short).status == "finished")
    assert fresh(long).status == "running"
