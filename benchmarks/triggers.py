"""Work that documents and callers set off: domains, the analysis queue, flow calls, and a server at rest."""

import http.client
import os
import statistics
import subprocess
import time
from concurrent.futures import wait
from functools import partial
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.bench import QUICK, install, report, seconds

STATES = ("initial", "checked", "indexed", "done")


def _read(document_id):
    from zstandard import decompress

    from projects.models import Blob, Version

    version = Version.objects.select_related("document").filter(document=document_id).latest("number")
    return version, decompress(Blob.objects.get(project=version.document.project_id, digest=version.content).data)


def plain_transition(argument):
    """A transition through the ORM: read the document, store it with one more field, set its state, queue the next."""
    from django.db import transaction

    from benchmarks.plain_django_q import queue
    from pipelines.models.triggers import DocumentState
    from projects.models import Document

    document_id, number = argument
    version, _ = _read(document_id)
    version.metadata[STATES[number]] = "yes"
    version.pk, version.number = None, version.number + 1
    with transaction.atomic():
        version.save()
        Document.objects.filter(pk=document_id).update(version=version.number)
        DocumentState.objects.filter(document=document_id).update(state=STATES[number + 1])
        if number < 2:
            queue(plain_transition, (document_id, number + 1))


def plain_analysis(argument):
    """An analysis through the ORM: read the document, and keep the result on the entry."""
    from pipelines.models import WorkItem

    entry_id, document_id = argument
    version, _ = _read(document_id)
    result = {"metadata": {"stamps": version.metadata.get("stamps", 0) + 1, "process": os.getpid()}}
    WorkItem.objects.filter(pk=entry_id).update(status="done", result=result)


def records(name, count):
    from projects import repository
    from projects.models import Project

    project, uris = Project.objects.create(name=name), [f"/records/{number}.json" for number in range(count)]
    repository.commit(
        project.pk, (repository.Write(uri, b'{"id": "%s"}' % uri.encode(), "application/json") for uri in uris)
    )
    return project, uris


def three_transitions(project):
    from pipelines.formats.marklogic import Call, StatePipeline, Transition
    from pipelines.grants import COMMAND_LINE
    from pipelines.models.triggers import Domain
    from pipelines.triggers.domains.domains import save_domain
    from pipelines.triggers.domains.modules import save_state_pipeline

    transitions = [
        Transition(
            "state", state, target, default_action=Call.of("task:set-metadata", {"name": [state], "value": ["yes"]})
        )
        for state, target in pairwise(STATES)
    ]
    pipeline = save_state_pipeline(StatePipeline("Three", transitions=transitions), COMMAND_LINE).pipeline
    return save_domain(Domain(project=project, name="Records", uri="/"), [pipeline])


def until_idle(pause):
    from pipelines.models import Job

    while Job.objects.active().exists():
        time.sleep(pause)


def baselines(count):
    """Documents a second through three transitions, and analyses a second. No server may be running yet."""
    from django.utils import timezone

    from benchmarks.plain_django_q import one_task_each
    from pipelines.models import Job, WorkItem
    from pipelines.models.triggers import DocumentState, Domain

    project, _ = records("Baseline", count)
    documents = list(project.documents.values_list("pk", flat=True))
    domain = Domain.objects.create(project=project, name="Baseline", uri="/")
    blank = {"due": False, "turn": 0, "hops": 0, "made": {}, "updated_at": timezone.now()}
    DocumentState.objects.bulk_create(DocumentState(domain=domain, document_id=pk, **blank) for pk in documents)
    transitions = one_task_each(plain_transition, [(pk, 0) for pk in documents])
    assert domain.states.filter(state="done").count() == count
    job = Job.objects.create(project=project, plan={}, status="finished")
    entries = WorkItem.objects.bulk_create(WorkItem(job=job, uri=str(pk)) for pk in documents)
    analyses = one_task_each(plain_analysis, [(entry.pk, pk) for entry, pk in zip(entries, documents, strict=True)])
    assert job.items.filter(status="done").count() == count
    return count / transitions, count / analyses


def compare(what, count, took, theirs, unit):
    beside = f"one django-q2 task {unit}: {theirs:,.0f} a second; {count / took / theirs:.1f} times (target 3)"
    report(what, f"{took:.1f} s, {count / took:,.0f} a second", beside)


