import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management import base
from cpfsite.management.progress import printable
from pipelines.websites.export.verification import verify


class Command(base.Command):
    help = "Check a deployed site's pages, files and redirects against its export. Exits 3 if any is wrong."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR", help="the export that was deployed")
        parser.add_argument("--against", required=True, metavar="URL", help="the root of the deployed site")
        parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")

    def handle(self, **options: Any) -> None:
        verdict = verify(options["folder"], options["against"])
        if options["json"]:
            faults = [{"url": url, "fault": fault} for url, fault in verdict.faults]
            self.print_json({"checked": verdict.checked, "faults": faults})
        else:
            for url, fault in verdict.faults:
                self.stdout.write(printable(f"{url}: {fault}"))
            checked = ", ".join(f"{count:,} {kind}" for kind, count in verdict.checked.items())
            self.stdout.write(
                f"Checked {checked}: {f'{len(verdict.faults):,} wrong' if verdict.faults else 'all right'}."
            )
        if verdict.faults:
            sys.exit(3)
