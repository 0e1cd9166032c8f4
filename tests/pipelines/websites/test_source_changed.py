"""`source-changed` passes over an item only if it is done."""

import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.revisions import save_pipeline
from projects.resources import set_properties
from tests.support import documents, pipeline_xml, step, work

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]


def changed(*steps):
    return step("counting", to=3), step("source-changed"), *steps


def taken(job):
    return [item.uri for item in job.items.report().through("source-changed", "yes")]


@pytest.mark.parametrize("wires", [{}, {"failed": "bin:broken"}])
def test_an_item_that_failed_after_it_was_stored_is_done_again(run, wires):
    steps = changed(step("store"), step("misbehave", uri="/2", on=wires))
    assert [taken(run(*steps)) for _ in range(2)] == [["/1", "/2", "/3"], ["/2"]]


def test_retry_does_it_again_too(project):
    saved = save_pipeline(pipeline_xml("Saved", *changed(step("store"), step("misbehave", uri="/2"))), COMMAND_LINE)
    job = jobs.start(project, saved.pipeline, COMMAND_LINE)
    work()
    job.refresh_from_db()
    again = jobs.retry(job, COMMAND_LINE)
    work()
    assert [item.status for item in again.items.report()] == ["failed"]


def test_an_edited_step_or_property_reaches_unchanged_items(run, project):
    def marked(value):
        return len(taken(run(*changed(step("set-metadata", name="a", value=value), step("store")))))

    set_properties(project, {"mark": "one", "other": "one"})
    assert [marked("x"), marked("x"), marked("${project.mark}")] == [3, 0, 3]
    set_properties(project, {"other": "two"})
    assert marked("${project.mark}") == 0
    set_properties(project, {"mark": "two"})
    assert marked("${project.mark}") == 3 and documents(project)["/1"].metadata == {"a": "two"}


def test_what_was_undone_or_cleared_is_done_again(run, project):
    run(*changed(step("store")))
    jobs.undo(run(*changed(step("stamp"), step("store"))), COMMAND_LINE)
    assert len(taken(run(*changed(step("stamp"), step("store"))))) == 3
    assert run(step("clear-project"), *changed(step("stamp"), step("store"))).hidden == 0
