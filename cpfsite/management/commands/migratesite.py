import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.utils.timezone import localtime

from cpfsite.management.base import JobCommand
from cpfsite.management.commands.run import pipeline_given
from cpfsite.management.progress import printable
from cpfsite.run_job import carry_on, free_abandoned_lock, this_command
from pipelines.engine.receipts import void_receipts
from pipelines.exports.ownership import export_at, own_export
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.http.urls import absolute
from pipelines.models import Job, Pipeline
from pipelines.sdk.definition import Definition
from pipelines.sdk.fields import endpoint
from pipelines.websites import migrating
from pipelines.websites.checking import check_site
from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.report import REPORT
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import MappedUrl, Reason, SiteMigration
from pipelines.websites.partial import end_crawl
from pipelines.websites.readers.reconciliation import lines_of
from pipelines.websites.readers.wordpress.wxr import home_in
from pipelines.websites.tasks.plan import decisions_in
from projects.errors import CpfError
from projects.models import Project
from projects.wording import counted


class Command(JobCommand):
    help = "Move a site out of its CMS. Exits 0 if all went well, and 3 if some URLs failed."
    resuming = "run the same command again. To export a crawl as it stands, add --partial"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "url", help="where to begin (the pages under its folder are taken), or a WordPress export file"
        )
        parser.add_argument("--to", required=True, choices=TARGETS)
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="empty, or an earlier export")
        parser.add_argument("--project", help="by default the one that DIR records, or that holds the site")
        parser.add_argument("--decisions", type=Path, metavar="FILE", help="the edited manifest, as CSV or Excel")
        parser.add_argument("--offline", action="store_true", help="start from the stored sources, with no crawl")
        parser.add_argument("--restart", action="store_true", help="begin anew, and redo even what has not changed")
        parser.add_argument("--partial", action="store_true", help="export the interrupted crawl as it stands")
        parser.add_argument("--site-url", metavar="URL", help="where the new site will be")
        parser.add_argument("--media-url", metavar="URL", help="for WordPress: where media/ will be hosted")
        parser.add_argument("--include-private", action="store_true", help="also export what a stranger cannot fetch")
        parser.add_argument("--pipeline", help="your copy of the stock pipeline: a file, or a saved pipeline's name")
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
        named = migrating.options_for(
            pipeline,
            {
                "web-selector": crawling,
                "plan-addresses": {name: value for name, value in planning.items() if value},
            },
        )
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
        self.see_through(job, options, lambda job: self.sum_up(job, sys.stderr if options["json"] else self.stdout))

    def sum_up(self, job: Job, output: Any) -> None:
        if migration := SiteMigration.objects.filter(job_id=job.pk, published_at__isnull=False).first():
            listed = migration.addresses.exclude(source_url="").exclude(reason_code=Reason.PROBE)
            rows = list(listed.values_list("status", "change"))
            counts = Counter(word for row in rows for word in row)
            statuses, changes = (
                ", ".join(f"{counts[word]:,} {word}" for word in words.values if counts[word])
                for words in (MappedUrl.Status, MappedUrl.Change)
            )
            lines = [f"{counted(len(rows), 'URL')}: {statuses}.", changes and f"Since the last export: {changes}."]
            lines += [
                *(printable(line.text) for line in lines_of(migration)),
                *migration.notices,
                f"Read {Path(migration.folder, REPORT)}",
            ]
            output.write("".join(f"{line}\n" for line in lines if line))


def checked_project(
    name: str, start_url: str, pipeline: Pipeline | Definition, actor: Actor, given: Mapping[str, object], options: Any
) -> Project:
    """Return the site's project. Before one is made, the address is tried with the `given` options of the steps."""
    project = migrating.project_for(start_url, name)
    if not (project.pk or options["offline"]):
        check_site(project, pipeline, actor, given)
    return Project.named(project.name, create=True)


def continued(
    project: Project, pipeline: Pipeline | Definition, given: Mapping[str, object], actor: Actor, options: Any
) -> Job | None:
    """Go on with the interrupted job that the same command started, if there is one, and return it."""
    if options["restart"]:
        void_receipts(project.pk)
    job = None if options["restart"] else migrating.interrupted(project, pipeline, given, offline=options["offline"])
    if options["partial"]:
        if not job:
            raise CpfError("There is no interrupted crawl. Add --partial to the command that you stopped.")
        return end_crawl(job, actor, this_command(), allow_removal=options["allow_removal"])
    if job:
        began = f"{localtime(job.created_at):%Y-%m-%d %H:%M}"
        print(f"Continuing job {job.pk} of {began}. To begin anew, give --restart.", file=sys.stderr)
        return carry_on(job, allow_removal=options["allow_removal"])
    return None


def source_of(given: str) -> tuple[dict[str, str], Actor]:
    """Return the options for an address or an export file, and who asks. A file's word opens no private host."""
    if absolute(given) or not ((path := Path(given).expanduser()).suffix.lower() == ".xml" or path.is_file()):
        return {"start_url": given}, COMMAND_LINE
    home = home_in(path, given)
    crawling = {"start_url": home, "wordpress_export_file": str(path.absolute())}
    return crawling, replace(COMMAND_LINE, only_shown=[endpoint(home)])


def check_writable(folder: Path) -> None:
    """Try the folder, or the nearest one above it that exists, and leave nothing there."""
    try:
        TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()
    except OSError as error:
        raise CpfError(f"Cannot write to {folder}: {error.strerror}.") from None
