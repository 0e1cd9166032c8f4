"""What was found when a deployed site was checked against its export."""

from django.db import models
from django.utils import timezone

from pipelines.websites.models.migration import SiteMigration
from pipelines.websites.models.site import Site
from projects.db.storable import storable_text
from projects.scope import ScopedManager


class Verification(models.Model):
    """One check of a deployed site. It speaks only for the export that it was made against."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="verifications")
    export_job_id = models.BigIntegerField()  # The job that planned that export.
    against = models.TextField()  # The root of the deployed site.
    checked = models.JSONField()  # How many pages, files and redirects.
    faults = models.JSONField()  # Pairs of a URL and what is wrong with it.
    user = models.CharField(max_length=200, blank=True)
    verified_at = models.DateTimeField(default=timezone.now)

    objects = ScopedManager["Verification"]()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.against

    @property
    def summary(self) -> str:
        checked = ", ".join(f"{self.checked[kind]:,} {kind}" for kind in ("pages", "files", "redirects"))
        return f"Checked {checked}: {f'{len(self.faults):,} wrong' if self.faults else 'all right'}."

    @property
    def listed_faults(self) -> list[dict[str, str]]:
        return [{"url": url, "fault": fault} for url, fault in self.faults]

    def save_for(self, migration: SiteMigration, user: str) -> None:
        self.site_id, self.export_job_id, self.user = migration.site_id, migration.job_id, user
        self.faults = [list(map(storable_text, fault)) for fault in self.faults]
        self.save()
