"""Real processes are killed, paused and made to hang, and every item is still stored exactly once."""

import os
import random
import signal
import time
from contextlib import suppress

import pytest
from django.db import transaction

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Cluster, Job, Lease, WorkItem
from pipelines.sdk.building import pipeline
from projects import repository
from projects.models.project import lock_project_row
from projects.repository import Write
from tests.support import Cpf, eventually, pipeline_xml, step
from tests.support.processes import descendants, living

pytestmark = pytest.mark.databases


def test_any_process_of_the_cluster_may_be_killed(cpf, revisit):
    dice, worker = random.Random(7), cpf.start("worker", "--workers", 2)
    revisit.start(1500)
    for _ in range(6):
        revisit.goes_on()
        time.sleep(dice.uniform(0, 0.2))
        with suppress(ProcessLookupError):
            os.kill(dice.choice(eventually(lambda: descendants(worker.pid))), signal.SIGKILL)
    revisit.ends_with_each_item_done_once()


@pytest.mark.parametrize("with_sentinel", [False, True])
def test_a_killed_server_leaves_no_orphan_and_its_job_goes_on_under_the_next(cpf, revisit, with_sentinel):
    server = cpf.serve("--workers", 2)
    revisit.start(500)
    revisit.goes_on()
    family = descendants(server.pid)
    server.kill()
    if with_sentinel:
        os.kill(family[0], signal.SIGKILL)
    eventually(lambda: living().keys().isdisjoint(family))
    cpf.start("worker")
    revisit.ends_with_each_item_done_once()


def test_sigterm_lets_the_items_in_hand_finish_and_gives_the_rest_back(cpf, revisit):
    worker = cpf.start("worker")
    revisit.start(100, 0.3)
    revisit.goes_on()
    family = descendants(worker.pid)
    worker.terminate()
    assert worker.wait(20) == 0
    eventually(lambda: living().keys().isdisjoint(family))
    assert not (Lease.objects.exists() or Cluster.objects.exists())
    assert not revisit.job.items.exclude(crash_score=0, status__in=["done", "waiting"]).exists()
    assert revisit.job.log.filter(message="Ended in output.").count() == revisit.now().done


def test_a_worker_that_wakes_after_its_lease_has_gone_commits_nothing(cpf, revisit):
    cpf.environment["CPF_LEASE_SECONDS"] = "2"
    sleeper = cpf.start("worker", "--workers", 1)
    revisit.start(400, 0.02)
    revisit.goes_on()
    family = descendants(sleeper.pid)
    with transaction.atomic():  # So that none of them is paused in a commit.
        lock_project_row(revisit.project.pk)
        for pid in [sleeper.pid, *family]:
            os.kill(pid, signal.SIGSTOP)
    try:
        cpf.start("worker", "--workers", 1)
        eventually(lambda: revisit.job.log.filter(message__contains="stopped responding").exists(), 60)
        revisit.goes_on()
    finally:
        for pid in [*family, sleeper.pid]:
            os.kill(pid, signal.SIGCONT)
    revisit.ends_with_each_item_done_once()


@pytest.mark.parametrize(
    ("how", "limit", "said"),
    [
        ("exit", {}, "died"),
        ("sleep", {"CPF_ITEM_SECONDS": "1"}, "ran past the time limit of 1 s"),
        ("freeze", {"CPF_LEASE_SECONDS": "2"}, "stopped responding"),
        ("leak", {"CPF_MAX_WORKER_MB": "300"}, "used more than the limit of 300 MB"),
    ],
)
def test_an_item_that_wrecks_its_worker_fails_alone(cpf, revisit, how, limit, said):
    cpf.environment |= limit
    cpf.start("worker", "--workers", 2)
    revisit.start(60, 0, step("misbehave", uri="/30", how=how))
    revisit.ends_with_each_item_done_once(but=["/30"])
    assert said in revisit.job.items.get(uri="/30").error


def test_a_killed_command_does_not_leave_its_project_locked(cpf, project, sample_tasks):
    (cpf.folder / "slow.xml").write_text(pipeline_xml("Slow", step("counting", to=999), step("stamp", pause=0.05)))
    command = cpf.start("run", "slow.xml", "--project", project.name)
    eventually(lambda: Job.objects.filter(done__gt=0).exists())
    family = descendants(command.pid)
    command.kill(), command.wait()
    eventually(lambda: living().keys().isdisjoint(family))
    cpf("run", "slow.xml", "--project", project.name, "--set", "counting.to=1")
    assert [job.status for job in Job.objects.all()] == ["finished", "stopped"]


