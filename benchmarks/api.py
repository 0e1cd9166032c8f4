"""The REST API over HTTP: lists of a large job, small writes and reads, and what schedules cost."""

import time
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import orjson

from benchmarks import bench

LINES, ITEMS, WRITES = (20_000, 4000, 50) if bench.QUICK else (1_000_000, 200_000, 1000)


class Session:
    """One kept-alive connection."""

    def __init__(self, origin, token):
        self.connection, self.headers = HTTPConnection(urlsplit(origin).netloc), {"Authorization": f"Bearer {token}"}

    def call(self, method, route, body=None, media_type="text/html"):
        path = route if route.startswith("/") else f"/api/v1/{route}"
        self.connection.request(method, path, body, self.headers | {"Content-Type": media_type})
        reply = self.connection.getresponse()
        content = reply.read()
        assert reply.status < 300, content
        return content


def large_job(project):
    """One item in a hundred failed, and one line in a thousand is an error."""
    from django.db import connection, transaction

    from logs.models import LogEntry
    from pipelines.models import Job, WorkItem
    from projects.db import bulk

    job = Job.objects.create(project=project, name="Large", plan={}, status="finished", total=ITEMS)
    start, trail = datetime.now(UTC), '[["web-selector","next",4.2,1],["tidy","next",0.9,1],["store","next",0.1,1]]'
    items = (
        (job.pk, f"https://example.org/section-{n % 50}/page-{n}.html", "{}", "done" if n % 100 else "failed", trail)
        for n in range(ITEMS)
    )
    lines = (
        (job.pk, bulk.timestamp(start + timedelta(milliseconds=n)), 20 if n % 1000 else 40, f"Line {n}.", "", "", "")
        for n in range(LINES)
    )
    with transaction.atomic():
        bulk.insert(WorkItem, "job_id uri origin status trail", items)
        bulk.insert(LogEntry, "job_id timestamp level message step uri traceback", lines)
    if connection.vendor == "postgresql":
        bulk.query("VACUUM ANALYZE")  # As autovacuum soon would.
    return job


def lists(session, job):
    def timed(what, route, target):
        milliseconds = 1000 * bench.seconds(lambda: session.call("GET", route), 5)
        bench.report(f"API: {what}", f"{milliseconds:.0f} ms", f"target {target} ms")

    log, report = f"jobs/{job.pk}/log/?", f"jobs/{job.pk}/report/?"
    timed(f"first page of {LINES:,} log lines", log, 300)
    timed("errors, newest first", log + "level=error&ordering=-timestamp", 300)
    timed("a level that no line has", log + "level=fatal", 300)
    timed("log search for the last line", log + urlencode({"search": f"line {LINES - 1}."}), 2000)
    timed(f"first page of {ITEMS:,} items", report, 300)
    timed("failed items", report + "status=failed", 300)
    timed("items by pattern", report + urlencode({"uri": r"section-4\d/.*99\.html$"}), 2000)
    timed("/metrics", "/metrics", 300)

    def read_all():
        route, count = f"{report}page_size=1000", 0
        while route:
            page = orjson.loads(session.call("GET", route))
            route, count = page["next"] and report + urlsplit(page["next"]).query, count + len(page["results"])
        assert count == ITEMS

    bench.report("API: reading the whole report", f"{ITEMS / bench.seconds(read_all):,.0f} items/s")


def documents(session, project):
    routes = [f"projects/{project.slug}/content/?uri=/{number}" for number in range(WRITES)]
    writing = bench.seconds(lambda: [session.call("PUT", route, f"<p>{route}</p>" * 200) for route in routes])
    reading = bench.seconds(lambda: [session.call("GET", route) for route in routes])
    bench.report("API: storing documents, one client", f"{WRITES / writing:,.0f}/s")
    bench.report("API: reading documents, one client", f"{WRITES / reading:,.0f}/s")


def idle_tick(project):
    from pipelines.models import Pipeline
    from schedules.models import Schedule
    from schedules.tick import tick

    pipeline, later = Pipeline.objects.create(name="Idle"), datetime.now(UTC) + timedelta(days=1)
    Schedule.objects.bulk_create(
        Schedule(name=str(number), project=project, pipeline=pipeline, starts_at=later, due_at=later)
        for number in range(1000)
    )
    started = time.process_time()
    for _ in range(1000):
        tick()
    bench.report("A tick among 1,000 schedules, none due", f"{(time.process_time() - started) * 1000:.0f} µs of CPU")


def main():
    cpf = bench.install()

    from projects.models import Project

    project = Project.objects.create(name="Benchmark")
    job = large_job(project)
    session = Session(cpf.serve("--workers", 0).origin, cpf("token", "admin").stdout.strip())
    lists(session, job)
    documents(session, project)
    idle_tick(project)


if __name__ == "__main__":
    main()
