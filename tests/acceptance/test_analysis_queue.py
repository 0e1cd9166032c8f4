"""The analysis queue: futures, versions, duplicates, retries and listeners."""

from concurrent.futures import Future
from contextlib import ExitStack

import pytest

from cpfsite import sdk
from pipelines.catalogue import save_library
from pipelines.engine import worker
from pipelines.grants import COMMAND_LINE
from pipelines.models import WorkItem
from pipelines.models.triggers import Listener
from pipelines.models.worker import clock
from pipelines.revisions import save_pipeline
from pipelines.triggers import waiting
from pipelines.triggers.analyses import futures, queue, runner
from pipelines.triggers.analyses.listeners import save_listener
from projects import repository
from projects.errors import CpfError
from projects.models import Project
from projects.repository import Write
from tests.support import documents, pipeline_xml, step, work
from tests.support.api import Api
from tests.support.manual import run_example
from tests.support.state_machines import interrupting

pytestmark = pytest.mark.databases
READER = """
from cpfsite.sdk import ObjectTask

class Read(ObjectTask):
    name = "read"

    def process(self, item):
        if item.text == "unreadable":
            raise ValueError("no")
        item.metadata.update(text=item.text, event=self.job.parameters["event"])
"""


@pytest.fixture(autouse=True)
def reader(transactional_db):
    save_library("reader", READER, "test")


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr(runner, "BACK_OFF", (0.001, 0.002))


def found():
    return [(each.uri, *map(each.result["metadata"].get, ("text", "event"))) for each in queue.entries(status="done")]


def test_the_future_gives_what_the_consumer_set_and_the_document_is_left_alone(project, put):
    put("/a", "first", metadata={"text": "first", "other": 1})
    future = sdk.analyse(project.slug, "/a", "read")
    assert isinstance(future, Future)
    assert not future.cancel()
    work()
    assert future.result(30) == {"text": "first", "event": None}
    assert documents(project)["/a"].stored[2] == 1


def test_an_entry_reads_the_version_asked_for_or_else_the_latest_when_it_runs(project, put):
    put("/a", "first")
    asked = [futures.analyse(project, "/a", "read", version) for version in (1, None, 3)]
    put("/a", "second")
    work()
    assert [future.result(30)["text"] for future in asked[:2]] == ["first", "second"]
    assert str(asked[2].exception(30)) == "There is no version 3 of the document /a."


def test_waiting_duplicates_merge_and_share_their_result(project, put):
    put("/a", "text")
    twins = [futures.analyse(project, "/a", task) for task in ("read", "task:read")]
    twins += futures.analyse_all(project, ["/a", "/a"], "read")
    assert sdk.queue_sizes()["total"] == len({future.entry_id for future in twins}) == 1
    work()
    assert [future.result(30)["text"] for future in twins] == ["text"] * 4


def test_an_entry_added_while_its_twin_runs_is_not_merged(project, put, monkeypatch):
    put("/a", "first")
    queue.add(project, ["/a"], "read")
    interrupting(monkeypatch, lambda: (put("/a", "second"), queue.add(project, ["/a"], "read")))
    work()
    assert found() == [("/a", "first", None), ("/a", "second", None)]


def test_sizes_are_known_in_total_by_task_and_by_project(project):
    other = Project.objects.create(name="Other")
    queue.add(project, ["/a", "/b"], "read")
    queue.add(other, ["/a"], "read")
    queue.add(other, ["/a"], "tidy")
    by_project = {project.slug: {"read": 2}, "other": {"read": 1, "tidy": 1}}
    assert sdk.queue_sizes() == {"total": 4, "by_task": {"read": 3, "tidy": 1}, "by_project": by_project}
    assert sdk.queue_sizes("Other")["by_task"] == {"read": 1, "tidy": 1}


def test_a_failure_backs_off(project, put):
    put("/a", "unreadable")
    (entry_id,) = queue.add(project, ["/a"], "read")
    started = clock()
    worker.work()
    entry = queue.entry_with(entry_id)
    assert entry.not_before >= started + 1
    assert (entry.status, entry.note) == ("waiting", f"Attempt {entry.attempts} of 5 failed: ValueError: no")


