import pytest

from pipelines.models import Job
from pipelines.triggers.analyses import queue
from tests.support import work

pytestmark = pytest.mark.databases


@pytest.fixture
def job(project, console, put):
    """A queue in which /a has been analysed, and two entries have failed."""
    put("/a", "")
    queue.add(project, ["/a", "/missing", "/gone"], "stamp")
    work()
    return Job.objects.get()


def test_an_idle_queue_is_paused_and_a_retry_does_not_resume_it(console, job, project):
    [pause] = console.get("/analyses/").tree.cssselect("[aria-label^=Pause]")
    console.post(pause.get("formaction"))
    queue.add(project, ["/a"], "stamp")
    console.post(f"/analyses/{job.items.get(uri='/missing').pk}/")
    work()
    assert [(each.status, each.waiting) for each in queue.backlog()] == [("stopped", 2)]
    console.post(f"/jobs/{job.pk}/resume/")
    work()
    assert queue.queue_sizes()["total"] == 0


def test_a_document_leads_to_what_its_analyses_found(console, job):
    [tab] = console.get("/projects/test-project/document/", uri="/a").tree.cssselect(".tabs [href$=analyses]")
    shown = console.get(tab.get("href"))
    assert shown.all("main h2") == ["stamp Done"]
    assert dict(zip(shown.all("dt"), shown.all("dd"), strict=True))["stamps"] == "1"


def test_failed_entries_are_dismissed_singly_or_together(console, job):
    dismiss = f"/analyses/queues/{job.pk}/dismiss/"
    assert "Only a failed" in console.post(dismiss, entry=job.items.get(uri="/a").pk).text
    console.post(dismiss, entry=job.items.get(uri="/gone").pk)
    assert [(each.waiting, each.failed) for each in queue.backlog()] == [(0, 1)]
    assert "Dismissed 1 failed analysis." in console.post(dismiss).text
    assert [entry.uri for entry in queue.entries()] == ["/a"]
