"""What exports share: which documents go, and how a file or folder appears whole or not at all."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path
from tempfile import mkdtemp

from pipelines.inputs.documents import DocumentSelector
from pipelines.sdk import Item, JobError, ProjectTask
from pipelines.sdk.content_types import is_text
from projects.db.bulk import chunks

ABANDONED_SECONDS = 86_400


class ExportOptions(DocumentSelector.Options):
    """Which documents go."""


class Export(ProjectTask):
    """Takes the documents that `repository-selector` would, with the same options."""

    outside_effects = True

    def open(self) -> None:
        self.selector = DocumentSelector(self.options, self.job, self.log)
        self.selector.open()
        self.count = 0

    def documents(self) -> Iterator[Item]:
        """Oldest first, so that the same documents give the same export."""
        self.count = 0
        for chunk in chunks((reference.uri for reference in self.selector.select()), 500):
            for document in self.selector.source.load(chunk):
                self.job.checkpoint()
                if self.options["from_source"] and document.source:
                    document.replace(*document.source)
                self.count += 1
                yield document

    @contextmanager
    def drafting(self, target: Path) -> Iterator[Path]:
        """A hidden folder beside the target, to be written in and moved out of. What is left in it is removed."""
        if target == (self.job.home / "exports").resolve():
            raise JobError("Name a file or folder inside the exports folder.")
        prefix = f".{target.name[:100]}.draft-"
        ours = f"{prefix}{self.job.id}-"
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            for killed in target.parent.glob(f"{escape(prefix)}*"):
                if killed.name.startswith(ours) or killed.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    shutil.rmtree(killed, ignore_errors=True)
            draft = Path(mkdtemp(prefix=ours, dir=target.parent))
            try:
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        except OSError as error:
            raise JobError(f"{target} could not be written: {error.strerror}.") from None
        self.log.info("Exported %d documents to %s.", self.count, target)


def version_of(document: Item) -> int:
    return document.stored[2] if document.stored else 1


def text_of(document: Item) -> str | None:
    return document.text if is_text(document.media_type) else None
