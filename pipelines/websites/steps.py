"""The path of a migration, from check to verify, and where a project stands on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipelines.engine import jobs
from pipelines.models import Job
from pipelines.websites import migrating
from pipelines.websites.crawler.growth import growth_warning
from pipelines.websites.models import Site, SiteMigration
from pipelines.websites.partial import can_end_crawl
from projects.models import Project


class Step(NamedTuple):
    name: str
    label: str
    page: str  # The name of its first page in the console.
    is_done: bool
    state: str  # A few words on where it stands.


class Advice(NamedTuple):
    text: str
    label: str
    page: str
    is_dialog: bool = False


@dataclass
class Progress:
    project: Project

    @cached_property
    def site(self) -> Site | None:
        return Site.objects.filter(project=self.project).defer("reading", "menus").first()

    @cached_property
    def migration(self) -> SiteMigration | None:
        return SiteMigration.objects.filter(site__project=self.project).defer("urls", "account").first()

    @cached_property
    def job(self) -> Job | None:
        """The audit or migration that is running, or else the latest one."""
        running = (job for job in self.project.jobs.played().active() if _has_step(job, "record-crawl"))
        return next(running, None) or migrating.last_migration(self.project)

    @property
    def running(self) -> dict[str, object]:
        """What the frame shows of a job that has not finished."""
        if not (job := self.job) or job.status == Job.Status.FINISHED:
            return {}
        return {
            "heading": "Migrating" if migrating.is_migration(job) else "Auditing",
            "stage": job.plan["stages"][job.stage]["head"],
            "waiting": jobs.why_waiting(job),
            "growth": growth_warning(job),
            "can_end_crawl": can_end_crawl(job),
        }

    @property
    def steps(self) -> list[Step]:
        crawled = bool(self.site and self.site.crawled_at)
        exported = bool(self.migration and self.migration.published_at)
        return [
            Step("check", "Check", "site-check", crawled, "The site answers" if crawled else ""),
            Step("audit", "Audit", "site-audit", crawled, "Crawled" if crawled else ""),
            Step("decide", "Decide", "migration-urls", False, ""),
            Step("preview", "Preview", "migration-account", False, ""),
            Step("export", "Export or publish", "migration", exported, "Exported" if exported else ""),
            Step("verify", "Verify", "verify-site", False, ""),
        ]

    @property
    def advice(self) -> Advice | None:
        """What to do next."""
        if not (self.site and self.site.crawled_at):
            return Advice("The site has not been crawled.", "Check an address", "site-check")
        if not self.migration:
            return Advice("Make a first draft of the new site from the stored pages.", "Export", "export-again", True)
        return None


def _has_step(job: Job, task: str) -> bool:
    return any(step["task"] == task for step in job.plan["definition"]["steps"])
