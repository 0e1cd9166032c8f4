"""A migration's export folder, whose record also has the site, the target and a copy of the decisions."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pipelines.exports import folder
from pipelines.exports.folder import FolderRecord, OwnedFolder
from pipelines.http.urls import folder_of
from pipelines.websites.models import SiteMigration
from projects.errors import CpfError


@dataclass
class ExportRecord(FolderRecord):
    start_url: str
    target: str
    site_url: str = ""
    media_url: str = ""
    # By source URL: each decision's action and URL, and a digest of the entry that was last written.
    decisions: dict[str, list[str]] = field(default_factory=dict)
    entries: dict[str, str] = field(default_factory=dict)


Staging = folder.Staging[ExportRecord]


class ExportFolder(OwnedFolder[ExportRecord]):
    record_type = ExportRecord

    @classmethod
    def of(cls, migration: SiteMigration) -> Self:
        return cls(Path(migration.folder))

    def check(self, start_url: str, target: str) -> ExportRecord | None:
        """Return the earlier export's record, if there is one. Refuse a folder that holds anything else."""
        record = self.earlier()
        if record and (folder_of(record.start_url), record.target) != (folder_of(start_url), target):
            raise CpfError(
                f"{self.root} holds an export of {record.start_url} to {record.target}. Choose an empty folder."
            )
        return record
