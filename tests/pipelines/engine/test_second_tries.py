"""What a retried or resumed job takes from the time in between."""

from datetime import timedelta

import pytest
from django.db.models import F

from pipelines.engine import control, jobs, leases
from pipelines.grants import COMMAND_LINE
from pipelines.inputs.documents import DocumentSelector
from pipelines.models import Job
from pipelines.revisions import attach, save_pipeline
from pipelines.sdk.exceptions import Interrupted
from tests.support import pipeline_xml, step, work

pytestmark = pytest.mark.databases
FAULT = {"misbehave.uri": "/2"}


def save(uri="/none"):
    return save_pipeline(pipeline_xml("Count", step("counting"), step("misbehave", uri=uri)), COMMAND_LINE).pipeline


@pytest.mark.parametrize(
    ("remembered", "given", "correction", "failed"),
    [
        (FAULT, {}, "panel", 0),
        (FAULT, {}, "reset", 0),
        ({}, FAULT, "panel", 0),
        ({}, FAULT, "pipeline", 0),
        ({}, FAULT, "", 1),
    ],
)
def test_a_retry_takes_corrected_options_and_keeps_the_others(
    project, sample_tasks, remembered, given, correction, failed
):
    attach(project, pipeline := save(), COMMAND_LINE, remembered)
    job = jobs.start(project, pipeline, COMMAND_LINE, given | {"counting.to": 5})
    work()
    if correction == "pipeline":
        save("/corrected")
    elif correction:
        attach(project, pipeline, COMMAND_LINE, {"misbehave.uri": "/corrected"} if correction == "panel" else {})
    again = jobs.retry(Job.objects.get(pk=job.pk), COMMAND_LINE)
    work()
    again.refresh_from_db()
    assert (again.total, again.failed, again.plan["options"]["counting.to"]) == (1, failed, ["5"])


def test_a_resumed_jobs_duration_leaves_out_the_time_that_it_was_stopped(project, sample_tasks):
    job = jobs.stop(jobs.start(project, save(), COMMAND_LINE), COMMAND_LINE)
    day, ten_minutes = timedelta(days=1), timedelta(minutes=10)
    Job.objects.update(started_at=F("finished_at") - day - ten_minutes, finished_at=F("finished_at") - day)
    jobs.resume(job, COMMAND_LINE)
    work()
    assert ten_minutes <= Job.objects.get().duration < 2 * ten_minutes


@pytest.mark.parametrize("gets_on", [True, False])
def test_a_selector_outlasts_any_number_of_kills_while_it_gets_on(project, sample_tasks, monkeypatch, gets_on):
    def play(name, *steps):
        job = jobs.start(project, save_pipeline(pipeline_xml(name, *steps), COMMAND_LINE).pipeline, COMMAND_LINE)
        work()
        job.refresh_from_db()
        return job

    count, seen = leases.MAX_CRASH_SCORE + 5, []
    play("Fill", step("counting", to=count), step("store"))

    def wants(selector, document):
        """Let each worker see a document or none, and then lose it."""
        lease = Job.objects.active().get().leases.get()
        if not gets_on or any(holder == lease.pk for holder, _ in seen):
            leases.release(lease, blame=leases.KILLED)
            raise Interrupted
        seen.append((lease.pk, document.uri))
        return True

    monkeypatch.setattr(control, "BATCH_SECONDS", 1e-9)
    monkeypatch.setattr(DocumentSelector, "wants", wants)
    job = play("Visit", step("repository-selector"), step("store"))
    assert (job.status, job.done, len(seen)) == (("finished", count, count) if gets_on else ("failed", 0, 0))
    assert gets_on or "ended its worker again and again" in job.error
