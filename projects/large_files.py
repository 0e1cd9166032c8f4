"""Content that is too large to hold in memory, such as a film.

Content is bytes up to CPF_MAX_DOCUMENT_MB, and a `LargeFile` from there to CPF_MAX_FILE_MB. The functions here take
either, so code that only moves content need not know which it has.
"""

import os
import time
import weakref
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from tempfile import TemporaryFile
from typing import IO
from zlib import crc32

from django.conf import settings

from projects.errors import CpfError

PIECE_BYTES = 2**21  # Stored parts have this size too, so it must not change.


class LargeFile:
    """Bytes that are read a piece at a time. As with bytes, `len` gives their size, and `[:n]` their start."""

    moved_at = 0.0  # When this process last read a piece of any. Work that keeps reading them has not hung.
    size: int

    def _read(self) -> Iterator[bytes]:
        raise NotImplementedError

    def _read_all(self) -> bytes:
        return b"".join(self.pieces())

    def pieces(self) -> Iterator[bytes]:
        for piece in self._read():
            LargeFile.moved_at = time.monotonic()
            yield piece

    def as_content(self) -> "Content":
        """Return the bytes if they are few enough to hold, and else the file itself."""
        return self if self.size > settings.CPF_MAX_DOCUMENT_BYTES else self._read_all()

    @cached_property
    def sums(self) -> tuple[str, int]:
        """Return the SHA-256 and the CRC-32."""
        digest, crc = sha256(), 0
        for piece in self.pieces():
            digest.update(piece)
            crc = crc32(piece, crc)
        return digest.hexdigest(), crc

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, start: slice) -> bytes:
        return next(self.pieces())[start]


Content = bytes | LargeFile


class LocalFile(LargeFile):
    """An open file, which is closed when nothing refers to it any more."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.size = file, os.fstat(file.fileno()).st_size
        weakref.finalize(self, file.close)

    def _read(self) -> Iterator[bytes]:
        for start in range(0, self.size, PIECE_BYTES):
            yield os.pread(self.file.fileno(), PIECE_BYTES, start)

    def _read_all(self) -> bytes:
        return os.pread(self.file.fileno(), self.size, 0)  # Joining the pieces would take twice the memory.


def temporary_file() -> IO[bytes]:
    """Return a file with no name, which no kill can leave behind. It is not in /tmp, which is often memory."""
    return TemporaryFile(buffering=0, dir=os.environ.get("TMPDIR") or settings.CPF_HOME)


def max_file_bytes() -> int:
    return int(max(settings.CPF_MAX_FILE_BYTES, settings.CPF_MAX_DOCUMENT_BYTES))


def read_content(file: IO[bytes], size: int, name: str) -> Content:
    """Return what a file of this size holds. A large one is copied, so that it cannot change while it is in use."""
    if size <= settings.CPF_MAX_DOCUMENT_BYTES:
        return file.read(size)
    if size > (limit := max_file_bytes()):
        raise CpfError(f"{name} has {size:,} bytes, and the limit for a file is {limit >> 20} MB (CPF_MAX_FILE_MB).")
    copy = temporary_file()
    with open(copy.fileno(), "wb", closefd=False) as buffered:
        buffered.writelines(file.read(min(PIECE_BYTES, size - start)) for start in range(0, size, PIECE_BYTES))
    return LocalFile(copy)


def pieces(content: Content) -> Iterable[bytes]:
    return content.pieces() if isinstance(content, LargeFile) else [content]


def base64_pieces(content: Content) -> Iterator[bytes]:
    rest = b""
    for piece in pieces(content):
        end = len(rest := rest + piece) // 3 * 3
        yield b64encode(rest[:end])
        rest = rest[end:]
    yield b64encode(rest)


def json_line_with(fields: bytes, content: Content) -> Iterator[bytes]:
    """Yield in pieces a line with this JSON object, to which the content is added as `content_base64`."""
    yield fields[:-1] + b',"content_base64":"'
    yield from base64_pieces(content)
    yield b'"}\n'


def checksum(content: Content) -> int:
    return content.sums[1] if isinstance(content, LargeFile) else crc32(content)


def whole(content: Content) -> bytes:
    """Return the content for a use that needs all of it in memory, which a large file refuses."""
    if isinstance(content, LargeFile):
        raise CpfError(
            f"The content has {content.size:,} bytes, and no more than "
            f"{settings.CPF_MAX_DOCUMENT_BYTES >> 20} MB can be read as a whole (CPF_MAX_DOCUMENT_MB)."
        )
    return content
