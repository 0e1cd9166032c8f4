import sys
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from cpfsite.management import base
from pipelines.grants import COMMAND_LINE
from pipelines.importing import import_files
from projects.models import Project


class Command(base.Command):
    help = (
        "Save pipeline files, and MarkLogic's pipelines and domains. A name that exists gets a new revision. "
        "If any file is invalid, none is saved."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--project", help="for MarkLogic's domain files; made if it does not exist")

    def handle(self, **options: Any) -> None:
        files = [(path, base.read_file(path)) for path in options["files"]]
        with transaction.atomic():
            project = Project.named(options["project"], create=True) if options["project"] else None
            imports = import_files(files, COMMAND_LINE, project)
        for path, imported in imports:
            self.stdout.write(f"Saved {imported.saved}.")
            for warning in imported.warnings:
                print(f"{path}: warning: {warning}", file=sys.stderr)
