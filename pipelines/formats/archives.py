"""Files and zip archives, read within bounds. Members are read into memory, and never unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from projects.errors import CpfError
from projects.large_files import PIECE_BYTES, Content, read_content

MAX_FILE_BYTES = 100_000_000
# Text shrinks about tenfold, and a bomb a thousandfold. Small archives may do as they like.
MAX_RATIO = 200
MAX_MEMBERS = 500_000
LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}  # What desktops leave in folders.


def open_archive(source: Path | IO[bytes], name: str, max_bytes: int | None = None) -> ZipFile:
    """Open a zip archive, unless it would unpack to more than `max_bytes`, or out of all proportion to its size."""
    try:
        archive = ZipFile(source)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise CpfError(f"{name} is damaged, or is not a zip archive ({error}).") from None
    members = archive.infolist()
    # The file's real size counts, since members can be made to share their compressed bytes.
    packed = source.stat().st_size if isinstance(source, Path) else source.seek(0, 2)
    limit = max(MAX_FILE_BYTES, packed * MAX_RATIO) if max_bytes is None else max_bytes
    if len(members) > MAX_MEMBERS:
        fault = f"has {len(members):,} members, and the limit is {MAX_MEMBERS:,}"
    elif (unpacked := sum(member.file_size for member in members)) > limit:
        fault = f"would unpack to {unpacked:,} bytes, and its limit is {limit:,}"
    elif any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        # Python cannot bound the output of the other methods.
        fault = "uses another compression method than Deflate. Pack it again as an ordinary zip"
    elif any(member.flag_bits & 1 for member in members):
        fault = "is encrypted. Pack it again without a password"
    else:
        return archive
    archive.close()
    raise CpfError(f"{name} {fault}.")


def read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    """Return a member's bytes, unpacking no more than it declares."""
    check_file_size(member.filename, member.file_size)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise CpfError(f"{member.filename} is damaged in its archive ({error}).") from None


def read_file(path: Path) -> bytes:
    """Return the bytes of a regular file that is within the size limit."""
    with _opened(path) as (file, size):
        check_file_size(path.name, size)
        return file.read()


def read_any_file(path: Path) -> Content:
    """Return what a regular file holds, which may be a large file."""
    with _opened(path) as (file, size):
        return read_content(file, size, path.name)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], int]]:
    try:
        if not path.is_file():
            raise CpfError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
        with path.open("rb") as file:
            yield file, path.stat().st_size
    except OSError as error:
        raise CpfError(f"{path} cannot be read: {error.strerror}.") from None


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    """Open a member of known size for writing. A large one is mostly a film, which packing would only slow down."""
    member.compress_type = ZIP_DEFLATED  # Not every program reads a stored member that was written to a stream.
    member._compresslevel = 0 if member.file_size > 8 * PIECE_BYTES else 3  # type: ignore[attr-defined]
    return archive.open(member, "w")


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise CpfError(f"{name} has {size:,} bytes, and the limit for a file is {MAX_FILE_BYTES:,}.")
