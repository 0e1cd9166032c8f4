from collections.abc import Iterator
from typing import Any

from cpfsite.management import base
from pipelines.catalogue import Catalogue, built_in
from pipelines.reference import KINDS, TaskSheet, by_subject

INTRODUCTION = """# Tasks

The built-in tasks. The console's Tasks tab has the same, with your own.
To add one, see [Writing tasks](writing-tasks.md). This page is written from the tasks by
`cpf taskreference > docs/tasks.md`.

Any option may use `${project.NAME}`. A secret takes only `${secret.NAME}`. In a file, repeat an option for a list.
"""


class Command(base.Command):
    help = "Print the reference of the built-in tasks, as Markdown."

    def handle(self, **options: Any) -> None:
        self.stdout.write("\n".join(_reference()))


def _reference() -> Iterator[str]:
    subjects = {name: sheets for name, sheets in by_subject(Catalogue({})).items() if sheets[0].name in built_in()}
    yield INTRODUCTION
    yield from _table(["Kind", "What it does"], [[kind.label, kind.meaning] for kind in KINDS.values()])
    index = [[name, ", ".join(f"[{each.name}](#{each.name})" for each in sheets)] for name, sheets in subjects.items()]
    yield from _table(["Subject", "Tasks"], index)
    for subject, sheets in subjects.items():
        yield f"## {subject}\n"
        for sheet in sheets:
            yield from _section(sheet)


def _section(sheet: TaskSheet) -> Iterator[str]:
    yield f"### {sheet.name}\n"
    yield from (f"{_prose(paragraph)}\n" for paragraph in sheet.paragraphs)
    outcomes = [f"Outcomes: {', '.join(f'`{outcome}`' for outcome in sheet.outcomes)}."] if sheet.outcomes else []
    yield " ".join([f"{sheet.kind.label}.", *outcomes, *sheet.remarks]) + "\n"
    rows = [
        [
            f"`{option.name}`",
            option.takes,
            "required" if option.required else option.default and f"`{option.default}`",
            _prose(option.help),
        ]
        for option in sheet.options
    ]
    yield from _table(["Option", "Takes", "Default", "Meaning"], rows) if rows else ()


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for row in [header, ["---"] * len(header), *rows]:
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |"
    yield ""


def _prose(text: str) -> str:
    """Escape what Markdown would read as markup, except between backticks."""
    parts = text.split("`")
    parts[::2] = [part.translate({ord(mark): f"\\{mark}" for mark in "\\<*$"}) for part in parts[::2]]
    return "`".join(parts)
