"""What a job exported, as files to download. A folder comes as one zip."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import orjson

from pipelines.exports.folder import FolderRecord, OwnedFolder
from pipelines.models import Export, Job
from projects.errors import CpfError, NotFoundError


class _AnyRecord(FolderRecord):
    """The list of files, which every kind of export's record has."""

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            return cls("", files=dict(orjson.loads(path.read_bytes())["files"])).checked(path)
        except (OSError, ValueError, LookupError, TypeError, CpfError):
            return None


class _AnyFolder(OwnedFolder[FolderRecord]):
    record_type = _AnyRecord

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        if not self.record_path.exists():  # A folder of documents hides its record.
            self.record_path = self.record_path.with_name(f".{self.record_path.name}")


@dataclass(frozen=True)
class ExportedFile:
    id: int
    path: Path
    record: FolderRecord | None  # Of a folder.

    @property
    def name(self) -> str:
        return f"{self.path.name}.zip" if self.record else self.path.name

    @property
    def size(self) -> int:
        """Return its bytes. For a folder, these are counted before they are packed."""
        paths = [self.path / name for name in self.record.files] if self.record else [self.path]
        return sum(path.stat().st_size for path in paths if path.is_file())

    def pieces(self) -> Iterator[bytes]:
        if self.record:
            yield from _AnyFolder(self.path).zipped()
            return
        with self.path.open("rb") as file:
            yield from iter(lambda: file.read(2**20), b"")


def files_of(job: Job) -> list[ExportedFile]:
    """Return the job's exports that are on this machine, and that no later job has replaced."""
    exports = Export.objects.filter(project=job.project_id, job_id=job.pk).order_by("id")
    return [file for export in exports if (file := _file_of(export))]


def file_of(job: Job, number: int) -> ExportedFile:
    if not (found := next((file for file in files_of(job) if file.id == number), None)):
        raise NotFoundError(f"Job {job.pk} has no such file. A later job may have replaced it.")
    return found


def _file_of(export: Export) -> ExportedFile | None:
    if (path := Path(export.path)).is_file():
        return ExportedFile(export.pk, path, None)
    record = _AnyFolder(path).record()
    return ExportedFile(export.pk, path, record) if record and record.files else None
