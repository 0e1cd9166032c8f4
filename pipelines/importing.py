"""Saving a file of any supported form."""

from typing import NamedTuple

from pipelines.grants import Actor
from pipelines.revisions import problems_of, save_pipeline


class Imported(NamedTuple):
    saved: object  # A revision, or whatever else the file described.
    warnings: list[str]


def import_file(content: bytes | str, actor: Actor) -> Imported:
    revision = save_pipeline(content, actor)
    return Imported(revision, [str(problem) for problem in problems_of(revision.definition)])
