"""What a project's file holds."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Model

from pipelines.models.triggers import Domain, Flow, Listener
from pipelines.websites.models import Approval, PageTemplate, Site, SiteDecision
from schedules.models import Schedule

FORMAT = 1
SETTINGS = "project.json"
DOCUMENTS = "documents.jsonl"
CONTENT = "content/"  # The bytes of resources and documents, each under its SHA-256.
DOCUMENT_FIELDS = ("media_type", "charset", "metadata", "collections", "content", "source", "source_type")


@dataclass(frozen=True)
class Kind:
    """Rows that travel as the values of their fields. By its `key`, a second import finds a row again."""

    model: type[Model]
    key: str
    others: str

    @property
    def fields(self) -> list[str]:
        return f"{self.key} {self.others}".split()

    def values_of(self, row: Model) -> dict[str, Any]:
        return {name: getattr(row, name) for name in self.fields}


SCHEDULES = Kind(Schedule, "name", "starts_at ends_at interval_seconds timezone enabled notify")
DOMAINS = Kind(Domain, "name", "description scope uri depth")
LISTENERS = Kind(Listener, "task uri", "on_created on_updated on_deleted")
FLOWS = Kind(Flow, "entity name", "")
TEMPLATES = Kind(PageTemplate, "name", "signature samples learnt_rules own_rules uri_pattern marker")
SITE = Kind(Site, "", "start_url created_at options kept_blocks")
DECISIONS = Kind(SiteDecision, "source", "action url user decided_at")
APPROVALS = Kind(Approval, "version user", "source note approved_at")
