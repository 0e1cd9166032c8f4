"""The examples in the builder's documentation, as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
from io import StringIO

from django.core.management import call_command

from pipelines.catalogue import Catalogue, save_library
from tests.support import ROOT


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def test_the_task_reference_is_current():
    call_command("taskreference", stdout=(printed := StringIO()))
    assert (ROOT / "docs" / "tasks.md").read_text() == printed.getvalue(), "Run: cpf taskreference > docs/tasks.md"


def test_the_examples_of_tasks_pass_their_own_tests_with_no_database(tmp_path):
    (tmp_path / "test_tasks.py").write_text(source := "\n\n".join(examples("writing-tasks.md", "python")))
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    environment |= {"CPF_HOME": str(tmp_path / "home"), "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    ran = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert f"{source.count('def test_')} passed" in ran.stdout, ran.stdout
    assert not list(tmp_path.rglob("*.sqlite3"))


def test_the_examples_of_tasks_are_a_library(db):
    library = save_library("examples", "\n\n".join(examples("writing-tasks.md", "python")), "test")
    kinds = {Catalogue.current()[name].kind for name in library.tasks}
    assert kinds == {"selector", "object", "condition", "splitter", "project"}


def test_the_tutorials_pipeline_labels_the_demo_site(cpf):
    port = int(cpf.serve("--demo").origin.rpartition(":")[2])
    (cpf.folder / "Sections.xml").write_text(*examples("tutorial.md", "xml"))
    [commands] = examples("tutorial.md", "sh")
    run, documents = (shlex.split(line)[1:] for line in commands.replace(":8001", f":{port + 1}").splitlines())
    assert json.loads(cpf(*run, "--json", status=3).stdout)["counts"]["failed"] == 1
    sections = {("/news/" in each["uri"], each["metadata"]["section"]) for each in cpf.lines(*documents)}
    assert sections == {(True, "news"), (False, "general")}
