"""Migrating a site in the test's own process, and reading the result."""

import csv

from pipelines.grants import COMMAND_LINE
from pipelines.websites import migrating
from pipelines.websites.models import Entry, SiteMigration
from pipelines.websites.readers.reconciliation import lines_of
from tests.support.jobs import documents, work


class Migrated:
    """What a migration left. Old URLs are given as paths."""

    def __init__(self, project, url, out, *, crawling=(), offline=False, actor=COMMAND_LINE, **planning):
        pipeline = migrating.stock_migration()
        given = {"start_url": url, "retries": 0, **dict(crawling)}
        options = migrating.options_for(
            pipeline, {"web-selector": given, "plan-addresses": {"folder": out, **planning}}
        )
        self.job = migrating.start_migration(project, pipeline, actor, url, options, offline=offline)
        work()
        self.job.refresh_from_db()
        assert self.job.status == "finished", self.job.error
        self.out, self.origin = out, "/".join(url.split("/")[:3])
        self.documents = {uri.removeprefix(self.origin): item for uri, item in documents(project).items()}
        self.plan = SiteMigration.objects.get(job_id=self.job.pk)
        self.summary = "\n".join(line.text for line in lines_of(self.plan))

    @property
    def rows(self):
        with (self.out / "manifest.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["source_url"].removeprefix(self.origin): row for row in csv.DictReader(file)}

    def entry(self, path):
        return Entry.from_metadata(self.documents[path].metadata)

    def text(self, path):
        return " ".join(self.documents[path].html.select_one("body").text.split())
