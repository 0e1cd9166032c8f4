"""Where an export's pages and files are: in its staging, or else still in place from the last export."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

import orjson

from pipelines.engine.receipts import Receipts
from pipelines.exports.folder import Staging, digest_of, file_digest
from pipelines.sdk import JobError, ReportRow
from pipelines.websites.account.settling import Accounts
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.targets import Target
from projects.large_files import Content, pieces

WRITING = "write {}"  # The work of writing for a target. Its receipts note the `plan`, a `digest` and the `account`.
_KEPT = "kept.json"


class WrittenPages(Staging[ExportRecord]):
    """A plan's staging. Where one file holds every page, each page's part of it is on its receipt."""

    def __init__(self, site: Target) -> None:
        migration = site.migration
        self.site, self.folder = site, ExportFolder.of(migration)
        super().__init__(self.folder.staging(migration.job_id).root, ExportRecord)
        self.receipts = Receipts(migration.site.project_id, WRITING.format(migration.target))
        self.accounts = Accounts()
        self._parts: dict[str, str] = {}  # The old URL of each.

    @cached_property
    def _published(self) -> dict[str, str]:
        """The digest of each file that the last export is known to have left."""
        earlier = self.folder.record()
        return {name: earlier.files[name] for name in earlier.files.keys() - earlier.pending} if earlier else {}

    def _is_in_place(self, name: str, digest: str) -> bool:
        return self._published.get(name) == digest and _has(self.folder.root, name)

    def put(self, name: str, content: Content) -> str:
        """Write a file, unless the last export left the same, and return its digest."""
        if name in self._published and self._is_in_place(name, digest := digest_of(pieces(content))):
            return digest
        return self.write(name, pieces(content))

    def keep(self, digests: Mapping[str, str]) -> set[str]:
        """Note and return those of these old URLs whose files the last export left with the digests that are given."""
        kept = {
            url
            for each in self.site.addresses
            if (url := each.source_url) in digests
            and (self.site.is_part(each) or self._is_in_place(each.target_path, digests[url]))
        }
        (self.root / _KEPT).write_bytes(orjson.dumps(list(kept)))
        return kept

    def gather(self, report: Iterable[ReportRow]) -> dict[str, str]:
        """Take in the digests and accounts of what was written or kept. Return the other URLs, each with the cause."""
        site, unwritten = self.site, {}
        kept = set(orjson.loads(path.read_bytes())) if (path := self.root / _KEPT).exists() else set()
        waiting = {each.source_url: each for each in site.addresses if each.is_carried_over}
        for url, note, _ in self.receipts.notes():
            if url not in waiting or not (note.get("plan") == site.migration.pk or url in kept):
                continue
            if site.is_part(address := waiting[url]):
                self._parts[site.staged_name(address)] = url
            elif self._is_in_place(address.target_path, note["digest"]) or _has(self.files, address.target_path):
                self.digests[address.target_path] = note["digest"]
            else:
                raise JobError(f"{address.target_path} was deleted while the job was under way. Run the job again.")
            del waiting[url]
            if "account" in note:
                self.accounts.add(url, note["account"])
        rows = {row.uri: row for row in report if row.error or "account" in row.origin} if waiting else {}
        for url, address in waiting.items():
            # A job that an earlier version began has files with no receipts, and their accounts in its report.
            if digest := file_digest(self.files / (name := site.staged_name(address))):
                self.digests[name] = digest
                if url in rows and "account" in rows[url].origin:
                    self.accounts.add(url, rows[url].origin["account"])
            else:
                unwritten[url] = rows[url].error if url in rows else "It did not reach write-page."
        return unwritten

    def read(self, name: str) -> str:
        part = self.receipts.content(self._parts[name]) if name in self._parts else None
        return super().read(name) if part is None else part.decode()


def _has(folder: Path, name: str) -> bool:
    return os.path.isfile(f"{folder}/{name}")  # noqa: PTH113 (a Path would triple the cost)
