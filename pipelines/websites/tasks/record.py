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
from pipelines.websites.extraction.templates import shown_versions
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
    SELECT d.uri, v.source, v.source_type, v.metadata, d.origin
    FROM projects_document d JOIN projects_version v ON v.document_id = d.id AND v.number = d.version
    WHERE d.project_id = %s AND NOT d.hidden AND COALESCE(d.removing_job, 0) = 0 AND d.key IN ({})"""


class SourceChanged(Condition):
    """Does the item differ from the source of its stored document, or is it not done yet?

    An item is done once it has passed this stage's steps, as they now are, without an error.
    """

    name = "source-changed"

    def open(self) -> None:
        self.steps = self.job.digest_of_steps()
        self._ahead: dict[str, list[str] | None] = {}

    def holds(self, item: Item) -> bool:
        item.origin[COMPLETED_STEPS] = self.steps
        if item.uri not in self._ahead:
            coming = self.job.coming()
            kept = {uri: self._ahead[uri] for uri in coming if uri in self._ahead}
            self._ahead = kept | self._look_up([item.uri, *(uri for uri in coming if uri not in kept)])
        content, content_type = item.source or (item.raw, item.content_type)
        stored = self._ahead.pop(item.uri)
        if not stored or (done := self._done(stored, blobs.digest_of(content))) is None or stored[1] != content_type:
            return True
        return any(done.get(name) != item.metadata.get(name) for name in {*_CRAWL_FLAGS, *item.metadata})

    def _look_up(self, uris: list[str]) -> dict[str, list[str] | None]:
        """Return each document's source, that source's type, its metadata and its origin, or None if there is none."""
        rows = bulk.query_in(_STORED, [self.project.id], (uri_key(storable_uri(uri)) for uri in uris))
        found = {uri: columns for uri, *columns in rows}
        return {uri: found.get(storable_uri(uri)) for uri in uris}

    def _done(self, stored: list[str] | None, source: str) -> dict[str, Any] | None:
        """Return the metadata of a document that has this source and is done, as is all that was found inside it."""
        if not stored or stored[0] != source or (origin := orjson.loads(stored[3])).get(COMPLETED_STEPS) != self.steps:
            return None
        members = origin.get("members", {})
        for uri, member in self._look_up(list(members)).items():
            if (done := self._done(member, members[uri])) is None or done.get("gone"):
                return None
        return dict(orjson.loads(stored[2]))


class RecordCrawl(ProjectTask):
    """Save the site's inventory, which has every URL that the crawl met, so that it can be migrated offline."""

    name = "record-crawl"
    outside_effects = True

    def run(self, project: Project) -> None:
        if not (crawls := steps_of(self.job.id, WebSelector.name)):
            raise JobError("record-crawl must follow a web-selector.")
        options = clean_options(WebSelector, next(iter(crawls.values())), self.job)[0]
        shown = shown_versions(project.id).values_list("document__uri", bulk.as_text("metadata")).iterator(500)
        stored = {uri: bool(orjson.loads(metadata).get("gone")) for uri, metadata in shown if absolute(uri)}
        inventory = take_inventory((row for row in self.job.report() if row.step in crawls), stored)
        earlier = Site.crawled(project.id)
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
    """Return the job's steps that use one of these tasks, by id."""
    steps = Definition.from_json(Job.objects.get(pk=job_id).plan["definition"]).steps
    return {step.id: step for step in steps if step.task in tasks}
