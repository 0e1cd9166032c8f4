"""The steps that a migration adds to a crawl."""

from typing import Any

import orjson
from django.db import transaction
from django.utils import timezone

from pipelines.exports.ownership import spare
from pipelines.http.urls import absolute
from pipelines.models import Job, Omission
from pipelines.sdk import Condition, Item, JobError, Project, ProjectTask
from pipelines.sdk.definition import Definition, Step
from pipelines.sdk.options import clean_options
from pipelines.websites.crawler.inventory import NOT_FETCHED, save_inventory, take_inventory
from pipelines.websites.models import Site
from pipelines.websites.planning.removals import crawl_removal
from pipelines.websites.tasks.crawl import WebSelector
from projects import blobs
from projects.db import bulk
from projects.db.storable import storable_uri, uri_key
from projects.repository import COMPLETED_STEPS

SITE_EXPORT = "the site's export"  # What a trial spares.
_CRAWL_FLAGS = ("gone", "javascript_shell", "private")
_SPELLING_OPTIONS = ("aliases", "asset_hosts", "ignore_parameters", "keep_parameters")
_STORED = """
    SELECT v.source, v.source_type, v.metadata, d.origin, d.removing_job
    FROM projects_document d JOIN projects_version v ON v.document_id = d.id AND v.number = d.version
    WHERE d.project_id = %s AND d.key = %s AND NOT d.hidden"""


class SourceChanged(Condition):
    """Ask whether an item needs doing: it was fetched otherwise than its stored document, or is not done yet.

    An item is done once it has passed this stage's steps, as they now are, without an error.
    """

    name = "source-changed"

    def open(self) -> None:
        self.steps = self.job.digest_of_steps()

    def holds(self, item: Item) -> bool:
        item.origin[COMPLETED_STEPS] = self.steps
        content, content_type = item.source or (item.raw, item.content_type)
        done = self._done(item.uri, blobs.digest_of(content))
        if done is None or done[0] != content_type:
            return True
        return any(done[1].get(name) != item.metadata.get(name) for name in {*_CRAWL_FLAGS, *item.metadata})

    def _done(self, uri: str, source: str) -> tuple[str, dict[str, Any]] | None:
        """Return the source's type and the metadata of a document that is done, as is all that was found inside it."""
        for digest, source_type, metadata, origin, removing_job in bulk.query(
            _STORED, [self.project.id, uri_key(storable_uri(uri))]
        ):
            origin = orjson.loads(origin)
            if digest == source and not removing_job and origin.get(COMPLETED_STEPS) == self.steps:
                members = (self._done(*member) for member in origin.get("members", {}).items())
                return (
                    (source_type, orjson.loads(metadata))
                    if all(each and not each[1].get("gone") for each in members)
                    else None
                )
        return None


class RecordCrawl(ProjectTask):
    """Save the site's inventory, which has every URL that the crawl met, so that it can be migrated offline."""

    name = "record-crawl"
    outside_effects = True

    def run(self, project: Project) -> None:
        if not (crawls := steps_of(self.job.id, WebSelector.name)):
            raise JobError("record-crawl must follow a web-selector.")
        options = clean_options(WebSelector, next(iter(crawls.values())), self.job)[0]
        stored = {each.uri: bool(each.metadata.get("gone")) for each in project.documents() if absolute(each.uri)}
        inventory = take_inventory((row for row in self.job.report() if row.step in crawls), stored)
        earlier = Site.objects.filter(project=project.id, crawled_at__isnull=False).first()
        if earlier and not _is_from_a_trial(earlier):
            if self.job.trial:
                spare(self, SITE_EXPORT)
                return
            self.job.guard(crawl_removal(earlier, inventory))
        crawl = {
            "start_url": absolute(options["start_url"]),
            "spelling": {name: options[name] for name in _SPELLING_OPTIONS},
            "job_id": self.job.id,
            "partial": Omission.objects.filter(job=self.job.id, reason=NOT_FETCHED).exists(),
            "crawled_at": timezone.now(),
        }
        with transaction.atomic():
            site = Site.objects.update_or_create(project_id=project.id, defaults=crawl)[0]
            save_inventory(site, self.job.id, inventory)


def _is_from_a_trial(site: Site) -> bool:
    crawl = Job.objects.filter(pk__in=site.urls.values("job_id")[:1]).first()
    return bool(crawl and crawl.plan["limit"])


def steps_of(job_id: int, *tasks: str) -> dict[str, Step]:
    """The job's steps that use one of these tasks, by id."""
    steps = Definition.from_json(Job.objects.get(pk=job_id).plan["definition"]).steps
    return {step.id: step for step in steps if step.task in tasks}
