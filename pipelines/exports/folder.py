"""An export folder, and its record of what was written there.

A job writes into a staging folder, so the earlier export stays whole until the new one is complete. Publishing notes
what it is about to move before it moves anything, so that whenever it is killed, a later run knows its own files.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Generic, Self, TypeVar
from zipfile import ZipFile, ZipInfo

import orjson

from pipelines.formats.archives import LITTER, open_member
from projects.errors import CpfError

OWN = ".cpf"
RECORD = "export.json"
SET_ASIDE = "set-aside"
_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)")


@dataclass
class FolderRecord:
    project: str
    _: KW_ONLY
    job_id: int = 0
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    # By URI: every name that was ever given out, and a digest of what was last written.
    targets: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    # By path: the digest of each file as it was written, and those that an unfinished publishing may have written.
    files: dict[str, str] = field(default_factory=dict)
    pending: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            record = cls(**orjson.loads(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except TypeError:
            raise CpfError(f"{path.parents[1]} holds another kind of export. Choose an empty folder.") from None
        except (OSError, ValueError) as error:
            raise CpfError(f"{path} cannot be read ({error}). Export to an empty folder.") from None
        return record.checked(path)

    def checked(self, path: Path) -> Self:
        """Return the record, unless it names a file outside its folder. `path` is where it was read from."""
        suspects = (name for name in (*self.files, *self.pending) if not name[:2].isalnum() or ".." in name)
        if not all(map(is_inside, suspects)):
            raise CpfError(f"{path} names files outside its folder. Export to an empty folder.")
        return self

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(orjson.dumps(self))
        draft.replace(path)


Record = TypeVar("Record", bound=FolderRecord)


class Staging(Generic[Record]):
    """The files of one job's export, before they are published."""

    PARTS = ".parts/"  # Pieces of other files, which are not published.

    def __init__(self, root: Path, record_type: type[Record]) -> None:
        self.root, self.files, self.record_path = root, root / "files", root / RECORD
        self.record_type = record_type
        self.digests: dict[str, str] = {}  # Of the files that the export is to have, by name.

    @property
    def created(self) -> datetime:
        """When the folder was first exported to."""
        return datetime.fromisoformat(self.record().created)

    def record(self) -> Record:
        """Return the record that the folder will have."""
        if not (record := self.record_type.read(self.record_path)):
            raise CpfError(f"The unfinished export in {self.root} is gone. Run the job again.")
        return record

    def write(self, name: str, pieces: Iterable[str | bytes]) -> str:
        """Write a file, and return its digest."""
        path = self.files / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            self.digests[name] = digest = digest_of(_passing_to(file, pieces))
        return digest

    def read(self, name: str) -> str:
        return (self.files / name).read_bytes().decode()

    def names(self) -> set[str]:
        start = len(str(self.files)) + 1
        return {f"{top}/{name}"[start:].replace(os.sep, "/") for top, _, names in os.walk(self.files) for name in names}

    def seal(self, record: Record, kept: Mapping[str, str] = {}) -> None:
        """Note the files in the record, with those `kept` of the earlier export. The staging may then be published."""
        names = sorted(name for name in self.digests if not name.startswith(self.PARTS))
        record.files = {**kept, **{name: self.digests[name] for name in names}}
        record.write(self.record_path)


def _passing_to(file: BinaryIO, pieces: Iterable[str | bytes]) -> Iterator[bytes]:
    for piece in pieces:
        file.write(encoded := piece.encode() if isinstance(piece, str) else piece)
        yield encoded


class _Spool(BytesIO):
    """A stream that hands on what was written to it. It cannot seek, so a zip archive is written straight through."""

    def seek(self, *_: int) -> int:
        raise OSError

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        self.truncate(super().seek(0))
        return written


