import logging
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management.base import JobCommand
from cpfsite.run_job import free_abandoned_lock, this_command
from logs.models import LogEntry
from pipelines.exports.ownership import export_at
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.websites.export.publishing.contents import finished_export
from pipelines.websites.export.publishing.starting import start_publishing
from projects.errors import CpfError
from projects.models import Project


class Command(JobCommand):
    help = "Load an export for WordPress into a running one. Exits 0 if all went well, and 3 if some items failed."
    resuming = "run the same command again"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="what migratesite --to wordpress wrote")
        parser.add_argument("--into", required=True, metavar="URL", help="the home page of the WordPress")
        parser.add_argument("--username", required=True, metavar="NAME", help="one of its administrators")
        parser.add_argument("--secret", required=True, metavar="NAME", help="the secret with an application password")
        parser.add_argument("--overwrite", action="store_true", help="also replace what was edited or deleted there")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        if options["set"]:
            raise CpfError("publishsite has an argument for each of its options. Leave out --set.")
        folder = options["folder"].expanduser().absolute()
        record, export = finished_export(folder), export_at(folder)
        project = (export and export.project) or Project.named(record.project)
        free_abandoned_lock(project)
        given = (options[name] for name in ("into", "username", "secret"))
        job = start_publishing(
            project, COMMAND_LINE, folder, *given, overwrite=options["overwrite"], command=this_command()
        )
        self.see_through(job, options, lambda job: self.sum_up(job, options))

    def sum_up(self, job: Job, options: dict[str, Any]) -> None:
        effects = ", ".join(f"{count:,} {effect}" for effect, count in sorted(job.tallies.get("bins", {}).items()))
        notices = LogEntry.objects.filter(job=job, step="record-addresses", level=logging.WARNING).order_by("pk")
        self.tell(options, effects and f"In WordPress: {effects}.", *notices.values_list("message", flat=True))
