"""Domains: documents come to rest, whatever happens on the way."""

import os
import signal

import pytest

from pipelines.catalogue import save_library
from pipelines.models import Job, Lease
from pipelines.triggers.domains import domains
from projects import repository
from projects.repository import Write
from tests.support import documents, eventually, work
from tests.support.manual import run_example
from tests.support.state_machines import (
    call,
    domain_of,
    interrupting,
    mark,
    notes,
    on,
    one_worker_run,
    state_row,
    states,
)

pytestmark = pytest.mark.databases
LAST_UPDATED = call("insert-element", markup="<last-updated>{{now}}</last-updated>")
IS_BOOK = call("namespace-condition", root_element="book", namespace="")
SPAWNER = """
from cpfsite.sdk import Item, ObjectTask

class Spawn(ObjectTask):
    name = "spawn"

    def process(self, item):
        child = Item(f"/{int(item.uri[1:]) + 1}", "", "text/plain")
        self.job.store(child) if len(item.uri) % 2 else self.project.store([child])
"""


def adding(element):
    return call("insert-element", markup=f"<{element}/>")


def children(project):
    return {uri: sorted(child.tag for child in document.tree) for uri, document in documents(project).items()}


def at_rest():
    eventually(lambda: not Job.objects.active().exists(), 90)


def test_every_xml_book_gains_last_updated_exactly_once(project, put):
    put("/old.xml", "<book/>", "application/xml")
    domain_of(project, on("initial", "done", LAST_UPDATED, when=IS_BOOK))
    put("/new.xml", "<book/>", "application/xml")
    put("/article.xml", "<article/>", "application/xml")
    work()
    assert children(project) == {"/old.xml": ["last-updated"], "/new.xml": ["last-updated"], "/article.xml": []}


def test_two_overlapping_domains_whose_actions_both_write_come_to_rest(project, cluster):
    both = [
        domain_of(project, on("initial", "half", adding(f"{name}1")), on("half", "done", adding(f"{name}2")), name=name)
        for name in "ab"
    ]
    uris = [f"/{number}" for number in range(200)]
    repository.commit(project.pk, [Write(uri, b"<book/>", "application/xml") for uri in uris])
    at_rest()
    assert children(project) == {uri: ["a1", "a2", "b1", "b2"] for uri in uris}
    assert [states(domain) for domain in both] == [dict.fromkeys(uris, "done")] * 2


def test_a_transition_that_another_domain_overtakes_runs_again_on_the_new_version(project, put, monkeypatch):
    for name in "ab":
        domain_of(project, on("initial", "done", adding(name)), name=name)
    put("/a", "<book/>", "application/xml")
    interrupting(monkeypatch, one_worker_run)
    work()
    assert children(project) == {"/a": ["a", "b"]}
    assert [(job.total, job.failed) for job in Job.objects.all()] == [(1, 0), (1, 0)]


def test_a_cycle_ends_in_an_error(project, put):
    domain = domain_of(project, on("initial", "back"), on("back", "initial"), on("error", "initial"))
    put("/a", "")
    work()
    assert states(domain) == {"/a": "error"}
    assert "Is there a cycle?" in state_row(domain, "/a").error
    assert domains.job_of(domain).total == 101


def test_documents_that_each_write_another_end_in_an_error_too(project, put):
    save_library("spawner", SPAWNER, "test")
    domain = domain_of(project, on("initial", "done", call("spawn")))
    put("/0", "")
    work()
    assert (len(states(domain)), states(domain)["/100"]) == (101, "error")


def test_an_update_in_mid_transition_is_not_lost(project, put, monkeypatch):
    domain = domain_of(project, on("initial", "done", LAST_UPDATED))
    put("/a", "<book><first/></book>", "application/xml")
    interrupting(monkeypatch, lambda: put("/a", "<book><second/></book>", "application/xml"))
    work()
    assert children(project) == {"/a": ["last-updated", "second"]}
    assert notes(domain, "/a") == ["The document had changed or moved on.", "created → initial → done"]


def test_a_change_of_metadata_between_transitions_does_not_cut_them_short(project, put, monkeypatch):
    domain = domain_of(project, on("initial", "half"), on("half", "done", mark("end")))
    put("/a", "same")
    interrupting(monkeypatch, lambda: interrupting(monkeypatch, lambda: put("/a", "same", metadata={"note": "mine"})))
    work()
    assert (states(domain), documents(project)["/a"].metadata) == ({"/a": "done"}, {"note": "mine", "end": "yes"})


def test_a_kill_between_transitions_resumes_from_the_stored_state(project, put, sample_tasks, cpf):
    domain = domain_of(project, on("initial", "half", adding("one")), on("half", "done", call("stamp", pause=2)))
    put("/a", "<book/>", "application/xml")
    worker = cpf.start("worker")
    eventually(lambda: states(domain) == {"/a": "half"}, 60)
    group = os.getpgid(Lease.objects.first().pid)
    worker.kill()
    os.killpg(group, signal.SIGKILL)
    assert states(domain) == {"/a": "half"}
    cpf.start("worker")
    at_rest()
    assert (children(project), documents(project)["/a"].metadata["stamps"]) == ({"/a": ["one"]}, 1)
    assert notes(domain, "/a") == ["created → initial → half", "half → done"]


def test_a_document_that_kills_its_workers_rests_with_the_error(project, put, sample_tasks, cluster):
    domain = domain_of(project, on("initial", "done", call("misbehave", uri="/bad", how="exit")))
    put("/bad", "")
    put("/good", "")
    eventually(lambda: cluster.tend() or not Job.objects.active().exists(), 90)
    assert states(domain)["/good"] == "done"
    assert (state_row(domain, "/bad").status, state_row(domain, "/bad").error.endswith("last one died.")) == (
        "done",
        True,
    )


def test_the_example_in_the_manual_works(cpf):
    run_example("domains.md", cpf)
