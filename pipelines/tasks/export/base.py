"""What exports share: selecting the documents, and keeping the earlier export until the job has finished."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pipelines.exports.folder import digest_of
from pipelines.inputs.documents import DocumentSelector
from pipelines.sdk import Item, JobError, ProjectTask
from pipelines.sdk.content_types import is_text
from pipelines.sdk.removal import Removal
from projects.db.bulk import chunks
from projects.wording import counted


class ExportOptions(DocumentSelector.Options):
    """The options that select the documents to export."""


class _Present(DocumentSelector):
    """Leaves out the documents that are gone from their source, unless the options ask for those."""

    def wants(self, document: Item) -> bool:
        asked_for = any(each.partition("=")[0].strip() == "gone" for each in self.options["metadata"])
        return (asked_for or not document.metadata.get("gone")) and super().wants(document)


class ExportTask(ProjectTask):
    """Takes the documents that `repository-selector` would with the same options, but none that is gone.

    `run` writes a draft and compares it with the earlier export, and `publish` puts it in that one's place.
    """

    outside_effects = True
    narrowed_by = ("project", "uri", "media_type", "collection", "metadata", "state", "changed_since")

    def open(self) -> None:
        self.selector = _Present(self.options, self.job, self.log)
        self.selector.open()
        self.digests: dict[str, str] = {}  # Of the documents that have gone into the draft, by URI.

    def documents(self) -> Iterator[Item]:
        """Yield the documents to export, oldest first, so that the same documents give the same export."""
        for chunk in chunks((reference.uri for reference in self.selector.select()), 500):
            for document in self.selector.source.load(chunk):
                self.job.checkpoint()
                if self.options["from_source"] and document.source:
                    document.replace(*document.source)
                self.digests[document.uri] = digest_of(document.pieces())
                yield document

    def guard(self, earlier: Mapping[str, str], place: object) -> None:
        """Refuse a draft that lacks too much of the earlier export, which is given as digests by URI."""
        if not self.job.trial:  # What a trial replaces is only another trial's.
            self.job.guard(Removal.between(f"documents in {place}", earlier, self.digests))
        self.log.info("Prepared %s for %s.", counted(len(self.digests), "document"), place)

    def refuse_own_input(self, target: Path) -> None:
        if read := next((path for path in self.job.inputs if path.is_relative_to(target)), None):
            raise JobError(f"The export would replace {read}, which this job has read. Name another path.")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield the resolved option `path`, and turn an `OSError` into a `JobError` that names it."""
        target: Path = self.options["path"].resolve()
        if target == (self.job.home / "exports").resolve():
            raise JobError("Name a file or folder inside the exports folder.")
        try:
            yield target
        except OSError as error:
            raise JobError(f"{target} could not be written: {error.strerror}.") from None


def version_of(document: Item) -> int:
    return document.stored_version or 1  # The documents of `try_task` have no versions.


def text_of(document: Item) -> str | None:
    return document.text if is_text(document.media_type) and isinstance(document.raw, bytes) else None
