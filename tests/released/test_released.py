"""What each released version stored opens whole in this one."""

import json
import lzma
import urllib.request

import pytest
from django.core.management import call_command

from tests.released.make import HERE, KEY, contents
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


@pytest.mark.parametrize("version", ["0.1.0"])
@pytest.mark.slow
def test_a_released_database_opens_whole_and_its_stopped_job_resumes(version, tmp_path):
    (tmp_path / "cpf.sqlite3").write_bytes(lzma.decompress((HERE / f"{version}.sqlite3.xz").read_bytes()))
    expected = json.loads(lzma.decompress((HERE / f"{version}.json.xz").read_bytes()))
    cpf = Cpf(tmp_path, CPF_HOME=tmp_path, CPF_SECRET_KEY=KEY, DATABASE_URL="", CPF_RETENTION_DAYS=36500)
    try:
        counts = {label.lower().replace(".", "_"): count for label, count in expected["counts"].items()}
        assert holds(cpf.lines("shell", "-v", 0, "-c", LOOK)[0], [counts, "sealed value", True])
        assert holds(contents(cpf), expected["contents"])
        assert cpf.lines("run", "Counting", "--project", "Stopped", "--resume", "--json")[0]["counts"]["stored"] == 3
        url, headers = (
            f"{cpf.serve('--workers', 0).origin}/api/v1/schedules/",
            {"Authorization": f"Bearer {expected['token']}"},
        )
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(url, headers=headers)
        )
        assert [schedule["name"] for schedule in json.load(reply)["results"]] == ["Daily"]
    finally:
        cpf.close()


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)
