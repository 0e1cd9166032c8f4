"""The command, from an empty data folder."""

import json
import signal
import socket
import stat
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command

from tests.support import ROOT, SAMPLE_TASKS, Cpf, eventually, pipeline_xml, step


@pytest.fixture(scope="module")
def cpf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("with spaces")
    command = Cpf(folder, CPF_HOME=folder / "home", DATABASE_URL="")
    command("importtasks", SAMPLE_TASKS)
    yield command
    command.close()


def write(cpf, name, *steps):
    (cpf.folder / f"{name}.xml").write_text(pipeline_xml(name, *steps))
    return f"{name}.xml"


def test_the_data_folder_and_its_key_are_private(cpf):
    home = cpf.folder / "home"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home, home / "secret-key")] == [0o700, 0o600]


def test_a_stock_pipeline_is_run_by_its_name(cpf):
    assert cpf.lines("run", "Learn templates", "--project", "Stock", "--json")[0]["status"] == "finished"
    assert "Recrawl a site" in cpf("run", "Recrawl", "--project", "Stock", status=2).stderr


def test_run_exits_3_when_items_fail_and_the_report_lists_them(cpf):
    file = write(cpf, "Some", step("counting"), step("misbehave", uri="/2"), step("store"))
    said = cpf("run", file, "--project", "Some", "--set", "counting.to=4", status=3).stdout
    assert "3 done, 1 failed; 3 stored" in said
    assert "1 failed in misbehave: RuntimeError: cannot take this (such as /2)" in said
    assert [item["uri"] for item in cpf.lines("report", "--project", "Some", "--failed")] == ["/2"]
    assert sorted(each["content"] for each in cpf.lines("documents", "--project", "some", "--content")) == [
        "item 1",
        "item 3",
        "item 4",
    ]


def test_ctrl_c_stops_gracefully_the_project_is_locked_meanwhile_and_resume_finishes(cpf):
    file = write(cpf, "Slow", step("counting", to=150), step("stamp", pause=0.05), step("store"))
    cpf("project", "Slow")
    running = cpf.start("run", file, "--project", "Slow", "--workers", 1)
    eventually(lambda: cpf.lines("documents", "--project", "Slow"))
    assert "is locked by job" in cpf("run", file, "--project", "Slow", status=2).stderr
    running.send_signal(signal.SIGINT)
    assert running.wait(20) == 1
    assert "stopped" in running.log.read_text() and "press Ctrl-C again" in running.log.read_text()
    job = json.loads(cpf("run", file, "--project", "Slow", "--resume", "--json", "--workers", 4).stdout)
    assert (job["status"], job["counts"]["stored"]) == ("finished", 150)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "nothing", "--project", "X"], "neither a file nor a saved pipeline"),
        (["run", "Plain.xml", "--project", "X", "--set", "countng.to=1"], "Did you mean 'counting'?"),
        (["run", "Plain.xml", "--project", "X", "--set", "counting.to=many"], "Enter a whole number"),
        (["documents", "--project", "Nowhere"], "no project named 'Nowhere'"),
        (["importpipeline", "missing.xml"], "missing.xml cannot be read"),
        (["importtasks", "broken.py"], "broken.py: line 2: NameError"),
    ],
)
def test_a_wrong_call_exits_2_and_names_its_cause(cpf, args, cause):
    write(cpf, "Plain", step("counting"))
    (cpf.folder / "broken.py").write_text("import os\nnothing\n")
    said = cpf(*args, status=2).stderr
    assert cause in said
    assert "Traceback" not in said


def test_a_pipeline_is_exported_exactly_as_it_was_imported(cpf):
    source = '<!-- Mine -->\n<pipeline name="Kept é">\n\t<step task="counting"/></pipeline>'
    (cpf.folder / "kept.xml").write_text(source)
    assert cpf("importpipeline", "kept.xml", "kept.xml").stdout == "Saved Kept é revision 1.\n" * 2
    assert cpf("exportpipeline", "Kept é").stdout == source


def test_a_stock_pipeline_can_be_exported_to_make_a_copy(db):
    call_command("exportpipeline", "Migrate a site", stdout=(printed := StringIO()))
    assert printed.getvalue() == (ROOT / "pipelines/stock/migrate.xml").read_text()


def test_project_sets_properties_resources_and_a_secret_from_standard_input(cpf):
    args = "project", "Set up", "--property", "a", "b", "--resource", SAMPLE_TASKS, "--secret", "login", "example.org"
    out, _ = cpf.start(*args, stdin=subprocess.PIPE, stdout=subprocess.PIPE).communicate("value\n")
    assert json.loads(out) == {
        "name": "Set up", "slug": "set-up", "properties": {"a": "b"}, "resources": ["sample_tasks.py"],
        "secrets": {"login": "example.org"},
    }  # fmt: skip


def test_serve_prints_a_password_once_and_exits_2_on_a_taken_port(cpf):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "port is taken" in cpf("serve", "--bind", f"127.0.0.1:{taken.getsockname()[1]}", status=2).stderr
    for said in ("with the password", "cpf changepassword admin"):
        server = cpf.serve("--workers", 0)
        server.terminate()
        assert server.wait(20) == 0
        assert said in server.log.read_text()


def test_a_program_builds_and_runs_a_pipeline(cpf):
    script = """
from cpfsite.sdk import bin_values, pipeline, run, step
words = pipeline("Words", step("counting", to=2), step("split-tokens", on={"next": "bin:words"}))
print(bin_values(run(words, "Program", max_workers=1), "words"))
print(run("Contacts and terms", "Program").name)
"""
    done = subprocess.run([sys.executable, "-c", script], env=cpf.environment, capture_output=True, text=True)
    assert done.stdout == "{'item': 2, '1': 1, '2': 1}\nContacts and terms\n", done.stderr


def test_the_deployment_check_is_clean_behind_https(cpf):
    behind = Cpf(cpf.folder, **cpf.environment | {"CPF_HTTPS": "on", "CPF_ALLOWED_HOSTS": "cpf.example.org"})
    assert "no issues" in behind("check", "--deploy", "--fail-level", "WARNING").stdout


@pytest.mark.parametrize("name", ["CPF_MAX_DOCUMENT_MB", "CPF_TIME_ZONE", "CPF_ALLOWED_NETWORKS", "DATABASE_URL"])
def test_a_setting_that_cannot_be_read_is_named(cpf, name):
    said = Cpf(cpf.folder, **cpf.environment | {name: "nonsense"})("project", "X", status=1).stderr
    assert said.startswith(f"The setting {name} cannot be read.")


def test_the_demo_site_is_in_reach_of_any_worker_while_it_is_served_and_a_second_start_adds_nothing(cpf):
    for _ in range(2):
        server = cpf.serve("--demo", "--workers", 0)
        job = cpf.lines("run", "Crawl a site", "--project", "Demo", "--limit", 1, "--json")[0]
        server.terminate(), server.wait()
    assert (job["revision"], job["counts"]["done"]) == (1, 1)
    assert "private address" in cpf("run", "Crawl a site", "--project", "Demo", status=1).stderr


def test_a_backup_in_the_wrong_environment_is_refused(cpf):
    elsewhere = Cpf(cpf.folder, **cpf.environment | {"CPF_HOME": cpf.folder / "elsewhere"})
    assert "Check CPF_HOME" in elsewhere("backup", "copy.db", status=2).stderr
