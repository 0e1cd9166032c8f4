"""The database restarts, fills its disk, is half set up, and is backed up in mid-job. Each test has its own."""

import os
import random
import resource
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support import SAMPLE_TASKS, Cpf, eventually, free_port, pipeline_xml, step
from tests.support.processes import descendants

pytestmark = pytest.mark.slow

COUNT = 1200


class PostgreSQL:
    """A server of the test's own, run by an ordinary user."""

    def __init__(self, programs):
        self.programs, self.port = programs, free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="cpf-postgresql-"))
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.call("initdb", "--no-sync", "--auth=trust", "--username=cpf", "--encoding=UTF8", "--locale=C", "data")
        self.control("start")

    def call(self, name, *args):
        subprocess.run([self.programs / name, *args], cwd=self.folder, user=self.user, check=True, capture_output=True)

    def control(self, action):
        options = f"-p {self.port} -k '' -h 127.0.0.1 -c fsync=off"
        self.call("pg_ctl", action, "-w", "-D", "data", "-l", "log", "-m", "immediate", "-o", options)

    def processes(self):
        pid = int((self.folder / "data" / "postmaster.pid").read_text().split()[0])
        return [pid, *descendants(pid)]

    def new_database(self, name):
        self.call("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "cpf", name)
        return f"postgresql://cpf@127.0.0.1:{self.port}/{name}"


@pytest.fixture
def postgresql(program):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    server = PostgreSQL(Path(debian[-1] if debian else program("initdb")).resolve().parent)
    yield server
    server.control("stop")
    shutil.rmtree(server.folder)


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def server(request):
    return request.getfixturevalue("postgresql") if request.param == "PostgreSQL" else None


@pytest.fixture
def install(server, tmp_path):
    """Make an empty installation."""
    made = []

    def install(name="first"):
        (folder := tmp_path / name).mkdir()
        made.append(Cpf(folder, CPF_HOME=folder, DATABASE_URL=server.new_database(name) if server else ""))
        return made[-1]

    yield install
    for cpf in made:
        cpf.close()


def under_way(cpf):
    """Start a job that stamps each stored document, and return its command once it has done some."""
    cpf("importtasks", SAMPLE_TASKS)
    (cpf.folder / "fill.xml").write_text(pipeline_xml("Fill", step("counting", to=COUNT), step("store")))
    (cpf.folder / "stamp.xml").write_text(
        pipeline_xml("Stamp", step("repository-selector"), step("stamp", pause=0.01), step("store"))
    )
    cpf("run", "fill.xml", "--project", "P")
    command = cpf.start("run", "stamp.xml", "--project", "P", "--workers", 2)
    eventually(lambda: (2, 1) in stamps(cpf))
    return command


def stamps(cpf):
    return Counter(
        (each["version"], each["metadata"].get("stamps")) for each in cpf.lines("documents", "--project", "P")
    )


@pytest.mark.parametrize("server", ["PostgreSQL"], indirect=True)
def test_a_job_outlasts_a_crash_of_postgresql(server, install):
    command = under_way(cpf := install())
    server.control("stop")
    time.sleep(1.5)
    server.control("start")
    assert command.wait(90) == 0, command.log.read_text()
    assert stamps(cpf) == {(2, 1): COUNT}


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit the files of a running process")
def test_a_job_waits_while_the_disk_is_full_and_then_finishes(server, install):
    def allow_files_of(size):
        for pid in server.processes() if server else [command.pid, *descendants(command.pid)]:
            with suppress(OSError):
                limit = ["prlimit", f"--pid={pid}", f"--fsize={size}:"]
                subprocess.run(limit, user=server and server.user, capture_output=True)

    command = under_way(cpf := install())
    allow_files_of(4096)
    eventually(lambda: "The database failed" in command.log.read_text())
    time.sleep(1)
    if server:
        # PostgreSQL shuts down when it cannot write its own log.
        with suppress(subprocess.CalledProcessError):
            server.control("stop")
        server.control("start")
    else:
        allow_files_of("unlimited")
    assert command.wait(90) == 0, command.log.read_text()
    assert stamps(cpf) == {(2, 1): COUNT}


def test_a_kill_while_the_schema_is_made_leaves_a_database_that_opens(install):
    started = time.monotonic()
    install("timed")("project", "P")
    whole, cpf, dice = time.monotonic() - started, install(), random.Random(3)
    for tenths in range(4, 10):
        command = cpf.start("project", "P")
        time.sleep(whole * (tenths + dice.random()) / 10)
        command.kill(), command.wait()
    racing = [cpf.start("project", "P") for _ in range(3)]
    assert [command.wait(60) for command in racing] == [0] * 3, [command.log.read_text() for command in racing]


def test_a_backup_made_during_a_job_restores_to_a_system_that_finishes_it(server, install):
    command = under_way(cpf := install())
    cpf("backup", "backup.file")
    command.terminate(), command.wait(30)
    restored = install("restored")
    if server:
        restore = [server.programs / "pg_restore", "-d", restored.environment["DATABASE_URL"], "backup.file"]
        subprocess.run(restore, cwd=cpf.folder, check=True)
    else:
        shutil.copy(cpf.folder / "backup.file", restored.folder / "cpf.sqlite3")
    assert set(stamps(restored)) == {(1, None), (2, 1)}
    restored("run", "Stamp", "--project", "P", "--resume")
    assert stamps(restored) == {(2, 1): COUNT}
