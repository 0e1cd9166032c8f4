from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management.base import pipeline_given, read_file
from cpfsite.management.sites import SiteCommand, check_writable, checked_project, continued, source_of
from cpfsite.run_job import free_abandoned_lock, this_command
from pipelines.engine import jobs
from pipelines.models import Job
from pipelines.websites import migrating
from pipelines.websites.audits.files import REPORT, AuditFolder
from pipelines.websites.audits.page_views import save_views
from pipelines.websites.audits.starting import audit_pipeline, start_audit
from pipelines.websites.audits.summary import Summary, audited_urls
from pipelines.websites.audits.views_table import read_views
from pipelines.websites.models import Site
from projects.wording import counted


class Command(SiteCommand):
    help = (
        "Crawl a site, and report what it has and what is wrong. Exits 0 if all went well, and 3 if some URLs failed."
    )
    resuming = "run the same command again. To audit a crawl as it stands, add --partial"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="empty, or an earlier audit")
        parser.add_argument("--views", type=Path, metavar="FILE", help="a table of page views, as CSV or Excel")
        parser.add_argument("--project", help="by default the one that holds the site, or one named after the URL")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        crawling, actor = source_of(options["url"])
        start_url = migrating.start_url_of(crawling["start_url"])
        folder = AuditFolder(options["out"].expanduser().absolute())
        folder.earlier()
        check_writable(folder.root)
        if views := options["views"] and read_file(options["views"].expanduser()):
            read_views(views, options["views"].name)  # A mistake in the file should not have to wait for the crawl.
        migration = pipeline_given(options["pipeline"]) if options["pipeline"] else migrating.stock_migration()
        given = self.overrides(options) | migrating.options_for(migration, {"web-selector": crawling})
        project = checked_project(options["project"] or "", start_url, migration, actor, given, options)
        free_abandoned_lock(project)
        migrating.refuse_other_site(project, start_url)
        audit = audit_pipeline(jobs.plan_for(project, migration, actor, given).definition)
        if not (job := continued(project, audit, {}, actor, options)):
            fields = {name: options[name] for name in ("offline", "allow_removal")}
            job = start_audit(project, migration, actor, start_url, given, command=this_command(), **fields)
        self.see_through(job, options, lambda job: self.sum_up(job, folder, views, options))

    def sum_up(self, job: Job, folder: AuditFolder, views: bytes | None, options: dict[str, Any]) -> None:
        if job.status != Job.Status.FINISHED:
            return
        try:
            if views:
                save_views(job.project, views, options["views"].name)
        finally:  # A table that is another site's is refused, but costs no crawl.
            site = Site.objects.get(project=job.project_id)
            set_aside, summary = folder.write(site, job.pk), Summary(site, audited_urls(site))
        self.tell(
            options,
            f"{counted(summary.pages, 'page')}, and {counted(summary.files, 'picture or file', 'pictures and files')}.",
            *(f"  {finding.label} ({finding.code}): {count:,}" for finding, count in summary.found),
            site.views_note,
            *(f"{name} had been edited, so it was moved to set-aside/." for name in set_aside),
            f"Read {folder.root / REPORT}",
        )
