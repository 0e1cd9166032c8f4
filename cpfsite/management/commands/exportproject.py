from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from cpfsite.management import base
from cpfsite.transfer.contents import SETTINGS
from cpfsite.transfer.exporting import export_project, left_out
from projects.errors import CpfError
from projects.models import Project
from projects.wording import counted


class Command(base.Command):
    help = "Write a project as a zip file for `cpf importproject`. It has no secret's value."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("file", type=Path, metavar="FILE.zip")
        parser.add_argument("--documents", action="store_true", help="also the current version of each document")

    def handle(self, name: str, file: Path, documents: bool, **options: Any) -> None:
        project = Project.named(name)
        try:
            if file.exists() and file.stat().st_size and not _is_a_project(file):
                raise CpfError(f"{file} exists, and is not a project's file. Move it, or name another.")
            with base.replacing(file) as draft, draft.open("wb") as written:
                count = export_project(project, written, documents=documents)
        except OSError as error:
            raise CpfError(f"{file} cannot be written: {error.strerror}.") from None
        contents = f", with {counted(count, 'document')}" if documents else ""
        self.stdout.write(f"Wrote {project} to {file}{contents}.")
        if missing := left_out(project, documents=documents):
            self.stdout.write(missing)


def _is_a_project(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return SETTINGS in archive.namelist()
    except BadZipFile:
        return False