def throughput(count, their_transitions, their_analyses):
    from pipelines.triggers.analyses.futures import analyse_all

    project, uris = records("Throughput", count)
    took = seconds(lambda: (three_transitions(project), until_idle(0.05)))
    assert project.domains.get().states.filter(state__endswith="/done").count() == count
    compare(f"{count:,} documents through three transitions", count, took, their_transitions, "a transition")
    futures = []
    took = seconds(lambda: futures.extend(wait(analyse_all(project, uris, "stamp")).done))
    assert [future.result()["stamps"] for future in futures] == [1] * count
    compare(f"{count:,} analyses, from adding them to the last future", count, took, their_analyses, "each")


def latency(send, rounds):
    from pipelines.models.triggers import DocumentState

    project, _ = records("Latency", 0)
    done = DocumentState.objects.filter(domain=three_transitions(project), state__endswith="/done")

    def put(number):
        send("PUT", f"/api/v1/projects/{project.slug}/content/?uri=/{number}", b"{}")
        while done.count() <= number:
            time.sleep(0.004)

    times = []
    for number in range(rounds):
        until_idle(0.05)
        time.sleep(0.2 + number % 7 / 200)  # So that the put falls anywhere in the broker's cycle.
        times.append(seconds(partial(put, number)) * 1000)
    figure = f"{statistics.median(times):.0f} ms (slowest of {rounds}: {max(times):.0f} ms)"
    report("From a put on an idle server to the end of three transitions", figure, "target 300 ms")


def flow_call(send, rounds):
    from pipelines.grants import COMMAND_LINE
    from pipelines.models.triggers import Flow
    from pipelines.revisions import save_pipeline
    from projects.models import Project
    from tests.support import pipeline_xml, step

    source, uris = records("Staging", 1000)
    steps = step("repository-selector"), step("map-fields", field="key = id"), step("envelope"), step("store")
    pipeline = save_pipeline(pipeline_xml("Harmonize", *steps), COMMAND_LINE).pipeline
    times = []
    for number in range(rounds):
        target = Project.objects.create(name=f"Final {number}")
        Flow.objects.create(entity="Record", name=target.slug, pipeline=pipeline, source=source, target=target)
        query = urlencode({"rs:entity-name": "Record", "rs:flow-name": target.slug, "rs:identifiers": uris}, doseq=True)
        times.append(seconds(partial(send, "POST", f"/v1/resources/ml:flow?{query}")))
        assert target.documents.count() == len(uris)
    figure = f"{statistics.median(times):.2f} s (slowest of {rounds}: {max(times):.2f} s)"
    report("A flow call with 1,000 new identifiers", figure, "target 1 s")


def at_rest(server, duration):
    def used():
        listing = subprocess.run(["ps", "-eo", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
        family = {server.pid}
        for _ in range(3):
            family |= {
                pid for pid, parent in (map(int, line.split()) for line in listing.splitlines()) if parent in family
            }
        fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in family)
        return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")

    until_idle(0.05)
    before = used()
    time.sleep(duration)
    report("An idle server and its two workers", f"{(used() - before) / duration:.1%} of a core", "target 5%")


def main():
    cpf = install()
    from tests.support import SAMPLE_TASKS

    count = 500 if QUICK else 10_000
    cpf("importtasks", SAMPLE_TASKS)
    theirs = baselines(count // 5)
    server = cpf.serve("--workers", 2)
    headers = {"Authorization": f"Bearer {cpf('token', 'admin').stdout.strip()}", "Content-Type": "application/json"}

    def send(method, route, body=None):
        connection = http.client.HTTPConnection(server.origin.removeprefix("http://"))
        connection.request(method, route, body, headers)
        reply = connection.getresponse()
        assert reply.status < 300, reply.read()
        reply.read()
        connection.close()

    latency(send, 5 if QUICK else 21)
    flow_call(send, 2 if QUICK else 5)
    throughput(count, *theirs)
    at_rest(server, 3 if QUICK else 20)


if __name__ == "__main__":
    from benchmarks.triggers import main  # So that workers can import the plain tasks by their names.

    main()
