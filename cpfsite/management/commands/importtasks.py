from argparse import ArgumentParser
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from cpfsite.management import base
from pipelines.catalogue import LibraryError, save_library
from pipelines.grants import COMMAND_LINE


class Command(base.Command):
    help = "Save a Python file of tasks in the database, for every worker. It is named after the file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE.py")

    def handle(self, **options: Any) -> None:
        content = base.read_file(path := options["file"])
        with base.naming(path):
            try:
                source = decode_source(content)
            except (SyntaxError, UnicodeError) as error:
                raise LibraryError(f"This is not Python source in UTF-8: {error}") from None
            library = save_library(path.stem, source, COMMAND_LINE.name)
        self.stdout.write(f"Saved the library {library.name}: {', '.join(library.tasks)}.")
