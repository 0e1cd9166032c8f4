from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management import base
from pipelines.websites.export.final_report import final_report
from pipelines.websites.export.verification import plan_in
from projects.errors import CpfError


class Command(base.Command):
    help = "Print a migration's final report as one HTML page: what moved, what did not and why, and who approved it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="what migratesite wrote")

    def handle(self, **options: Any) -> None:
        if not (migration := plan_in(options["folder"])):
            raise CpfError(f"{options['folder']} is no project's finished export. Run migratesite on that folder.")
        self.stdout.write(final_report(migration))
