import sys
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from cpfsite.management import base
from pipelines.grants import COMMAND_LINE
from pipelines.importing import import_file


class Command(base.Command):
    help = "Save pipelines from files. A name that exists gets a new revision. If any file is invalid, none is saved."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")

    def handle(self, **options: Any) -> None:
        imports = []
        with transaction.atomic():
            for path in options["files"]:
                content = base.read_file(path)
                with base.naming(path):
                    imports.append((path, import_file(content, COMMAND_LINE)))
        for path, imported in imports:
            self.stdout.write(f"Saved {imported.saved}.")
            for warning in imported.warnings:
                print(f"{path}: warning: {warning}", file=sys.stderr)
