"""What tells the code that this process runs from any other."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

_ROOT = Path(__file__).parents[2]
_STARTED = time.time()


@cache
def code_digest() -> str:
    """Return a digest of our own files, and of the versions of Python and of the installed packages.

    If these have changed since the process began, nobody knows which code it has, and the digest equals no other.
    """
    own, packages = [*_files(_ROOT / "pipelines"), *_files(_ROOT / "projects")], []
    for folder in sys.path:
        with suppress(OSError):
            packages += [each for each in os.scandir(folder) if each.name.endswith(".dist-info")]
    digest = sha256(repr([sys.version, sorted({each.name for each in packages})]).encode())
    for entry in own:
        digest.update(Path(entry).read_bytes())
    return digest.hexdigest() if all(each.stat().st_ctime < _STARTED for each in (*own, *packages)) else uuid4().hex


def _files(folder: Path | os.DirEntry[str]) -> Iterator[os.DirEntry[str]]:
    for entry in sorted(os.scandir(os.fspath(folder)), key=os.fspath):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.name not in ("__pycache__", "migrations", "static"):
            yield from _files(entry)
