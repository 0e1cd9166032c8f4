"""What only a real `cpf serve` shows: its threads, its workers' limits, and a second installation beside it."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.request import Request, urlopen

import pytest
from django.conf import settings

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models import Cluster, Job
from tests.cpfsite.test_transfer import exported, members
from tests.support import SAMPLE_TASKS, Cpf, eventually, step
from tests.support.database_servers import PASSWORD, postgresql
from tests.support.samples.everything import add_everything


def ask(server, token, route, body=None):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = Request(f"{server.origin}/api/v1/{route}", None if body is None else json.dumps(body).encode(), headers)
    with urlopen(request, timeout=150) as reply:
        return json.load(reply)


def test_many_waiting_requests_leave_threads_for_the_others(cpf, api, project, saved):
    job = jobs.start(project, saved("Count", step("counting")), COMMAND_LINE)
    server, threads = cpf.serve("--workers", 0), settings.CPF_WEB_SERVER["threads"]
    with ThreadPoolExecutor(3 * threads) as pool:
        waits = [pool.submit(ask, server, api.token, f"jobs/{job.pk}/?wait=120") for _ in range(3 * threads)]
        eventually(lambda: sum(not each.done() for each in waits) == threads // 2)
        ask(server, api.token, f"jobs/{job.pk}/stop/", {})  # Only a free thread can end the waiting.
    statuses = [each.result()["status"] for each in waits]
    assert (statuses.count("stopped"), statuses.count("queued")) == (threads // 2, 3 * threads - threads // 2)


def test_limits_raised_for_a_command_hold_when_the_servers_workers_run_its_job(cpf, api, project, saved, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for number in range(3):
        (folder / f"{number}.txt").write_text(str(number) * 1_500_000)
    saved("Read", step("folder-selector", path=folder), step("store"))
    cpf.environment |= {"CPF_MAX_DOCUMENT_MB": "1", "CPF_MAX_FILE_MB": "1", "CPF_MAX_ITEMS": "2"}
    server = cpf.serve("--workers", 1)
    [cluster] = eventually(Cluster.alive)
    cpf.environment |= {"CPF_MAX_FILE_MB": "2", "CPF_MAX_ITEMS": "10"}
    cpf("run", "Read", "--project", project.slug)
    assert (Job.objects.get().stored, list(Cluster.objects.all())) == (3, [cluster])
    for path in folder.iterdir():
        path.touch()  # Else it would not be read again.
    played = ask(server, api.token, f"projects/{project.slug}/jobs/", {"pipeline": "Read"})
    counts = ask(server, api.token, f"jobs/{played['id']}/?wait=60")["counts"]
    assert (counts["done"], counts["failed"]) == (0, 2)


@pytest.fixture
def second(program, tmp_path):
    """The command of another installation, which is on PostgreSQL."""
    (folder := tmp_path / "second").mkdir()
    with postgresql(program, folder) as url:
        command = Cpf(folder, CPF_HOME=folder / "home", DATABASE_URL=url, PGPASSWORD=PASSWORD)
        yield command
        command.close()


def test_a_project_and_a_pipelines_reply_move_to_an_installation_on_postgresql(cpf, second, api, saved, tmp_path):
    project = add_everything("Town")
    told = cpf("exportproject", "Town", tmp_path / "a.zip", "--documents").stdout
    assert "earlier or hidden versions (" in told and "secrets' values (1)" in told
    second("importtasks", SAMPLE_TASKS)
    assert "Add the secret town-0" in second("importproject", tmp_path / "a.zip").stderr
    second("exportproject", "Town", tmp_path / "b.zip", "--documents")
    before, after = members(exported(project)), members((tmp_path / "b.zip").read_bytes())
    assert json.loads(after.pop("project.json")) == json.loads(before.pop("project.json")) | {"secrets": {}}
    assert after.keys() == before.keys()
    assert [*map(json.loads, after["documents.jsonl"].splitlines())] == [
        *map(json.loads, before["documents.jsonl"].splitlines())
    ]

    server, token = second.serve("--workers", 1), second("token", "admin").stdout.strip()
    saved("Count", step("counting"))
    saved("Count", step("counting", to=7), step("store"))
    reply = api.get("pipelines/Count/")
    assert ask(server, token, "pipelines/", reply) == reply | {"revision": 1}
    job = ask(server, token, "projects/town/jobs/", {"pipeline": "Count"})
    assert ask(server, token, f"jobs/{job['id']}/?wait=60")["counts"]["done"] == 7
