import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from logs.models import LogEntry
from pipelines import retention
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.revisions import save_pipeline
from projects.db import bulk
from projects.errors import ConflictError
from projects.models import Blob, Version
from projects.resources import save_resource
from tests.support import documents, pipeline_xml, step, work

pytestmark = [pytest.mark.databases, pytest.mark.usefixtures("sample_tasks")]


def test_old_jobs_expire_but_for_the_newest_ten_and_versions_stay(run, project):
    made = [run(step("counting", to=1), step("store")).pk for _ in range(13)]
    Job.objects.exclude(pk=made[1]).update(finished_at=timezone.now() - timedelta(days=31))
    retention.expire()
    kept = {made[1], *made[3:]}
    assert set(Job.objects.values_list("pk", flat=True)) == set(LogEntry.objects.values_list("job", flat=True)) == kept
    assert list(documents(project)) == ["/1"]


def test_purge_erases_only_what_nothing_shown_uses(put, project):
    put("/hidden", "shared"), put("/hidden", "lonely"), put("/hidden", None)
    put("/shown", "old"), put("/shown", "shared", source=(b"source", "text/plain"))
    save_resource(project, "list.txt", b"resource")
    assert retention.purge(project) == (1, 0, 1)
    assert retention.purge(project, keep_versions=1) == (0, 1, 1)
    assert Blob.objects.count() == 3
    assert documents(project)["/shown"].source.content == b"source"


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It reads SQLite's plans.")
def test_no_page_or_chunk_of_a_purge_reads_the_whole_project(put, project):
    put("/hidden", "gone"), put("/hidden", None), put("/shown", "old"), put("/shown", "new")
    with CaptureQueriesContext(connection) as queries:
        assert retention.purge(project, keep_versions=1) == (1, 1, 2)
    repeated = [each["sql"] for each in queries if re.search(r'"id" (>|IN) ', each["sql"])]
    plans = [step[-1] for sql in repeated for step in bulk.query(f"EXPLAIN QUERY PLAN {sql}")]
    assert plans and not [step for step in plans if "(project_id=?)" in step or step.startswith("SCAN")]


def test_purge_keeps_a_blob_that_a_write_takes_up_while_it_runs(put, project, monkeypatch):
    put("/old", "content"), put("/old", None)
    chunks = bulk.chunks

    def write_first(members, size=500):
        if isinstance(members, dict) and size == 100:
            put("/new", "content")
        return chunks(members, size)

    monkeypatch.setattr(bulk, "chunks", write_first)
    assert retention.purge(project).blobs == 0
    assert documents(project)["/new"].text == "content"


def test_purge_spares_what_a_job_that_failed_had_cleared(run, put, project):
    put("/1", "history")
    assert run(step("clear-project"), step("counting", to=1), step("export-file", path="/proc/no.csv")).error
    assert retention.purge(project).documents == 0


def test_deleting_is_refused_while_a_job_runs_and_then_leaves_nothing(project):
    saved = save_pipeline(pipeline_xml("Fill", step("counting", to=1200), step("store")), COMMAND_LINE).pipeline
    job = jobs.start(project, saved, COMMAND_LINE)
    for delete, owner in ((retention.delete_project, project), (retention.delete_pipeline, saved)):
        with pytest.raises(ConflictError, match=f"job {job.pk} is running"):
            delete(owner)
    work()
    retention.delete_pipeline(saved)
    assert retention.what_goes_with(project) == {"documents": 1200, "jobs": 1, "versions": 1200, "work items": 1200}
    retention.delete_project(project)
    left = {model.__name__ for model in apps.get_models() if model.objects.exists()}
    assert left.isdisjoint({"Project", "Blob", Version.__name__, "Job", "WorkItem", "LogEntry"})
