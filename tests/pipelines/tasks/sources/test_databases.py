import os
import socket
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from pipelines.sdk import Item, Secret
from projects.errors import CpfError
from tests.support.tasks import attempt


@pytest.fixture
def cms(tmp_path):
    (path := tmp_path / "imports" / "old cms?.db").parent.mkdir()
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""CREATE TABLE article (ID, title, body, scan);
            INSERT INTO article VALUES (1, '100% :new', '<p>One', x'00ff'), (2, 'Old', NULL, NULL)""")
    return {"home": tmp_path, "file": path.name}


@pytest.fixture
def server(transactional_db):
    """Options for the PostgreSQL server that the tests run on."""
    if connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL")
    with connection.cursor():
        info = connection.connection.info
    host = f"localhost:{info.port}"
    secret = Secret("db", host, info.password or os.environ["PGPASSWORD"])
    address = f"postgresql://{info.user}@{host}/{info.dbname}"
    return {"database": address, "hosts": [host], "secrets": [secret], "password": "${secret.db}"}


def test_rows_become_items(cms):
    query = "SELECT * FROM article WHERE title LIKE '%:new';"
    [item] = attempt("sql-selector", query=query, uri="/a/{{id}}", content="body", **cms).items
    assert (item.uri, item.text, item.metadata) == ("/a/1", "<p>One", {"ID": 1, "title": "100% :new"})


def test_a_binary_column_can_be_the_content(cms):
    items = attempt(
        "sql-selector", query="SELECT scan FROM article", content="scan", media_type="image/png", **cms
    ).items
    assert [item.content for item in items] == [b"\0\xff", b""]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DROP TABLE article", "starts with SELECT"),
        ("-- Note\nWITH a AS (SELECT 1) DELETE FROM article", "readonly"),
        ("/* */ ATTACH '{}/other.db' AS other -- */ SELECT", "attached"),
        ("/* */ VACUUM INTO '{}/other.db' -- */ SELECT", "VACUUM"),
        ("SELECT * FROM absent", "no such table: absent"),
        ("SELECT title, title FROM article", "two columns named title"),
    ],
)
def test_a_query_only_reads_and_only_its_own_file(cms, tmp_path, query, cause):
    with pytest.raises(CpfError, match=cause):
        attempt("sql-selector", query=query.format(tmp_path), **cms)
    assert not (tmp_path / "other.db").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"file": "../cpf.sqlite3"}, "outside the imports folder"),
        ({"database": "sqlite:///cms.db"}, "whole address"),
        ({"database": "postgresql:///cms"}, "whole address"),
        ({"database": "postgresql://db.invalid/cms?host=other.invalid"}, "but not host"),
        ({"database": "postgresql://me:secret@db.invalid/cms"}, "Keep the password out"),
        ({"database": "postgresql://db.invalid/cms", "password": "secret"}, "as a secret"),
        ({}, "either a database"),
    ],
)
def test_options_cannot_go_round_the_rules(tmp_path, options, cause):
    with pytest.raises(CpfError, match=cause):
        attempt("sql-selector", query="SELECT 1", home=tmp_path, **options)


@pytest.mark.parametrize(("task", "options"), [("sql-selector", {"query": "SELECT 1"}), ("export-database", {})])
def test_a_private_host_or_another_hosts_secret_is_refused_before_connecting(task, options):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        options = options | {"database": f"postgresql://me@{host}/cms"}
        with pytest.raises(CpfError, match="out of reach"):
            attempt(task, **options)
        with pytest.raises(CpfError, match="may not be sent"):
            attempt(task, hosts=[host], secrets=[Secret("s", "db.invalid", "x")], password="${secret.s}", **options)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.databases
def test_documents_go_to_postgresql_and_come_back(server):
    documents = [Item("/a", "<p>É", "text/html", {"Title": "100%"}), Item("/b", b"\0", "image/png")]
    query = "SELECT uri, title, content, 1.50 AS price, DATE '2026-03-01' AS day FROM sent WHERE title LIKE '%0%'"
    try:
        for _ in range(2):
            attempt("export-database", documents=documents, table="sent", field="Title", **server)
        [item] = attempt("sql-selector", query=query, uri="{{uri}}", content="content", **server).items
        assert (item.text, item.metadata) == (
            "<p>É",
            {"uri": "/a", "title": "100%", "price": "1.50", "day": "2026-03-01"},
        )
        for change in (
            "WITH d AS (DELETE FROM sent RETURNING uri) SELECT * FROM d",
            "SELECT 1; COMMIT; DELETE FROM sent",
        ):
            with pytest.raises(CpfError, match="The database says"):
                attempt("sql-selector", query=change, **server)
        assert len(attempt("sql-selector", query="SELECT uri FROM sent", **server).items) == 2
    finally:
        connection.cursor().execute("DROP TABLE IF EXISTS sent")


@pytest.mark.databases
def test_the_workers_own_password_is_never_offered(server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", server["secrets"][0].value)
    with pytest.raises(CpfError, match="no password supplied"):
        attempt("sql-selector", query="SELECT 1", database=server["database"], hosts=server["hosts"])
