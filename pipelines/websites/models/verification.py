"""What was found when a deployed site was checked against its export."""

from django.db import models
from django.utils import timezone

from pipelines.websites.models.migration import SiteMigration
from pipelines.websites.models.site import Site
from projects.db.storable import storable_text
from projects.scope import ScopedManager
from projects.wording import counted

KINDS = ("pages", "files", "redirects")


class Verification(models.Model):
    """One check of a deployed site. It speaks only for the export that it was made against."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="verifications")
    export_job_id = models.BigIntegerField()  # The job that planned that export.
    against = models.TextField()  # The root of the deployed site.
    checked = models.JSONField()  # How many pages, files and redirects.
    faults = models.JSONField()  # Each a URL, what is wrong with it, and which of `KINDS` it is.
    user = models.CharField(max_length=200, blank=True)
    verified_at = models.DateTimeField(default=timezone.now)

    objects = ScopedManager["Verification"]()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.against

    @property
    def summary(self) -> str:
        checked = ", ".join(counted(self.checked[kind], kind.removesuffix("s")) for kind in KINDS)
        return f"Checked {checked}: {f'{len(self.faults):,} wrong' if self.faults else 'all right'}."

    @property
    def advice(self) -> str:
        """What to do if most redirects fail, which nearly always has one cause."""
        missing = sum(kind == "redirects" for *_, kind in self.faults)
        if missing < 2 or 2 * missing <= self.checked["redirects"]:
            return ""
        rest = "Every page and file is right, but most" if missing == len(self.faults) else "Most"
        return f"{rest} redirects are missing. Give the server its file from redirects/ in the export."

    @property
    def listed_faults(self) -> list[dict[str, str]]:
        return [{"url": url, "fault": fault} for url, fault, _ in self.faults]

    def save_for(self, migration: SiteMigration, user: str) -> None:
        self.site_id, self.export_job_id, self.user = migration.site_id, migration.job_id, user
        self.faults = [list(map(storable_text, fault)) for fault in self.faults]
        self.save()
