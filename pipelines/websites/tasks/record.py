"""The steps that a migration adds to a crawl."""

from collections.abc import Iterable
from typing import Any

import orjson

from pipelines.http.urls import absolute
from pipelines.models import Job
from pipelines.sdk import Condition, Item, JobError, Project, ProjectTask, ReportRow
from pipelines.sdk.definition import Definition, Step
from pipelines.sdk.options import clean_options
from pipelines.websites.crawler.scope import OTHER_HOST
from pipelines.websites.models.migration import Address, Crawl
from pipelines.websites.planning.decisions import Reason
from pipelines.websites.tasks.crawl import WebSelector
from projects import blobs
from projects.db import bulk
from projects.db.storable import storable_uri, uri_key

Status = Address.Status
_CRAWL_FLAGS = ("gone", "javascript_shell", "private")
_SPELLING_OPTIONS = ("start_url", "aliases", "asset_hosts", "ignore_parameters", "keep_parameters")
_STORED = """
    SELECT v.source, v.source_type, v.metadata
    FROM projects_document d JOIN projects_version v ON v.document_id = d.id AND v.number = d.version
    WHERE d.project_id = %s AND d.key = %s AND NOT d.hidden"""


class SourceChanged(Condition):
    """Ask whether an item was fetched otherwise than its stored document was, whatever later steps made of that."""

    name = "source-changed"

    def holds(self, item: Item) -> bool:
        found = bulk.query(_STORED, [self.project.id, uri_key(storable_uri(item.uri))])
        content, content_type = item.source or (item.content, item.content_type)
        if not found or tuple(found[0][:2]) != (blobs.digest_of(content), content_type):
            return True
        stored = orjson.loads(found[0][2])
        return any(stored.get(name) != item.metadata.get(name) for name in {*_CRAWL_FLAGS, *item.metadata})


class RecordCrawl(ProjectTask):
    """Keep the crawl's redirects, failures and omissions with the project, so that it can be migrated offline."""

    name = "record-crawl"
    outside_effects = True

    def run(self, project: Project) -> None:
        if not (crawls := steps_of(self.job.id, WebSelector.name)):
            raise JobError("record-crawl must follow a web-selector.")
        options = clean_options(WebSelector, next(iter(crawls.values())), self.job)[0]
        stored = {each.uri: bool(each.metadata.get("gone")) for each in project.documents() if absolute(each.uri)}
        visits = visits_of((row for row in self.job.report() if row.step in crawls), stored)
        Crawl.objects.update_or_create(
            project_id=project.id,
            defaults={"options": {name: options[name] for name in _SPELLING_OPTIONS}, "visits": visits},
        )


def steps_of(job_id: int, *tasks: str) -> dict[str, Step]:
    """The job's steps that use one of these tasks, by id."""
    steps = Definition.from_json(Job.objects.get(pk=job_id).plan["definition"]).steps
    return {step.id: step for step in steps if step.task in tasks}


def visits_of(rows: Iterable[ReportRow], stored: dict[str, bool]) -> dict[str, dict[str, Any]]:
    """What became of each URL that gave no fresh document. `stored` tells of each document whether it is gone.

    A visit `stands` if the stored document is to be used all the same: an outage takes no page out of an export.
    """
    visits: dict[str, dict[str, Any]] = {}
    hops: dict[str, dict[str, Any]] = {}  # What a row tells of other URLs, which holds unless they have rows too.
    fetched = set()
    for row in rows:
        origin = row.origin
        visit: dict[str, Any] = {"status": Status.DROPPED, "note": row.note, "referrer": origin.get("referrer") or ""}
        redirect = visit | {"status": Status.REDIRECTED, "note": "", "location": origin.get("location", row.uri)}
        if row.error:
            visit |= {"status": Status.FAILED, "note": row.error}
            end, status = redirect["location"], origin.get("status", 0)
            if stored.get(end) is not False or _is_refusal(status) or (end != row.uri and status == 200):
                redirect = visit
            else:
                hops[end] = visit | {"stands": True, "note": f"From an earlier crawl. This one failed: {row.error}"}
                visit = hops[end] if end == row.uri else redirect
        elif redirect["location"] != row.uri:
            visit = redirect
        elif row.status != "omitted" and row.bin == "output":
            fetched.add(row.uri)
        visit["note"] = visit["note"] or f"The pipeline sent it to the bin {row.bin!r}."
        hops |= dict.fromkeys(origin.get("redirects", ()), redirect)
        if row.uri not in fetched and row.note != OTHER_HOST and absolute(row.uri):
            visits[row.uri] = visit
    visits = {url: visit for url, visit in (hops | visits).items() if url not in fetched}
    # The links of a page that did not answer were not followed, so nothing can be concluded from what was not met.
    outage = any(visit.get("stands") for visit in visits.values())
    for url in stored.keys() - fetched - visits.keys():
        visits[url] = {
            "status": Status.DROPPED,
            "note": Reason.GONE if stored[url] else Reason.UNREACHED,
            "referrer": "",
        }
        if outage and not stored[url]:
            visits[url] |= {"stands": True, "note": "From an earlier crawl. This one did not reach it."}
    return visits


def _is_refusal(status: int) -> bool:
    return 300 <= status < 500 and status not in (408, 425, 429)
