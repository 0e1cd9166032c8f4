from argparse import ArgumentParser
from typing import Any

from cpfsite.management import base
from logs.filters import ReportFilterSet
from logs.queries import left_out


class Command(base.Command):
    help = "Print a JSON line for each item of a job."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--job", type=base.count, help="by default, the project's latest")
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--failed", action="store_true", help="only the items that failed")
        which.add_argument("--omitted", action="store_true", help="instead, the URIs that were left out, and why")

    def handle(self, **options: Any) -> None:
        job = base.find_job(options["project"], options["job"])
        if options["omitted"]:
            for omission in left_out(job).values("uri", "reason", "referrer").iterator():
                self.print_json(omission)
            return
        failed = {"status": "failed"} if options["failed"] else {}
        for item in ReportFilterSet.apply(failed, job.items.report()).iterator():
            self.print_json(item.as_json())
