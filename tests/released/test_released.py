"""What each released version stored opens whole in this one."""

import csv
import json
import lzma
import tarfile

import pytest
from django.core.management import call_command

from tests.released.make import HERE, KEY, READINGS, ask, town
from tests.support import Cpf

LOOK = """
import json
from django.apps import apps
from projects.models import Secret
from django.contrib.auth.models import User
counts = {model._meta.db_table: len(list(model._base_manager.all())) for model in apps.get_models()}
logs_in = User.objects.get(username="operator").check_password("released")
print(json.dumps([counts, Secret.objects.get().decrypt(), logs_in]))
"""


def holds(now, then):
    """Later versions may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def versions_with(ending):
    return sorted(path.name.removesuffix(ending) for path in HERE.glob(f"*{ending}"))


def unpack_database(version, home):
    (home / "cpf.sqlite3").write_bytes(lzma.decompress((HERE / f"{version}.sqlite3.xz").read_bytes()))


def manifest_in(folder):
    with (folder / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["source_url"].split("/", 3)[-1]: (row["status"], row["target_url"]) for row in rows}


@pytest.fixture
def cpf(tmp_path):
    """The command, on a database of its own."""
    command = Cpf(tmp_path, CPF_HOME=tmp_path, CPF_SECRET_KEY=KEY, DATABASE_URL="", CPF_RETENTION_DAYS=36500)
    yield command
    command.close()


@pytest.fixture(params=versions_with(".export.tar.xz"))
def exported(request, tmp_path):
    """A version, and the folder that it exported."""
    with tarfile.open(HERE / f"{request.param}.export.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    return request.param, tmp_path / "town"


@pytest.mark.parametrize("version", versions_with(".sqlite3.xz"))
def test_a_released_database_opens_whole_and_its_stopped_job_resumes(version, cpf):
    unpack_database(version, cpf.folder)
    expected = json.loads(lzma.decompress((HERE / f"{version}.json.xz").read_bytes()))
    # Version 0.1.0 named models, whose tables were named after them.
    counts = {name.lower().replace(".", "_"): count for name, count in expected["counts"].items()}
    assert holds(cpf.lines("shell", "-v", 0, "-c", LOOK)[0], [counts, "sealed value", True])
    for name, recorded in expected["contents"].items():
        assert holds(READINGS[name](cpf), recorded), name
    assert cpf.lines("run", "Counting", "--project", "Stopped", "--resume", "--json")[0]["counts"]["stored"] == 3
    server = cpf.serve("--workers", 0)
    for route, recorded in {"schedules/": [{"name": "Daily"}], **expected.get("routes", {})}.items():
        assert holds(ask(server, expected["token"], route)["results"], recorded), route


def test_a_released_project_exports_again_into_its_folder(exported, cpf):
    version, folder = exported
    unpack_database(version, cpf.folder)
    cpf("shell", "-c", "from pipelines.models import Webhook; Webhook.objects.all().delete()")  # Its port is not ours.
    before, film = manifest_in(folder), (folder / "site/film.mp4").read_bytes()
    (folder / "site/film.mp4").unlink()
    start_url = json.loads((folder / ".cpf/export.json").read_text())["start_url"]
    cpf("migratesite", start_url, "--to", "html", "--out", folder, "--offline")
    assert manifest_in(folder) == before
    assert (folder / "site/film.mp4").read_bytes() == film and not (folder / "set-aside").exists()


def test_an_empty_database_takes_the_decisions_and_urls_of_a_released_folder(exported, cpf):
    (_, folder), site = exported, town()
    before, record = manifest_in(folder), folder / ".cpf/export.json"
    assert (before["bins.html"], before["fair.html"][0]) == (("migrated", "/services/waste/"), "dropped")
    record.write_text(record.read_text().replace(json.loads(record.read_text())["start_url"], site.url))
    try:
        cpf("migratesite", site.url, "--to", "html", "--out", folder, status=3)
    finally:
        site.stop()
    assert manifest_in(folder) == before and not (folder / "set-aside").exists()
    assert {each["decision"] for each in cpf.lines("decide", "Town", "list")} == {"drop", "merge", "place"}


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
