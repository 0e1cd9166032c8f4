from argparse import ArgumentParser
from typing import Any

from cpfsite.management import base
from pipelines.models import Pipeline
from pipelines.revisions import find_pipeline
from pipelines.stock import stock_by_name


class Command(base.Command):
    help = "Print a saved or stock task pipeline as a pipeline file, or a state pipeline as MarkLogic's XML."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, **options: Any) -> None:
        found = find_pipeline(name := options["name"])
        self.stdout.write(found.current.source if isinstance(found, Pipeline) else stock_by_name()[name], ending="")
