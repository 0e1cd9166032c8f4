"""Where an export's pages and files are: in its staging, or else still in place from the last export."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import orjson

from pipelines.engine.receipts import Receipts
from pipelines.exports.folder import Staging, file_digest
from pipelines.sdk import JobError, ReportRow
from pipelines.websites.account.settling import Accounts
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.targets import Target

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

    def keep(self, digests: Mapping[str, str]) -> set[str]:
        """Note and return those of these old URLs whose files the last export left with the digests that are given."""
        earlier, kept = self.folder.record(), set()
        files, pending = (earlier.files, earlier.pending) if earlier else ({}, {})
        for address in self.site.addresses:
            if (url := address.source_url) in digests:
                name = address.target_path
                if self.site.is_part(address) or (
                    files.get(name) == digests[url] and name not in pending and _has(self.folder.root, name)
                ):
                    kept.add(url)
        (self.root / _KEPT).write_bytes(orjson.dumps(list(kept)))
        return kept

    def gather(self, report: Iterable[ReportRow]) -> dict[str, str]:
        """Take in the digests and accounts of what was written or kept. Return the other URLs, each with the cause."""
        site, unwritten = self.site, {}
        kept = set(orjson.loads(path.read_bytes())) if (path := self.root / _KEPT).exists() else set()
        waiting = {each.source_url: each for each in site.addresses if each.is_carried_over}
        for url, note, _ in self.receipts.notes():
            if url not in waiting or not ((is_new := note.get("plan") == site.migration.pk) or url in kept):
                continue
            if site.is_part(address := waiting[url]):
                self._parts[site.staged_name(address)] = url
            elif _has(self.files if is_new else self.folder.root, address.target_path):
                self.digests[address.target_path] = note["digest"]
            else:
                continue
            del waiting[url]
            if "account" in note:
                self.accounts.add(url, note["account"])
        rows = {row.uri: row for row in report if row.error or "account" in row.origin} if waiting else {}
        for url, address in waiting.items():
            if url in kept:
                raise JobError(f"{address.target_path} was deleted while the job was under way. Run the job again.")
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
