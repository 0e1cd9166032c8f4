import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management import base
from cpfsite.management.progress import printable
from pipelines.grants import COMMAND_LINE
from pipelines.websites.export.verification import plan_in, verify


class Command(base.Command):
    help = "Check a deployed site's pages, files and redirects against its export. Exits 3 if any is wrong."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="the export that was deployed")
        parser.add_argument("--against", required=True, metavar="URL", help="the root of the deployed site")
        parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")

    def handle(self, **options: Any) -> None:
        verdict = verify(options["folder"], options["against"])
        if migration := plan_in(options["folder"]):
            verdict.save_for(migration, COMMAND_LINE.name)
        if options["json"]:
            self.print_json({"checked": verdict.checked, "faults": verdict.listed_faults})
        else:
            for url, fault, _ in verdict.faults:
                self.stdout.write(printable(f"{url}: {fault}"))
            self.stdout.write(f"{verdict.summary} {verdict.advice}".strip())
        if verdict.faults:
            sys.exit(3)
