"""What a job exported, and the downloads that take a token."""

from io import BytesIO
from zipfile import ZipFile

import pytest
from django.test import Client

from pipelines.grants import Actor
from projects.models import Project
from tests.support import step
from tests.support.console import Console

pytestmark = pytest.mark.databases


@pytest.fixture
def exports(settings, tmp_path):
    settings.CPF_HOME = tmp_path
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


@pytest.fixture
def export(run, exports):
    return lambda task, into=None, **options: run(step(task, **options), actor=Actor("designer"), into=into)


def fetched(api, job):
    return {file["name"]: api.call("get", file["url"]).getvalue() for file in api.every(f"jobs/{job.pk}/files/")}


def test_two_projects_export_to_one_path_and_each_gets_its_own(api, project, put, export, exports):
    other = Project.objects.create(name="Other")
    put("/mine", "a")
    put("/theirs", "b", into=other)
    first, second = (export("export-file", into=each, path="list.csv") for each in (project, other))
    assert b"/mine" in fetched(api, first)["list.csv"] and b"/theirs" in fetched(api, second)["list.csv"]
    assert sorted(path.parent.name for path in exports.glob("**/list.csv")) == ["other", "test-project"]
    assert api.every(f"jobs/{first.pk}/files/")[0]["size"] == len(fetched(api, first)["list.csv"])


def test_an_export_from_before_stays_where_it_is(put, export, exports, run):
    put("/a", "a")
    run(step("export-file", path=str(exports / "list.csv")))
    put("/b", "b")
    export("export-file", path="list.csv")
    assert "/b" in (exports / "list.csv").read_text() and not (exports / "test-project").exists()


def test_a_folder_comes_as_one_zip_until_a_later_job_replaces_it(api, user_in, put, export):
    console = Console(user_in("Viewer"))
    put("/a.html", "<p>a")
    job = export("export-folder")
    [(name, content)] = fetched(api, job).items()
    assert name == "test-project-documents.zip" and "a.html" in ZipFile(BytesIO(content)).namelist()
    link = console.get(f"/jobs/{job.pk}/files/").link("Download")
    assert console.client.get(link).getvalue()[:2] == b"PK"
    later = export("export-folder")
    assert not fetched(api, job) and fetched(api, later)
    api.get(link, 404)


@pytest.mark.parametrize("tab", ["report", "log", "left-out"])
def test_a_download_takes_a_token_and_its_page_does_not(tab, api, run, sample_tasks):
    url = f"/jobs/{run(step('counting')).pk}/{tab}/"
    assert api.call("get", f"{url}?download=1")["Content-Disposition"].startswith("attachment")
    api.call("get", url, 302)
    assert Client(headers={"Authorization": "Bearer wrong"}).get(f"{url}?download=1").status_code == 401
