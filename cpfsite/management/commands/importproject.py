import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management import base
from cpfsite.transfer.importing import import_project
from pipelines.grants import COMMAND_LINE
from projects.errors import CpfError


class Command(base.Command):
    help = "Create a project from the file that `cpf exportproject` wrote, or bring the one of its name up to date."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.zip")

    def handle(self, file: Path, **options: Any) -> None:
        try:
            imported = import_project(file, str(file), COMMAND_LINE)
        except OSError as error:
            raise CpfError(f"{file} cannot be read: {error.strerror}.") from None
        self.stdout.write(str(imported))
        for warning in imported.warnings:
            print(f"warning: {warning}", file=sys.stderr)
