"""export-database and sql-selector in real jobs, on real servers that ask for a password."""

from urllib.parse import urlsplit

import pytest

from pipelines.engine.project import StoredProject
from projects.models import Project
from projects.resources import save_secret
from tests.support import database_servers, documents, step

pytestmark = pytest.mark.slow
TEXT, BYTES = "<p>Schleuse ü 水 🚣 100% :name</p>" * 5000, bytes(range(256))


@pytest.fixture(scope="module", params=["postgresql", "mariadb"])
def address(request, program, tmp_path_factory):
    with getattr(database_servers, request.param)(program, tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def login(address, project):
    """The options that log in. The project Copy has the secret too."""
    for each in (project, Project.objects.create(name="Copy")):
        save_secret(each, "db", urlsplit(address).netloc.rpartition("@")[2], database_servers.PASSWORD)
    return {"database": address, "password": "${secret.db}"}


def read(run, login, query, **options):
    """Store the query's rows in the project Copy, and return the job and its documents."""
    job = run(step("sql-selector", **login, query=query, **options), step("store"), into=Project.named("Copy"))
    return job, documents(job.project)


def test_documents_go_to_a_table_and_come_back_whole(run, login, put):
    put("/page", TEXT, metadata={"title": "Ü 🚣"}), put("/file", BYTES, "application/octet-stream")
    assert run(step("export-database", **login, table="whole", field="title")).error == ""
    job, pages = read(
        run,
        login,
        "SELECT uri, title, content FROM whole WHERE content LIKE '%:name%'",
        uri="{{uri}}",
        content="content",
    )
    assert (job.error, pages["/page"].text, pages["/page"].metadata["title"]) == ("", TEXT, "Ü 🚣")
    _, files = read(
        run, login, "SELECT uri, content_bytes FROM whole WHERE content IS NULL", uri="{{uri}}", content="content_bytes"
    )
    assert files["/file"].content == BYTES


def test_a_second_export_replaces_the_projects_rows(run, login, put, project):
    for number in range(5):
        put(f"/{number}", "first")
    run(step("export-database", **login, table="again"))
    put("/0", "second"), StoredProject(project).delete(["/4"])
    assert run(step("export-database", **login, table="again")).error == ""
    _, found = read(run, login, "SELECT uri, content FROM again", uri="{{uri}}", content="content")
    assert {uri: item.text for uri, item in found.items()} == {"/0": "second"} | dict.fromkeys(
        ("/1", "/2", "/3"), "first"
    )


def test_numbers_dates_and_nulls_become_metadata(run, login):
    query = "SELECT 7 AS id, CAST('12.50' AS DECIMAL(5, 2)) AS price, DATE '2026-03-31' AS day, NULL AS note"
    job, found = read(run, login, query, uri="/{{id}}")
    facts = found["/7"].metadata
    assert (job.failed, float(facts["price"]), facts["day"], facts.get("note")) == (0, 12.5, "2026-03-31", None)


def test_a_query_runs_in_a_transaction_that_only_reads(run, login, put):
    put("/a", "a")
    run(step("export-database", **login, table="kept"))
    assert "read only" in read(run, login, "SELECT uri FROM kept FOR UPDATE")[0].error.lower().replace("-", " ")


def test_a_wrong_password_is_named_and_not_shown(run, login, project):
    save_secret(project, "db", project.secrets.get().host, "not-this-one")
    error = run(step("sql-selector", **login, query="SELECT 1")).error
    assert ("Access denied" in error or "password authentication failed" in error) and "not-this-one" not in error