def test_a_final_failure_stays_visible_and_can_be_retried(project, put, quick_retries, user_in):
    api = Api(user_in("Operator"))
    put("/a", "unreadable")
    future = futures.analyse(project, "/a", "read")
    work()
    with pytest.raises(futures.AnalysisError, match="ValueError: no"):
        future.result(30)
    (failed,) = api.every("analyses/", status="failed")
    assert queue.entry_with(failed["id"]).job.log.filter(level=40).count() == 3
    put("/a", "mended")
    assert api.post(f"analyses/{failed['id']}/retry/", status=202)["status"] == "waiting"
    work()
    assert api.get(f"analyses/{failed['id']}/")["metadata"]["text"] == "mended"
    api.post(f"analyses/{failed['id']}/retry/", status=409)


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        ("reed", "Did you mean 'read'"),
        ("repository-selector", "one document at a time"),
        ("set-metadata", "put it in a task pipeline"),
    ],
)
def test_a_consumer_that_could_not_run_is_refused_when_added(project, task, cause):
    with pytest.raises(CpfError, match=cause):
        queue.add(project, ["/a"], task)
    assert not WorkItem.objects.exists()


def test_a_pipeline_that_stores_too_late_runs_again_on_the_new_version(project, put, monkeypatch, quick_retries):
    save_pipeline(pipeline_xml("Keep", step("read"), step("store")), COMMAND_LINE)
    put("/a", "first")
    queue.add(project, ["/a"], "Keep")
    interrupting(monkeypatch, lambda: put("/a", "second"))
    work()
    assert (documents(project)["/a"].text, documents(project)["/a"].metadata["text"]) == ("second", "second")


def test_listeners_add_entries_for_the_events_and_uris_that_they_watch(project, put):
    save_listener(Listener(project=project, task="read", on_updated=False, on_deleted=True, uri="^/in/"))
    for uri, text in (("/in/a", "first"), ("/out/a", "other"), ("/in/a", "second")):
        put(uri, text)
        work()
    repository.commit(project.pk, [Write("/in/a", None)])
    work()
    assert found() == [("/in/a", "first", "created"), ("/in/a", "second", "deleted")]


def test_a_listener_is_not_set_off_by_its_own_consumer_and_two_that_feed_each_other_stop(
    project, put, sample_tasks, monkeypatch
):
    monkeypatch.setattr(runner, "MAX_HOPS", 10)
    for name in ("One", "Two"):
        save_pipeline(pipeline_xml(name, step("stamp"), step("store")), COMMAND_LINE)
        save_listener(Listener(project=project, task=name))
        put(f"/{name}", "")
        work()
    assert documents(project)["/One"].metadata["stamps"] == 1
    assert "Is there a cycle?" in queue.entries(status="failed").get().error


def test_beyond_half_the_threads_a_future_answers_at_once(project, user_in):
    api = Api(user_in("Operator"))
    entry = api.post(f"projects/{project.slug}/analyses/", status=202, uri="/a", task="read", version=2)
    with ExitStack() as permits:
        assert [permits.enter_context(waiting.permit()) for _ in range(9)] == [True] * 8 + [False]
        assert api.get(f"analyses/{entry['id']}/", wait=3600) == entry
    assert (entry["status"], entry["version"], entry["task"]) == ("waiting", 2, "read")
    api.get(f"analyses/{entry['id']}/", status=400, wait="nan")
    api.get("analyses/999999/", status=404, wait=60)


def test_the_api_manages_listeners(project, user_in):
    api = Api(user_in("Designer"))
    route = f"listeners/{api.post('listeners/', status=201, project=project.slug, task='read')['id']}/"
    for wrong in ({"uri": "("}, {"task": "unknown"}, {"on_created": False, "on_updated": False}):
        api.patch(route, status=400, **wrong)
    assert api.patch(route, on_deleted=True) == api.every("listeners/", project=project.slug)[0]
    api.delete(route, status=204)


def test_the_example_in_the_manual_works(cpf):
    run_example("analysis.md", cpf)
