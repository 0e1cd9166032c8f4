"""A file for each document."""

import os
import re
from hashlib import blake2b
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

import orjson

from pipelines.formats.archives import LITTER
from pipelines.formats.media_types import MEDIA_TYPES, media_type_of
from pipelines.sdk import JobError, PathField, Project
from pipelines.tasks.export.base import Export, ExportOptions, version_of
from projects.db.storable import storable_json

INDEX = ".cpf-documents.jsonl"
MAX_DEPTH, MAX_FOLDER_BYTES, MAX_NAME_BYTES = 10, 60, 150
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_EXTENSIONS = {media_type: extension for extension, media_type in reversed(MEDIA_TYPES.items())} | {
    "text/html": ".html", "application/xhtml+xml": ".xhtml", "text/plain": ".txt", "text/markdown": ".md",
    "application/xml": ".xml", "text/xml": ".xml", "image/jpeg": ".jpg", "application/octet-stream": "",
}  # fmt: skip


class Paths:
    """Gives each URI a relative path that any file system accepts, and that no other has, in any letter case."""

    def __init__(self) -> None:
        self.is_folder: dict[str, bool] = {}

    def give(self, uri: str, media_type: str) -> str:
        path, mark, query = re.sub(r"^[a-zA-Z][\w+.-]*://([^/?]*)", r"\1/", uri).partition("?")
        *folders, name = path.split("/")
        name = unquote(name) or "index"
        stem, extension = os.path.splitext(name)  # noqa: PTH122
        if len(extension) > 10 or not extension[1:].isalnum():
            stem, extension = name, ""
        if media_type_of(extension) != media_type and (fitting := _EXTENSIONS.get(media_type)):
            stem, extension = stem if extension.lower() in MEDIA_TYPES else name, fitting
        above = ""
        for folder in [each for each in folders if each][:MAX_DEPTH]:
            above = self._claim(above + _safe(unquote(folder), MAX_FOLDER_BYTES), "", folder, is_folder=True) + "/"
        return self._claim(above + _safe(stem + mark + unquote(query), MAX_NAME_BYTES), extension, uri, is_folder=False)

    def _claim(self, stem: str, extension: str, seed: str, *, is_folder: bool) -> str:
        path = stem + extension
        while (key := normalize("NFC", path).casefold()) in self.is_folder and not (is_folder and self.is_folder[key]):
            seed = blake2b(seed.encode(errors="replace"), digest_size=4).hexdigest()
            path = f"{stem}-{seed}{extension}"
        self.is_folder[key] = is_folder
        return path


def _safe(name: str, limit: int) -> str:
    name = _UNSAFE.sub("_", name.encode(errors="replace")[:limit].decode(errors="ignore"))
    return f"_{name}" if _DEVICE.match(name) else name


class ExportFolder(Export):
    """Export each document as a file, at a path made from its URI.

    The folder appears, or replaces an earlier export, only once it is complete. One that holds other files is refused.
    In it, `.cpf-documents.jsonl` gives each file's URI and metadata. Links are not rewritten.
    """

    name = "export-folder"

    class Options(ExportOptions):
        path = PathField("exports", help_text="The folder, under exports/.")
        field_order = ["path"]

    def run(self, project: Project) -> None:
        target = self.options["path"].resolve()
        with self.drafting(target) as draft:
            _refuse_others_files(target)
            self._write(draft / "new")
            _refuse_others_files(target)
            # No portable call swaps two folders. If the worker is killed between these, the step runs again.
            if target.exists():
                target.rename(draft / "old")
            try:
                (draft / "new").rename(target)
            finally:
                if (draft / "old").exists() and not target.exists():
                    (draft / "old").rename(target)

    def _write(self, folder: Path) -> None:
        folder.mkdir()
        paths = Paths()
        with (folder / INDEX).open("w", encoding="utf-8") as index:
            for document in self.documents():
                file = folder / (path := paths.give(document.uri, document.media_type))
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(document.content)
                facts = {"path": path, "uri": document.uri, "media_type": document.content_type}
                more = {"version": version_of(document), "metadata": document.metadata}
                index.write(storable_json(facts | more | {"collections": document.collections}) + "\n")


def _refuse_others_files(folder: Path) -> None:
    if folder.is_file():
        raise JobError(f"{folder} is a file. Name a folder.")
    try:
        with (folder / INDEX).open("rb") as index:
            ours = {INDEX, *(orjson.loads(line)["path"] for line in index)}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        ours = set()
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name not in ours and path.name not in LITTER and (path.is_symlink() or not path.is_dir()):
            raise JobError(f"{folder} holds {name}, which no export wrote there. Move it, or name an empty folder.")
