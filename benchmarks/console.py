"""The console's pages on a job of 200,000 items and 1,000,000 log lines, in a project of as many documents."""

import random
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from benchmarks import bench

ITEMS = 2_000 if bench.QUICK else 200_000
STEPS = ["web-selector", "tidy", "extract-metadata", "matches", "store"]  # Each logs a line for each item.
ORDINARY, LARGE, SEARCH = 100, 300, 2000  # Targets, in milliseconds.


def uri(number):
    return f"https://www.example.org/section-{number % 97}/articles/{number // 1000}/page-{number}.html"


def add_job(project, pipeline, numbers, seed):
    """One item in fifty fails, one in ten is trashed, and one in twenty has changed."""
    import orjson

    from pipelines.engine import jobs, rows
    from pipelines.grants import COMMAND_LINE
    from pipelines.models import Omission, WorkItem
    from projects.db import bulk

    job = jobs.start(project, pipeline, COMMAND_LINE)
    job.items.all().delete()
    luck = random.Random(seed)

    def row(number):
        draw, trail = luck.random(), [[step, "yes" if step == "matches" else "next", 1.25, 1] for step in STEPS]
        ending = "done", "output", "updated" if draw > 0.95 else "unchanged", "", ""
        if draw < 0.02:
            error = f"HTTP {luck.choice([403, 404, 410, 500, 503])}"
            ending, trail = ("failed", "", "", error, f"{STEPS[0]}: {error}"), [[STEPS[0], "failed", 9.5, 1]]
        elif draw < 0.12:
            ending, trail = ("done", "trash", "", "", ""), [*trail[:3], ["matches", "no", 0.01, 1]]
        origin = {"referrer": uri(number // 10), "depth": 3, "status": 200, "checksum": luck.getrandbits(32)}
        texts = orjson.dumps(origin).decode(), orjson.dumps(trail).decode()
        return job.pk, rows.key_of(0, uri(number)), uri(number), *texts, *ending

    bulk.insert(WorkItem, "job_id key uri origin trail status bin effect error cause", map(row, numbers))
    others = (f"https://other.example/{number}" for number in range(ITEMS // 10))
    omissions = ((job.pk, 0, rows.key_of(0, other), other, "another site", uri(0)) for other in others)
    bulk.insert(Omission, "job_id stage key uri reason referrer", omissions)
    job.status, job.finished_at = "finished", datetime.now(UTC)
    job.started_at = job.finished_at - timedelta(seconds=200)
    job.total, job.failed = len(numbers), job.items.filter(status="failed").count()
    job.done = job.total - job.failed
    job.tallies = {
        "steps": {step: {"next": [job.done, job.done * 1.25]} for step in STEPS},
        "progress": [[time.time() - 200 + second, job.total * second // 200] for second in range(200)],
    }
    job.save()
    return job


def add_log(job):
    from logs.models import LogEntry
    from projects.db import bulk

    def lines():
        for count, (pk, address, error) in enumerate(list(job.items.values_list("pk", "uri", "error").order_by("pk"))):
            for place, step in enumerate(STEPS):
                moment = bulk.timestamp(job.started_at + timedelta(microseconds=(count * 5 + place) * 200))
                level, message = (20 if place == 4 else 10), f"Left by next after {count % 50}.{place} ms, as usual."
                if error and not place:
                    level, message = 40, error
                yield job.pk, moment, level, message, step, pk, address, ""

    bulk.insert(LogEntry, "job_id timestamp level message step item_id uri traceback", lines())


def fill():
    from django.db import connection, transaction

    from pipelines.grants import COMMAND_LINE
    from pipelines.revisions import attach, save_pipeline
    from pipelines.stock import stock_pipelines
    from projects import repository
    from projects.models import Project

    pipeline = save_pipeline(stock_pipelines()["recrawl"], COMMAND_LINE).pipeline
    for number in range(10):
        project = Project.objects.create(name=f"Site {number}", properties={"start_url": uri(0)})
        attach(project, pipeline, COMMAND_LINE)
    with transaction.atomic():
        add_job(project, pipeline, range(ITEMS), 1)
        job = add_job(project, pipeline, range(ITEMS // 100, ITEMS + ITEMS // 100), 2)
        add_log(job)
        writes = (
            repository.Write(uri(number), b"<p>A page.", "text/html", metadata={"title": f"Article {number}"})
            for number in range(ITEMS)
        )
        repository.commit(project.pk, writes, job.pk)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As its autovacuum would, within a minute.
    return job


def pages(job):
    project, log, report = f"/projects/{job.project.slug}", f"/jobs/{job.pk}/log/", f"/jobs/{job.pk}/report/"
    compare, item = f"/jobs/{job.pk}/compare/?change=", job.items.order_by("pk")[ITEMS // 2].pk
    return [
        ("Home", "/", ORDINARY),
        ("Projects", "/projects/", ORDINARY),
        ("A project", f"{project}/", ORDINARY),
        ("Play dialog", f"{project}/pipelines/{job.pipeline_id}/play/", ORDINARY),
        ("Jobs", "/jobs/", ORDINARY),
        ("A document", f"{project}/document/?view=versions&uri={quote(uri(7))}", ORDINARY),
        ("Documents, first page", f"{project}/documents/", LARGE),
        ("Documents, last page", f"{project}/documents/?page=last", LARGE),
        ("Documents of a media type", f"{project}/documents/?media_type=text/&page=last", LARGE),
        ("Documents in a collection", f"{project}/documents/?collection=news", LARGE),
        ("Documents, search", f"{project}/documents/?q=article+1234", SEARCH),
        ("Documents, pattern", rf"{project}/documents/?regex=1&q=page-\d*7\.html", SEARCH),
        ("Log, first page", log, LARGE),
        ("Log, last page", f"{log}?page=last", LARGE),
        ("Log, newest first, middle page", f"{log}?ordering=-timestamp&page={ITEMS // 40}", LARGE),
        ("Log, following", f"{log}?follow=1", LARGE),
        ("Log, info and above, last page", f"{log}?level=info&page=last", LARGE),
        ("Log, errors, last page", f"{log}?level=error&page=last", LARGE),
        ("Log of one item", f"{log}?item={item}", LARGE),
        ("Log, search with few hits", f"{log}?q=http+503", SEARCH),
        ("Log, search that nearly all match", f"{log}?q=usual&page=last", SEARCH),
        ("Log, search beyond ASCII", f"{log}?q=Übersicht", SEARCH),
        ("Report, first page", report, LARGE),
        ("Report, last page", f"{report}?page=last", LARGE),
        ("Report, failed", f"{report}?status=failed&page=last", LARGE),
        ("Report, done", f"{report}?status=done&page=last", LARGE),
        ("Report, one cause", f"{report}?status=failed&cause=web-selector:+HTTP+404", LARGE),
        ("Report, one bin", f"{report}?bin=output&page=last", LARGE),
        ("Report, one outcome of a step", f"{report}?step=matches&outcome=yes&page=last", LARGE),
        ("Report, search", f"{report}?q=section-42/", SEARCH),
        ("Report, pattern", rf"{report}?regex=1&q=(\w%2B/?)%2B7\.html", SEARCH),
        ("Report, pattern that all match", f"{report}?regex=1&q=example&page=last", SEARCH),
        ("Left out", f"/jobs/{job.pk}/left-out/?page=last", LARGE),
        *((f"Compare: {change}", compare + change, LARGE) for change in ("added", "changed", "gone", "newly-failing")),
    ]


def main():
    bench.install()

    from django.contrib.auth.models import User
    from django.test import Client

    job, client = fill(), Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("admin"), "django.contrib.auth.backends.ModelBackend")

    for what, path, target in pages(job):

        def get(path=path):
            response = client.get(path)
            assert response.status_code == 200 and b'role="alert"' not in response.content, path

        bench.report(what, f"{bench.seconds(get, 3) * 1000:,.0f} ms", f"target {target:,} ms")


if __name__ == "__main__":
    main()
