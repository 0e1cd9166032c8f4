import pytest
from django.db import DatabaseError, connection

from pipelines.models import Job, WorkItem
from projects.db import bulk

pytestmark = pytest.mark.databases
TEXTS = ["", "null", 'a "quote", a \\ and a\nline', "%s {} ?1 $1", "naïve 😀", "0012"]


@pytest.fixture
def job(project):
    return Job.objects.create(project=project, plan={})


@pytest.mark.parametrize("payload", [None, b"\0\xff"])
def test_rows_come_back_as_they_were_inserted_and_updated(job, payload):
    rows = [(job.pk, text, '{"n": [1, "é"]}', payload, 0.25, True) for text in TEXTS]
    columns = "job_id uri origin payload not_before control"
    ids = [pk for (pk,) in bulk.insert(WorkItem, columns, rows, "RETURNING id")]
    bulk.insert(WorkItem, columns, rows)
    bulk.update(WorkItem, "note lease result", [(pk, text, 2**40, None) for pk, text in zip(ids, TEXTS, strict=True)])
    items = list(job.items.order_by("id"))
    assert [item.uri for item in items] == 2 * TEXTS
    assert [(item.note, item.lease, item.result) for item in items[:6]] == [(text, 2**40, None) for text in TEXTS]
    for item in items:
        assert (item.origin, item.not_before, item.control) == ({"n": [1, "é"]}, 0.25, True)
        assert (item.payload and bytes(item.payload)) == payload


def test_a_text_that_is_too_long_for_its_column_is_never_cut(job):
    rows = [(job.pk, "/", "{}", digit * 33) for digit in "12"]
    if connection.vendor == "postgresql":
        with pytest.raises(DatabaseError):
            bulk.insert(WorkItem, "job_id uri origin key", rows)
    else:
        bulk.insert(WorkItem, "job_id uri origin key", rows)
    assert all(len(item.key) == 33 for item in job.items.all())


def test_saving_and_refreshing_touch_only_the_columns_that_are_named(job):
    other = Job.objects.get()
    job.startup_failures, job.tallies, job.done = 3, {"bins": {"é": 1}}, 9
    bulk.save(job, "false_starts tallies")
    bulk.refresh(other, "false_starts tallies done")
    assert (other.startup_failures, other.tallies, other.done) == (3, {"bins": {"é": 1}}, 0)
    job.delete()
    with pytest.raises(Job.DoesNotExist):
        bulk.refresh(other, "done")
