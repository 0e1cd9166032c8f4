import sys
from argparse import ArgumentParser
from itertools import chain
from typing import Any

from cpfsite.management import base
from pipelines import bins
from pipelines.formats.tables import write_csv


class Command(base.Command):
    help = "Print a job's bins, or the values in one of them with the commonest first, as JSON lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bin", nargs="?")
        parser.add_argument("--project", required=True)
        parser.add_argument("--job", type=base.count, help="by default, the project's latest")
        parser.add_argument("--each", action="store_true", help="a line for each value in each item, with its URI")
        parser.add_argument("--csv", action="store_true", help="print the bin's values as CSV")

    def handle(self, **options: Any) -> None:
        job = base.find_job(options["project"], options["job"])
        if not options["bin"]:
            rows: Any = bins.bins_of(job)
        else:
            rows = (bins.occurrences if options["each"] else bins.value_counts)(job, options["bin"])
            if options["csv"]:
                header, cells = bins.as_table(rows)
                return write_csv(sys.stdout, chain([header], cells))
        for row in rows:
            self.print_json(row)
        return None
