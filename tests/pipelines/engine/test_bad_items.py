"""Items that no database would take as they are, and tasks that break the rules."""

import pytest

from pipelines.catalogue import save_library
from tests.support import documents, step

pytestmark = pytest.mark.databases

LIBRARY = r"""
from cpfsite.sdk import *
from projects.db.bulk import query

class Awkward(Selector):
    name = "awkward"
    def select(self):
        yield Item("/nul\0", "a\0b", "text/plain", {"nul\0": "a\0b", "nan": float("nan"), "lone": "\ud800"})
        yield Item("/lone\udc80", "", "text/plain")
        yield Item("/" + "long" * 1250, "x", "text/plain")
        yield Item("/" + "too long" * 3000, "x", "text/plain")
        yield Item("/large", b"x" * 2000, "text/plain")
        yield Item("/object", "x", "text/plain", {"what": object()})
        yield Item("/plain", "first", "text/plain")
        yield Item("/plain", "second", "text/plain")

class Noisy(ObjectTask):
    name = "noisy"
    def process(self, item):
        for number in range(5000 if item.uri == "/plain" else 1):
            self.log.info("line\0\ud800 %s", number)

class Broken(Selector):
    name = "broken"
    def select(self):
        raise KeyError("column")

class Unopenable(Noisy):
    name = "unopenable"
    def open(self):
        raise OSError("no model")

class Overreach(ObjectTask):
    name = "overreach"
    def process(self, item):
        if item.uri == "/a":
            query("SELECT " + ", ".join(["1"] * 3000))

class Meddle(ObjectTask):
    name = "meddle"
    def process(self, item):
        if item.uri == "/a":
            self.project.store([Item("/a", "meanwhile", "text/plain")])
        item.text = "from the job"
"""


@pytest.fixture(autouse=True)
def library(transactional_db):
    save_library("awkward", LIBRARY, "test")


def test_awkward_items_are_stored_alike_on_both_databases_and_never_fail_a_neighbour(run, project, settings):
    settings.CPF_MAX_DOCUMENT_BYTES = 1000
    job = run(step("awkward"), step("noisy"), step("store"))
    stored = documents(project)
    assert set(stored) == {"/nul%00", "/lone%ED%B2%80", "/" + "long" * 1250, "/plain"}
    assert stored["/nul%00"].content == b"a\0b"
    assert stored["/nul%00"].metadata == {"nul\ufffd": "a\ufffdb", "nan": None, "lone": "\ufffd"}
    errors = [row.error for row in job.items.report().filter(status="failed")]
    assert [error.split()[:2] for error in errors] == [["A", "URI"], ["The", "content"], ["This", "cannot"]]
    assert job.log.filter(message__contains="repeat a URI").exists()
    assert job.log.filter(uri="/plain", step="noisy").count() == 1001


def test_a_selector_that_raises_fails_the_job_and_later_stages_do_not_run(run, put, project):
    put("/kept", "text")
    job = run(step("broken"), step("clear-project"))
    assert (job.status, job.error) == ("failed", "The step 'broken' failed. KeyError: 'column'")
    assert list(documents(project)) == ["/kept"]
    assert job.log.filter(level=50).exists()


def test_a_step_that_cannot_open_fails_the_job(run):
    assert run(step("awkward"), step("unopenable")).error == "The step 'unopenable' could not start. OSError: no model"


def test_store_does_not_overwrite_what_was_written_after_the_item_was_read(run, put, project):
    for uri in ("/a", "/b"):
        put(uri, "old", "text/plain")
    job = run(step("repository-selector"), step("meddle"), step("store"))
    assert {uri: item.text for uri, item in documents(project).items()} == {"/a": "meanwhile", "/b": "from the job"}
    failed = job.items.get(status="failed")
    assert failed.error.startswith("Conflict")
    assert failed.steps[-1]["outcome"] == "failed"


def test_a_statement_that_the_database_will_never_take_fails_its_item_rather_than_wait(run, put):
    put("/a", "1"), put("/b", "2")
    job = run(step("repository-selector"), step("overreach"))
    assert [row.status for row in job.items.report()] == ["failed", "done"]
