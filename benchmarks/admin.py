"""The admin's lists of 1,000,000 documents, items and log lines each, and of 100,000 jobs.

It reports the processor time of the page, which other work on the machine hardly changes. That includes PostgreSQL's,
which must run on this machine.
"""

import time
from pathlib import Path

from benchmarks import bench

ROWS = 10_000 if bench.QUICK else 1_000_000
LIST, SEARCH = 300, 1000  # Targets, in milliseconds.
URI = "'https://www.example.org/section-' || (n % 97) || '/page-' || n || '.html'"


def multiply(row, count, **columns):
    """Insert copies of a row. `columns` are SQL for the values that differ, in which `n` is the copy's number."""
    from django.db import connection

    names = [field.column for field in row._meta.concrete_fields if not field.primary_key]
    table, quoted = row._meta.db_table, [connection.ops.quote_name(name) for name in names]
    values = ", ".join(columns.get(name, each) for name, each in zip(names, quoted, strict=True))
    connection.cursor().execute(
        f"""WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
            INSERT INTO {table} ({", ".join(quoted)}) SELECT {values} FROM numbers, {table} WHERE id = {row.pk}"""
    )


def fill():
    """Return a job that has all the items and lines, in a project that has all the documents."""
    from django.db import connection

    from pipelines.engine import jobs
    from pipelines.grants import COMMAND_LINE
    from pipelines.sdk.definition import Definition
    from projects import repository
    from projects.models import Project
    from tests.support import step, work

    project = Project.objects.create(name="Site")
    repository.commit(project.pk, [repository.Write("/", b"<p>A page.", "text/html")])
    job = jobs.start(project, Definition("Echo", [step("repository-selector"), step("echo")]), COMMAND_LINE)
    work()
    multiply(job, ROWS // 10)
    multiply(project.documents.get(), ROWS, uri=URI, key="'k' || n")
    status = "CASE WHEN n % 50 = 0 THEN 'failed' ELSE 'done' END"
    multiply(job.items.get(), ROWS, uri=URI, key="'k' || n", status=status)
    multiply(job.log.last(), ROWS, uri=URI, item_id="n", level="CASE WHEN n % 50 = 0 THEN 40 ELSE 20 END")
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As its autovacuum would, within a minute.
    return job


def pages(job):
    lists = {
        "Jobs": ("/jobs/", "project=site&status=finished"),
        "Documents": ("/admin/projects/document/", "project=site"),
        "Items": ("/admin/pipelines/workitem/", f"job={job.pk}&status=failed"),
        "Log entries": ("/admin/logs/logentry/", f"job={job.pk}&level=20"),
    }
    for name, (path, filters) in lists.items():
        yield f"{name}, first page", path, LIST
        yield f"{name}, middle page", f"{path}?page={ROWS // (1000 if name == 'Jobs' else 100)}", LIST
        yield f"{name}, last page", f"{path}?page=last", LIST
        yield f"{name}, filtered", f"{path}?{filters}&page=last", LIST
        yield f"{name}, search", f"{path}?q=page-1234", SEARCH


def clock():
    """Return the processor seconds of this process and of its PostgreSQL backend, if it has one."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time()
    backend = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat")
    return time.process_time() + int(backend.read_text().split()[0]) / 1e9


def main():
    bench.install()

    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client

    job, client = fill(), Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"), "django.contrib.auth.backends.ModelBackend")
    client.get("/jobs/")
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET max_parallel_workers_per_gather = 0")
    for what, path, target in pages(job):
        started = clock()
        assert client.get(path).status_code == 200, path
        bench.report(what, f"{(clock() - started) * 1000:,.0f} ms", f"target {target:,} ms")


if __name__ == "__main__":
    main()
