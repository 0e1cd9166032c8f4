import os
import re

import pytest
from django.db import OperationalError

from pipelines.models import Cluster
from pipelines.models.worker import MACHINE, clock
from pipelines.triggers.analyses import queue
from tests.support import step, work

pytestmark = pytest.mark.databases

LINE = re.compile(r'# (HELP|TYPE) cpf_\w+ .+|cpf_\w+(\{(\w+="([^"\\\n]|\\[\\"n])*",?)+\})? [\d.]+')


def test_healthz_counts_live_workers_for_anybody(client, transactional_db):
    Cluster.objects.create(machine=MACHINE, pid=os.getpid(), workers=3, seen_at=clock())
    Cluster.objects.create(machine="gone", pid=1, workers=5, seen_at=0)
    assert client.get("/healthz").json() == {"status": "ok", "clusters": 1, "workers": 3}


def test_healthz_fails_while_the_database_does(client, monkeypatch):
    def fail():
        raise OperationalError("connection to a private host failed")

    monkeypatch.setattr(Cluster, "alive", fail)
    reply = client.get("/healthz")
    assert reply.status_code == 503 and "private" not in reply.text


def test_metrics_count_jobs_items_queues_and_schedules_in_prometheus_text(api, project, saved):
    saved("Count", step("counting"), step("misbehave", uri="/3"))
    api.post("projects/test-project/jobs/", pipeline="Count")
    work()
    queue.add(project, ["/1", "/2"], "stamp")
    schedule = api.post("schedules/", name='a "b"\n\\c', project=project.slug, pipeline="Count")
    lines = api.call("get", "/metrics", headers={"Accept": "application/openmetrics-text"}).text.splitlines()
    assert all(map(LINE.fullmatch, lines)), lines
    assert {
        "cpf_workers 0",
        'cpf_jobs{status="finished"} 1',
        'cpf_items{project="test-project",status="done"} 4',
        'cpf_items{project="test-project",status="failed"} 1',
        'cpf_queue_size{project="test-project",task="stamp"} 2',
        rf'cpf_schedule_failing{{id="{schedule["id"]}",schedule="a \"b\"\n\\c"}} 0',
    } <= set(lines)
