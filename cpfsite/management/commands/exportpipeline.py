from argparse import ArgumentParser
from typing import Any

from cpfsite.management import base
from pipelines.models import Pipeline


class Command(base.Command):
    help = "Print a task pipeline as a pipeline file, or a state pipeline as MarkLogic's XML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, **options: Any) -> None:
        self.stdout.write(Pipeline.named(options["name"]).current.source, ending="")
