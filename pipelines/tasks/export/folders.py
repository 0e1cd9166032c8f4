"""A file for each document."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path, PurePosixPath
from unicodedata import normalize
from urllib.parse import unquote

import orjson

from pipelines.exports.folder import SET_ASIDE, FolderRecord, OwnedFolder, Staging, file_digest, is_inside
from pipelines.exports.ownership import is_spared, must_spare, own_export, publish_folder, spare
from pipelines.exports.places import default_folder
from pipelines.formats.media_types import MEDIA_TYPES, media_type_of
from pipelines.sdk import PathField, Project
from pipelines.tasks.export.base import ExportOptions, ExportTask, version_of
from projects.db.storable import storable_json
from projects.models import Version

INDEX = ".cpf-documents.jsonl"
MAX_DEPTH, MAX_FOLDER_BYTES, MAX_NAME_BYTES = 10, 60, 150
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.|[. ]$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_EXTENSIONS = {media_type: extension for extension, media_type in reversed(MEDIA_TYPES.items())} | {
    "text/html": ".html", "application/xhtml+xml": ".xhtml", "text/plain": ".txt", "text/markdown": ".md",
    "application/xml": ".xml", "text/xml": ".xml", "image/jpeg": ".jpg", "application/octet-stream": "",
}  # fmt: skip


class Paths:
    """Gives each URI a relative path that any file system accepts, and that no other has, in any letter case.

    A path that was given out before stays its URI's, even while that is not exported.
    """

    def __init__(self, earlier: Mapping[str, str] = {}) -> None:
        self.given = {uri: path for uri, path in earlier.items() if is_inside(path)}
        self.is_folder = {SET_ASIDE: False}
        for path in self.given.values():
            self.is_folder |= {_key(str(folder)): True for folder in PurePosixPath(path).parents} | {_key(path): False}

    def give(self, uri: str, media_type: str) -> str:
        path, mark, query = re.sub(r"^[a-zA-Z][\w+.-]*://([^/?]*)", r"\1/", uri).partition("?")
        *folders, name = path.split("/")
        name = unquote(name) or "index"
        stem, extension = os.path.splitext(name)  # noqa: PTH122
        if len(extension) > 10 or not extension[1:].isalnum():
            stem, extension = name, ""
        if media_type_of(extension) != media_type and (fitting := _EXTENSIONS.get(media_type)):
            stem, extension = stem if extension.lower() in MEDIA_TYPES else name, fitting
        if uri in self.given and self.given[uri].endswith(extension):
            return self.given[uri]
        above = ""
        for folder in [each for each in folders if each][:MAX_DEPTH]:
            above = self._claim(above + _safe(unquote(folder), MAX_FOLDER_BYTES), "", folder, is_folder=True) + "/"
        stem = above + _safe(stem + mark + unquote(query), MAX_NAME_BYTES)
        self.given[uri] = self._claim(stem, extension, uri, is_folder=False)
        return self.given[uri]

    def _claim(self, stem: str, extension: str, seed: str, *, is_folder: bool) -> str:
        path = stem + extension
        while (key := _key(path)) in self.is_folder and not (is_folder and self.is_folder[key]):
            seed = blake2b(seed.encode(errors="replace"), digest_size=4).hexdigest()
            path = f"{stem}-{seed}{extension}"
        self.is_folder[key] = is_folder
        return path


def _key(path: str) -> str:
    return normalize("NFC", path).casefold()


def _safe(name: str, limit: int) -> str:
    name = _UNSAFE.sub("_", name.encode(errors="replace")[:limit].decode(errors="ignore"))
    return f"_{name}" if _DEVICE.match(name) else name


class DocumentFolder(OwnedFolder[FolderRecord]):
    record_type = FolderRecord

    def __init__(self, root: Path, source_id: int) -> None:
        super().__init__(root)
        self.source_id = source_id
        # Hidden itself, so that whatever collects every file below the folder does not take it for a document.
        self.record_path = self.record_path.with_name(f".{self.record_path.name}")

    def record(self) -> FolderRecord | None:
        return super().record() or self._from_index()

    def _from_index(self) -> FolderRecord | None:
        """Return the record of an export by version 0.1.0, which left only the index. Its versions tell the rest."""
        try:
            with (self.root / INDEX).open("rb") as index:
                listed = {each["uri"]: (each["path"], each["version"]) for each in map(orjson.loads, index)}
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return None
        record = FolderRecord("", files={INDEX: file_digest(self.root / INDEX)})
        for uri, (path, _) in listed.items():
            record.targets[uri], record.digests[uri], record.files[path] = path, "", ""
        versions = Version.objects.filter(document__project=self.source_id)
        for uri, number, *digests in versions.values_list("document__uri", "number", "content", "source").iterator():
            if uri in listed and listed[uri][1] == number:
                content, source = (digest[:32] for digest in digests)
                path = listed[uri][0]
                record.digests[uri], record.files[path], record.pending[path] = content, content, [source]
        return record.checked(self.root / INDEX)


class ExportToFolder(ExportTask):
    """Export each document as a file, at a path made from its URI.

    The files appear when the job finishes, in a folder that is empty or the project's earlier export. A file that you
    have changed there is kept, or moved to `set-aside/`. `.cpf-documents.jsonl` gives each file's URI and metadata.
    Links are not rewritten.
    """

    name = "export-folder"

    class Options(ExportOptions):
        path = PathField(
            "exports", required=False, help_text="The folder, under exports/SLUG/. By default, exports/SLUG-documents."
        )
        field_order = ["path"]

    def open(self) -> None:
        super().open()
        self.options["path"] = self.options["path"] or default_folder(self.job, "documents")

    def run(self, project: Project) -> None:
        with self.writing() as target:
            self.refuse_own_input(target)
            folder = DocumentFolder(target, self.selector.source.id)
            earlier = folder.earlier()
            if earlier and must_spare(self.job, own_export(project.id, target, earlier.project)):
                spare(self, target)
                return
            record = replace(earlier or FolderRecord(""), project=project.name, job_id=self.job.id, pending={})
            self.job.draft(folder.staging(self.job.id).root)
            staging, paths = folder.begin(self.job.id, record), Paths(record.targets)
            staging.write(INDEX, self._write(staging, paths))
            self.guard(record.digests, target)
            staging.seal(replace(record, targets=paths.given, digests=self.digests))

    def publish(self) -> None:
        with self.writing() as target:
            if not is_spared(self, target):
                publish_folder(self, DocumentFolder(target, self.selector.source.id), self.job.id)

    def _write(self, staging: Staging[FolderRecord], paths: Paths) -> Iterator[str]:
        """Write each document's file, and yield its line of the index."""
        for document in self.documents():
            staging.write(path := paths.give(document.uri, document.media_type), document.pieces())
            facts = {"path": path, "uri": document.uri, "media_type": document.content_type}
            more = {"version": version_of(document), "metadata": document.metadata}
            yield storable_json(facts | more | {"collections": document.collections}) + "\n"
