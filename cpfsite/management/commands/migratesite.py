from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from cpfsite.management.base import pipeline_given
from cpfsite.management.sites import SiteCommand, check_writable, checked_project, continued, source_of
from cpfsite.run_job import free_abandoned_lock, this_command
from pipelines.exports.ownership import export_at, own_export
from pipelines.models import Job
from pipelines.websites import migrating
from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.report import REPORT
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.readers.reconciliation import lines_of
from pipelines.websites.tasks.plan import decisions_in
from projects.errors import CpfError
from projects.wording import counted


class Command(SiteCommand):
    help = "Move a site out of its CMS. Exits 0 if all went well, and 3 if some URLs failed."
    resuming = "run the same command again. To export a crawl as it stands, add --partial"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--to", required=True, choices=TARGETS)
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="empty, or an earlier export")
        parser.add_argument("--project", help="by default the one that DIR records, or that holds the site")
        parser.add_argument("--decisions", type=Path, metavar="FILE", help="the edited manifest, as CSV or Excel")
        parser.add_argument("--site-url", metavar="URL", help="where the new site will be")
        parser.add_argument("--media-url", metavar="URL", help="for WordPress: where media/ will be hosted")
        parser.add_argument("--include-private", action="store_true", help="also export what a stranger cannot fetch")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        crawling, actor = source_of(options["url"])
        start_url = migrating.start_url_of(crawling["start_url"])
        folder, decisions = (path and path.expanduser().absolute() for path in (options["out"], options["decisions"]))
        record = ExportFolder(folder).check(start_url, options["to"])
        check_writable(folder)
        if decisions:
            decisions_in(decisions)  # A mistake in the file should not have to wait for the crawl.
        pipeline = pipeline_given(options["pipeline"]) if options["pipeline"] else migrating.stock_migration()
        planning = {"target": options["to"], "folder": folder, "decisions_file": decisions}
        planning |= {name: options[name] for name in ("site_url", "media_url", "include_private")}
        planning = {name: value for name, value in planning.items() if value}
        named = migrating.options_for(pipeline, {"web-selector": crawling, "plan-addresses": planning})
        overrides = self.overrides(options)
        if repeated := sorted(named.keys() & overrides.keys()):
            raise CpfError(f"{repeated[0]} is already given by another argument. Leave out its --set.")
        export = export_at(folder) if record else None
        recorded = export.project.name if export and export.project else record and record.project
        given = named | overrides
        project = checked_project(options["project"] or recorded or "", start_url, pipeline, actor, given, options)
        if record:
            own_export(project.pk, folder, record.project)
        free_abandoned_lock(project)
        if not (job := continued(project, pipeline, given, actor, options)):
            fields = {name: options[name] for name in ("offline", "allow_removal")}
            job = migrating.start_migration(
                project, pipeline, actor, start_url, given, command=this_command(), **fields
            )
        self.see_through(job, options, lambda job: self.sum_up(job, options))

    def sum_up(self, job: Job, options: dict[str, Any]) -> None:
        if migration := SiteMigration.objects.filter(job_id=job.pk, published_at__isnull=False).first():
            rows = list(migration.old_urls().values_list("status", "change"))
            counts = Counter(word for row in rows for word in row)
            statuses, changes = (
                ", ".join(f"{counts[word]:,} {word}" for word in words.values if counts[word])
                for words in (MappedUrl.Status, MappedUrl.Change)
            )
            self.tell(
                options,
                f"{counted(len(rows), 'URL')}: {statuses}.",
                changes and f"Since the last export: {changes}.",
                *(line.text for line in lines_of(migration)),
                *migration.notices,
                f"Read {Path(migration.folder, REPORT)}",
            )
