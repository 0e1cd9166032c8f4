"""What a Django developer expects: a WSGI module, collectstatic, settings of their own, and DEBUG."""

import socket
import subprocess
import sys
from http.client import HTTPConnection

import orjson
import pytest

from cpfsite.handler import Handler
from tests.support import ROOT, Cpf, eventually, pipeline_xml, step


@pytest.fixture
def cpf(tmp_path):
    """The command, on an empty data folder."""
    command = Cpf(tmp_path, CPF_HOME=tmp_path / "home", DATABASE_URL="")
    yield command
    command.close()


@pytest.mark.parametrize(
    ("args", "status", "said"),
    [(["srve"], 1, "Did you mean serve?"), (["run", "--porject", "X"], 2, "usage:"), (["run", "-h"], 0, "usage:")],
)
def test_a_mistyped_command_leaves_the_database_alone(cpf, args, status, said):
    done = cpf(*args, status=status)
    assert said in done.stdout + done.stderr
    assert not list(cpf.folder.glob("home/*.sqlite3"))


def test_static_files_are_collected(cpf):
    cpf.environment["CPF_STATIC_ROOT"] = str(cpf.folder / "public")
    cpf("collectstatic", "--noinput")
    assert (cpf.folder / "public/console/console.css").is_file()


def test_debug_is_off_unless_it_is_asked_for(cpf):
    assert "DEBUG = True" not in cpf("diffsettings").stdout.replace("_DEBUG", "")
    cpf.environment["CPF_DEBUG"] = "on"
    assert "\nDEBUG = True" in cpf("diffsettings").stdout


@pytest.mark.parametrize("by_option", [True, False])
def test_the_users_own_settings_reach_the_command_and_its_workers(cpf, by_option):
    # So low a limit on memory makes the supervisor start a new interpreter, rather than fork.
    mine = "from cpfsite.settings.console import *\nCPF_MAX_WORKER_BYTES = 300 * 2**20\nCPF_MAX_ITEMS = 1\n"
    (cpf.folder / "mine.py").write_text(mine)
    for name in "ab":
        (cpf.folder / "in").mkdir(exist_ok=True)
        (cpf.folder / "in" / f"{name}.txt").write_text(name)
    (cpf.folder / "p.xml").write_text(pipeline_xml("P", step("folder-selector", path=str(cpf.folder / "in"))))
    if not by_option:
        cpf.environment |= {"DJANGO_SETTINGS_MODULE": "mine", "PYTHONPATH": str(cpf.folder)}
    options = ["--settings", "mine", "--pythonpath", cpf.folder] if by_option else []
    (job,) = cpf.lines("run", "p.xml", "--project", "P", "--json", *options, status=1)
    assert job["counts"]["total"] == 1


@pytest.mark.parametrize(("module", "cause"), [("missing", "No module named 'missing'"), ("json", "must start with")])
def test_settings_that_cannot_be_used_are_refused_with_the_cause(cpf, module, cause):
    said = cpf("project", "X", "--settings", module, status=1).stderr
    assert cause in said and "Traceback" not in said


def test_gunicorn_serves_the_console_and_the_api_beside_workers_with_no_web(cpf):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "gunicorn", "cpfsite.wsgi", "--threads=4", f"--bind=fd://{listener.fileno()}"]
        environment = cpf.environment | {"HOME": str(cpf.folder)}
        cpf.started.append(subprocess.Popen(command, cwd=ROOT, env=environment, pass_fds=[listener.fileno()]))
        address, headers = listener.getsockname(), {"Content-Type": "application/json"}

    def ask(method, path, body=None):
        connection = HTTPConnection(*address, timeout=90)
        connection.request(method, path, orjson.dumps(body) if isinstance(body, dict) else body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read()

    assert [ask("GET", path)[0] for path in ("/healthz", "/admin/login/", "/static/console/console.css")] == [200] * 3
    workers = cpf.start("serve", "--no-web", "--workers", 1)
    eventually(lambda: "with the password" in workers.log.read_text(), 90)
    headers["Authorization"] = f"Bearer {cpf('token', 'admin').stdout.strip()}"
    ask("POST", "/api/v1/projects/", {"name": "p"})
    ask("POST", "/api/v1/pipelines/", {"name": "All", "steps": [{"task": "repository-selector"}]})
    ask("POST", "/api/v1/projects/p/jobs/", {"pipeline": "All"})
    assert b'"status":"finished"' in ask("GET", "/api/v1/jobs/1/?wait=60")[1]
    status, said = ask("PUT", "/api/v1/projects/p/content/?uri=/a", iter([b"sent in", b" chunks"]))
    assert status == 400 and b"Content-Length" in said


@pytest.mark.parametrize(("peer", "believed"), [("127.0.0.1", "192.0.2.7"), ("192.0.2.9", "192.0.2.9")])
def test_only_the_proxy_is_believed_about_a_clients_address(rf, settings, transactional_db, peer, believed):
    settings.CPF_WEB_SERVER = {"trusted_proxy": "127.0.0.1"}
    environ = rf.get("/healthz", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR="192.0.2.1, 192.0.2.7").environ
    assert Handler()(environ, lambda *_: None).status_code == 200
    assert environ["REMOTE_ADDR"] == believed