def test_clusters_with_their_own_data_folders_share_a_job_and_survive_the_loss_of_one(cpf, revisit, settings, tmp_path):
    machines = []
    for name in ("first", "second"):
        (folder := tmp_path / name).mkdir()
        machines.append(Cpf(folder, **cpf.environment | {"CPF_HOME": folder, "CPF_SECRET_KEY": settings.SECRET_KEY}))
    try:
        lost = machines[0].start("worker", "--workers", 1)
        machines[1].start("qcluster")
        eventually(lambda: len(Cluster.alive()) == 2)
        revisit.start(600)
        eventually(lambda: len(set(Lease.objects.values_list("cluster"))) == 2)
        revisit.goes_on()
        for pid in [lost.pid, *descendants(lost.pid)]:
            os.kill(pid, signal.SIGKILL)
        revisit.ends_with_each_item_done_once()
    finally:
        for machine in machines:
            machine.close()


@pytest.mark.parametrize("task", ["export-file", "export-folder"])
def test_a_kill_during_an_export_leaves_the_earlier_one_whole_and_the_job_then_replaces_it(cpf, project, task):
    def fill(count):
        repository.commit(project.pk, [Write(f"/{n}.txt", b"text %d" % n, "text/plain") for n in range(count)])

    def exported():
        return len(target.read_text().splitlines() if task == "export-file" else list(target.rglob("*.txt")))

    (folder := cpf.folder / "exports").mkdir()
    target = folder / ("all.jsonl" if task == "export-file" else "all")
    (cpf.folder / "export.xml").write_text(pipeline_xml("Export", step(task, path=target)))
    fill(3)
    cpf("run", "export.xml", "--project", project.name)
    earlier = set(folder.iterdir())
    fill(20_000)
    command = cpf.start("run", "export.xml", "--project", project.name)
    while not [*folder.glob(".cpf-draft-*"), *folder.glob("all/.cpf/staging-*")]:  # Until the new one is being written.
        assert command.poll() is None
    os.kill(Lease.objects.get(pk=WorkItem.objects.get(control=True).lease).pid, signal.SIGKILL)
    assert exported() == 3
    assert command.wait(60) == 0
    assert (exported(), set(folder.iterdir())) == (20_000, earlier)
    assert not list(folder.glob("all/.cpf/staging-*"))


def test_a_command_that_is_killed_while_it_hides_is_seen_through_by_the_next(cpf, project, sample_tasks):
    repository.commit(project.pk, [Write(f"/{n}.txt", b"text", "text/plain") for n in range(20_000)])
    (cpf.folder / "clear.xml").write_text(pipeline_xml("Clear", step("clear-project")))
    (cpf.folder / "count.xml").write_text(pipeline_xml("Count", step("census")))
    command = cpf.start("run", "clear.xml", "--project", project.name)
    while not project.jobs.filter(hidden__gt=0).exists():
        assert command.poll() is None
    for lease in Lease.objects.all():
        os.killpg(os.getpgid(lease.pid), signal.SIGKILL)
    command.kill(), command.wait()
    eventually(lambda: not Cluster.alive())
    cpf("run", "count.xml", "--project", project.name)
    assert project.jobs.filter(status="finished", hidden=20_000).exists()
    assert not project.documents.filter(hidden=False).exists()


def test_a_step_whose_worker_is_killed_time_after_time_is_not_blamed(cpf, project, sample_tasks):
    cpf.start("worker", "--workers", 1)
    job = jobs.start(project, pipeline("Patient", step("counting", to=1), step("stamp", pause=1)), COMMAND_LINE)
    running, killed = job.items.filter(control=False, status="running"), set()
    while len(killed) < 5:
        lease = eventually(lambda: Lease.objects.filter(pk__in=running.values("lease")).exclude(pid__in=killed).first())
        os.kill(lease.pid, signal.SIGKILL)
        killed.add(lease.pid)
    eventually(lambda: job.refresh_from_db() or not job.is_active)
    assert (job.status, job.done) == ("finished", 1)
