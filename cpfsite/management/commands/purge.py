from argparse import ArgumentParser
from typing import Any

from cpfsite.management import base
from pipelines.retention import purge
from projects.errors import CpfError
from projects.models import Project
from projects.wording import counted


class Command(base.Command):
    help = "Erase a project's hidden documents for good, with content that nothing uses. Jobs may run meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True)
        parser.add_argument("--keep-versions", type=base.count, metavar="N", help="also erase all but the newest N")

    def handle(self, **options: Any) -> None:
        if options["keep_versions"] == 0:
            raise CpfError("A document keeps at least 1 version.")
        erased = purge(Project.named(options["project"]), options["keep_versions"])
        counts = map(counted, erased, ("hidden document", "old version", "blob"))
        self.stdout.write("Erased {}, {} and {}.".format(*counts))
