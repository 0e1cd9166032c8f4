"""The path of a migration, from check to verify, and where a project stands on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pipelines.engine import jobs
from pipelines.models import Job
from pipelines.websites.crawler.growth import growth_warning
from pipelines.websites.deciding.approvals import page_counts
from pipelines.websites.deciding.storage import standing, unexported
from pipelines.websites.export.publishing.starting import last_publishing, published_with
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import Site, SiteMigration, Verification
from pipelines.websites.partial import can_end_crawl
from projects.models import Project
from projects.wording import counted

# By a task of theirs, what the jobs that work on a site are doing. The first that a job has names it.
ACTIVITIES = {
    "plan-addresses": "Migrating",
    "record-crawl": "Auditing",
    "publish-item": "Publishing",
    "verify-site": "Verifying",
}
# By its first step, what a stage does.
STAGES = {
    "web-selector": "Crawling the site",
    "record-crawl": "Listing its URLs",
    "learn-templates": "Learning its templates",
    "repository-selector": "Taking each page's content",
    "plan-addresses": "Giving out the new addresses",
    "address-selector": "Writing the pages",
    "publish-export": "Writing the redirects and the report",
    "export-selector": "Sending each item to WordPress",
    "record-addresses": "Putting WordPress's addresses into the redirects",
    "verify-site": "Asking for each page, file and redirect",
}
RECENT_JOBS = 10


class MigrationStep(NamedTuple):
    name: str
    label: str
    page: str  # The name of its first page in the console.
    is_done: bool
    state: str  # A few words on where it stands.


class Advice(NamedTuple):
    text: str
    label: str
    page: str
    query: str = ""

    @property
    def is_dialog(self) -> bool:
        return self.page in ("export-again", "publish-site")


@dataclass
class Progress:
    project: Project
    here: str = ""  # The step that the user is looking at.

    @cached_property
    def site(self) -> Site | None:
        return Site.objects.filter(project=self.project).defer("reading", "menus").first()

    @cached_property
    def migration(self) -> SiteMigration | None:
        return SiteMigration.objects.filter(site__project=self.project).defer("urls", "account").first()

    @property
    def is_crawled(self) -> bool:
        return bool(self.site and self.site.crawled_at)

    @property
    def is_exported(self) -> bool:
        return bool(self.migration and self.migration.published_at)

    @cached_property
    def job(self) -> Job | None:
        """The latest job that worked on the site, which may still be running."""
        return next(filter(_activity, self.project.jobs.real()[:RECENT_JOBS]), None)

    @property
    def running(self) -> dict[str, object]:
        """What the frame shows of a job that has not finished."""
        if not (job := self.job) or job.status == Job.Status.FINISHED:
            return {}
        return {
            "heading": _activity(job),
            "stage": STAGES.get(head := job.plan["stages"][job.stage]["head"], f"Running {head}"),
            "waiting": jobs.why_waiting(job),
            "growth": growth_warning(job),
            "can_end_crawl": can_end_crawl(job),
        }

    @cached_property
    def decisions(self) -> int:
        return standing(self.site).count() if self.site else 0

    @cached_property
    def pages(self) -> dict[str, int]:
        """How many pages the export has in `all`, and how many of them are `approved`."""
        if not self.migration:
            return {"all": 0, "approved": 0}
        return page_counts(self.migration)

    @cached_property
    def unapplied(self) -> str:
        """What has changed since the latest export was begun, in words."""
        if not ((site := self.site) and (migration := self.migration)):
            return ""
        planned = self.project.jobs.filter(pk=migration.job_id).values_list("created_at", "finished_at").first()
        began, ended = planned or (migration.published_at, migration.published_at)
        decided = unexported(site).values("source").distinct().count()
        changes = {
            counted(decided, "decision"): decided,
            "the menu": migration.menu != site.own_menu,
            "the templates": began and site.rules_edited_at and site.rules_edited_at > began,
            "a newer crawl": ended and site.crawled_at and site.crawled_at > ended,
        }
        return ", ".join(name for name, has_changed in changes.items() if has_changed)

    @cached_property
    def publishing(self) -> Job | None:
        """The job that last published the site, if it came to its end."""
        job = last_publishing(self.project) if self.migration and self.migration.target == "wordpress" else None
        return job if job and job.status == Job.Status.FINISHED else None

    @property
    def published_to(self) -> str:
        return published_with(self.publishing).get("into", "")

    @property
    def is_published(self) -> bool:
        """Whether it is the latest export that was published."""
        return bool(self.publishing and self.migration and self.publishing.pk > self.migration.job_id)

    @cached_property
    def verification(self) -> Verification | None:
        """The last verification, if it was of the latest export."""
        if not self.migration:
            return None
        return Verification.objects.filter(site=self.migration.site_id, export_job_id=self.migration.job_id).first()

    @property
    def steps(self) -> list[MigrationStep]:
        site, migration, found = self.site, self.migration, self.verification
        is_audited, is_approved = bool(site and site.audited_at), 0 < self.pages["all"] == self.pages["approved"]
        decided = counted(self.decisions, "decision") if self.decisions else ""
        approved = "{approved:,} of {all:,} approved".format(**self.pages) if migration else ""
        exported = TARGETS[migration.target].label if migration and self.is_exported else ""
        exported = "Published" if self.is_published else exported
        verified = (f"{len(found.faults):,} wrong" if found.faults else "All right") if found else ""
        checked = "The site answers" if self.is_crawled else ""
        return [
            MigrationStep("check", "Check", "site-check", self.is_crawled, checked),
            MigrationStep("audit", "Audit", "site-audit", is_audited, "Audited" if is_audited else ""),
            MigrationStep("decide", "Decide", "migration-urls", bool(decided) or is_approved, decided),
            MigrationStep("preview", "Preview", "preview-site", is_approved, approved),
            MigrationStep(
                "export", "Export or publish", "migration", self.is_exported and not self.unapplied,
                "Out of date" if self.unapplied else exported,
            ),
            MigrationStep("verify", "Verify", "verify-site", bool(found and not found.faults), verified),
        ]  # fmt: skip

    @property
    def advice(self) -> Advice:
        """What to do next. No step is required, so one that the user has gone past is not urged again."""
        found, waiting = self.verification, self.pages["all"] - self.pages["approved"]
        if not self.is_crawled:
            return Advice("Check the site's address, and crawl it.", "Check", "site-check")
        if not self.migration and not self.decisions and self.here in ("", "check", "audit"):
            return Advice("Decide what stays behind. Everything else is migrated.", "Decide", "migration-urls")
        if not self.is_exported:
            return Advice("Make the new site from the stored pages, to preview it.", "Export", "export-again")
        if self.unapplied:
            return Advice(f"Apply what has changed since the export: {self.unapplied}.", "Apply", "export-again")
        if self.publishing and not self.is_published:
            return Advice("WordPress has an earlier export. Publish this one.", "Publish", "publish-site")
        if found and found.faults:
            return Advice("Mend what is wrong on the deployed site, and verify it again.", "Verify", "verify-site")
        if waiting and not (found or self.here == "verify" or (self.here == "export" and self.pages["approved"])):
            text = f"Look through the new site, and approve its pages: {waiting:,} to go."
            return Advice(text, "Compare and approve", "compare-page", "?show=unapproved")
        if found:
            return Advice("The site is verified. Give the client the final report.", "Final report", "final-report")
        if self.is_published:
            return Advice("Put the redirects on the new site's server, and verify it.", "Verify", "verify-site")
        if self.here in ("export", "verify"):
            return Advice("Put the new site and its redirects on their server, and verify it.", "Verify", "verify-site")
        return Advice("Download the new site, or publish it.", "Export or publish", "migration")


def _activity(job: Job) -> str:
    tasks = {step["task"] for step in job.plan["definition"]["steps"]}
    return next((words for task, words in ACTIVITIES.items() if task in tasks), "")