class OwnedFolder(Generic[Record]):
    record_type: type[Record]

    def __init__(self, root: Path) -> None:
        self.root, self.record_path = root, root / OWN / RECORD

    def record(self) -> Record | None:
        return self.record_type.read(self.record_path)

    def earlier(self) -> Record | None:
        """Return the earlier export's record, if there is one. Refuse a folder that holds something else instead."""
        if (record := self.record()) or not self.root.exists():
            return record
        if not self.root.is_dir():
            raise CpfError(f"{self.root} is a file. Name a folder.")
        if name := min({path.name for path in self.root.iterdir()} - {OWN, *LITTER}, default=""):
            raise CpfError(f"{self.root} holds {name}, and is neither empty nor an earlier export. Choose another.")
        return None

    def staging(self, job_id: int) -> Staging[Record]:
        return Staging(self.root / OWN / f"staging-{job_id}", self.record_type)

    def begin(self, job_id: int, record: Record) -> Staging[Record]:
        """Start an export that is to end with this record, and discard any that was left unfinished."""
        staging = self.staging(job_id)
        try:
            for stale in (self.root / OWN).glob("staging-*"):
                shutil.rmtree(stale)
            replace(record, job_id=job_id, files={}, pending={}).write(staging.record_path)
        except OSError as error:
            raise CpfError(f"Cannot write to {self.root}: {error.strerror}.") from None
        return staging

    def is_sealed(self, job_id: int) -> bool:
        """Return whether the job's export is complete, or even published."""
        return _is_sealed(self.record_type.read(self.staging(job_id).record_path) or self.record(), job_id)

    def publish(self, job_id: int) -> list[str]:
        """Make the staged export the folder's. Return the files that were set aside. It may be repeated.

        A file that someone else changed or made is left alone if the export has nothing new for it, and is otherwise
        moved to `set-aside/`.
        """
        staging = self.staging(job_id)
        record = self.record_type.read(staging.record_path)
        if not _is_sealed(record or self.record(), job_id):
            raise CpfError(f"The unfinished export in {staging.root} is gone. Run the job again.")
        set_aside: list[str] = []
        if record:
            earlier = self.record() or replace(record, job_id=0, digests={}, files={})
            for name, digest in record.files.items() - earlier.files.items():
                earlier.pending[name] = sorted({digest, *earlier.pending.get(name, ())})
            earlier.write(self.record_path)
            for top in {name.partition("/")[0] for name in record.files}:
                if (staging.files / top).exists() and not os.path.lexists(self.root / top):
                    _move(staging.files / top, self.root / top)
            stale = sorted((earlier.files.keys() | earlier.pending.keys()) - record.files.keys())
            # Stale files go first: one may stand where a folder is now wanted.
            for name in [*stale, *sorted(record.files.keys() & staging.names())]:
                path, wanted = self.root / name, record.files.get(name, "")
                if (found := file_digest(path)) == wanted:
                    continue
                if found and found != earlier.files.get(name) and found not in earlier.pending.get(name, ()):
                    if wanted == earlier.files.get(name):
                        continue
                    _move(path, self.root / SET_ASIDE / f"job-{job_id}" / name)
                    set_aside.append(name)
                if wanted:
                    _move(staging.files / name, path)
                else:
                    self._remove(path)
            staging.record_path.replace(self.record_path)
        shutil.rmtree(staging.root, ignore_errors=True)
        return set_aside

    def amend(self, job_id: int, files: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
        """Write some files of the published export again, from their pieces. Return those that were set aside."""
        record = self.record()
        assert record
        return self.export(job_id, record, files)

    def export(self, job_id: int, record: Record, files: Iterable[tuple[str, Iterable[str]]]) -> list[str]:
        """Stage and publish files in one go, beside those that the record lists. Return those that were set aside."""
        staging = self.begin(job_id, record)
        try:
            for name, pieces in files:
                staging.write(name, pieces)
            staging.seal(staging.record(), kept=record.files)
            return self.publish(job_id)
        except OSError as error:
            raise CpfError(f"Cannot write to {self.root}: {error.strerror}.") from None
        finally:
            shutil.rmtree(staging.root, ignore_errors=True)

    def zipped(self) -> Iterator[bytes]:
        """Yield the files that the export wrote, with its record, as a zip archive in pieces."""
        record, spool = self.record(), _Spool()
        with ZipFile(spool, "w") as archive:
            for name in [*(record.files if record else ()), f"{OWN}/{RECORD}"]:
                if (path := self.root / name).is_file() and not path.is_symlink():
                    member = ZipInfo.from_file(path, name, strict_timestamps=False)
                    with path.open("rb") as file, open_member(archive, member) as packed:
                        while packed.write(file.read(2**20)):
                            yield spool.drain()
        yield spool.drain()

    def _remove(self, path: Path) -> None:
        """Remove a file, and the folders that this leaves empty."""
        path.unlink(missing_ok=True)
        with suppress(OSError):
            while (path := path.parent) != self.root:
                path.rmdir()


def _is_sealed(record: FolderRecord | None, job_id: int) -> bool:
    return bool(record and record.files and record.job_id == job_id)


def is_inside(name: str) -> bool:
    return not _ESCAPES.search(name)


def digest_of(pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()[:32]


def file_digest(path: Path) -> str:
    """Return the digest of a file's content, or nothing if there is no such file."""
    try:
        with path.open("rb", buffering=0) as file:
            return digest_of(iter(lambda: file.read(2**16), b""))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return ""


def _move(source: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    source.replace(to)
