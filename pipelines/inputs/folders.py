"""Opening a folder or a zip archive, and choosing among its files."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISLNK
from typing import IO
from urllib.parse import unquote
from zipfile import ZipInfo

from django import forms

from pipelines.formats.archives import LITTER, open_archive, read_any_file, read_member
from pipelines.sdk import ItemError, JobError, ListField, PathField, PatternField
from projects.db.storable import storable_uri
from projects.large_files import Content

CLOCK_SECONDS = 2  # Some file systems record times no finer than this.


class Folder:
    """A folder's files by their relative paths, or a single file by its name."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.root = self.path if path.is_dir() else self.path.parent

    def names(self) -> Iterator[tuple[str, str]]:
        """Yield each name, with the reason to leave it out if there is one."""
        return self._names(self.root, "") if self.path == self.root else iter([(self.path.name, "")])

    def _names(self, folder: Path, above: str) -> Iterator[tuple[str, str]]:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name = above + entry.name
            if entry.is_symlink() and not (entry.is_file() and Path(entry).resolve().is_relative_to(self.root)):
                yield name, "a link, and not to a file in the folder"
            elif not entry.is_dir():
                yield name, "" if entry.is_file() else "not a regular file"
            elif os.access(entry, os.R_OK | os.X_OK):
                yield from self._names(Path(entry), f"{name}/")
            else:
                yield name, ""  # It fails when it is read, and so shows in the report.

    def read(self, name: str) -> Content:
        return read_any_file(self._path_of(name))

    def stamp(self, name: str) -> str:
        """Return what changes whenever the file does. A file that was written just now has no stamp yet."""
        with suppress(OSError):
            found = self._path_of(name).stat()
            if not 0 <= time.time() - max(found.st_mtime, found.st_ctime) < CLOCK_SECONDS:
                return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
        return ""

    def _path_of(self, name: str) -> Path:
        path = self.root / name
        if not os.path.lexists(path):
            path = self.root / unquote(name, errors="surrogatepass")  # A URI escapes bytes that are not UTF-8.
        if not (path := path.resolve()).is_relative_to(self.path):
            raise ItemError(f"{name} lies outside the folder.")
        return path

    def close(self) -> None:
        pass


class Zip:
    """The same, for an archive."""

    def __init__(self, source: Path | IO[bytes], name: str, max_bytes: int | None = None) -> None:
        self.archive = open_archive(source, name, max_bytes)
        files = (member for member in self.archive.infolist() if not member.filename.endswith(("/", "\\")))
        self.members = {_name_of(member): member for member in files}

    def names(self) -> Iterator[tuple[str, str]]:
        for name, member in sorted(self.members.items()):
            if name.startswith("/") or name[1:3] == ":/" or ".." in name.split("/"):
                yield name, "its path leads out of the archive"
            else:
                yield name, "a link, and not to a file in the folder" if S_ISLNK(member.external_attr >> 16) else ""

    def read(self, name: str) -> bytes:
        if name not in self.members:
            raise ItemError(f"The archive has no file {name}.")
        return read_member(self.archive, self.members[name])

    def stamp(self, name: str) -> str:
        return ""  # Reading a member costs no more than reading its stored copy.

    def close(self) -> None:
        self.archive.close()


def _name_of(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & 0x800:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


def open_files(path: Path) -> Folder | Zip:
    if not path.exists():
        raise JobError(f"There is no folder or file {path}.")
    return Zip(path, path.name) if path.suffix.lower() == ".zip" and path.is_file() else Folder(path)


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part in LITTER for part in name.split("/"))


class FilesOptions(forms.Form):
    path = PathField("imports", help_text="A folder, a zip archive or a single file, under imports/.")
    include = ListField(PatternField(), help_text="Take only files whose relative path matches one of these patterns.")
    exclude = ListField(PatternField(), help_text="Leave out files whose relative path matches one of these patterns.")


def is_wanted(name: str, options: dict[str, list[re.Pattern[str]]]) -> bool:
    name = storable_uri(name)
    included = not options["include"] or any(pattern.search(name) for pattern in options["include"])
    return included and not any(pattern.search(name) for pattern in options["exclude"])
