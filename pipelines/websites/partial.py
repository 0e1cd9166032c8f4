"""Exporting a stopped crawl as it stands."""

from pipelines.engine import jobs, leases, rows
from pipelines.engine.log import log_job_event
from pipelines.grants import Actor
from pipelines.models import Job
from pipelines.websites.crawler.growth import is_crawling
from pipelines.websites.crawler.inventory import NOT_FETCHED
from pipelines.websites.models import Reason, Site
from projects.db import bulk
from projects.errors import ConflictError
from projects.wording import counted


def can_end_crawl(job: Job) -> bool:
    """Return whether the job was stopped in the middle of a crawl that had got somewhere."""
    return bool(job.done and is_crawling(job) and not job.finishing and not jobs.why_not_resumable(job))


def end_crawl(job: Job, actor: Actor, command: str = "", *, allow_removal: bool = False) -> Job:
    """Leave out what a stopped crawl has yet to fetch, and resume the job, which goes on to its later stages."""
    with leases.locked_job(job):
        if not can_end_crawl(job):
            raise ConflictError(f"Job {job.pk} was not stopped in the middle of a crawl, so it has none to export.")
        waiting = job.items.filter(status="waiting")
        left = [
            (uri, NOT_FETCHED, origin.get("referrer") or "") for uri, origin in bulk.pages(waiting, "uri", "origin")
        ]
        rows.omit(job, left)
        job.total -= waiting.filter(control=False).count()
        waiting.delete()
        log_job_event(job, f"{actor.name} ended the crawl, with {counted(len(left), 'URL')} not fetched.")
        job.save()
        return jobs.resume(job, actor, command, allow_removal=allow_removal)


def partial_notices(site: Site) -> list[str]:
    """Return the warning that heads the report of a partial export."""
    if not site.partial:
        return []
    count = site.urls.filter(reason=Reason.NOT_FETCHED).count()
    return [
        f"This export is partial: the crawl was stopped with {counted(count, 'known URL')} not fetched, which may "
        "lead to more. Run the migration again to complete it."
    ]
