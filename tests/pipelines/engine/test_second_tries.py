"""What a retried or resumed job takes from the time in between."""

from datetime import timedelta

import pytest
from django.db.models import F

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.revisions import attach, save_pipeline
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
