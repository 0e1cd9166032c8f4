"""What people have settled about a site. Rows are only added, so that any change can be undone."""

from django.db import models
from django.utils import timezone

from pipelines.websites.models.site import Site
from projects.scope import ScopedManager


class SiteChange(models.Model):
    """One thing that a person did, however many URLs it was about. It is undone as a whole."""

    class Kind(models.TextChoices):
        DECISION = "decision"
        APPROVAL = "approval"
        MENU = "menu"

    site = models.ForeignKey(Site, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=10, choices=Kind)
    summary = models.TextField()
    user = models.CharField(max_length=200, blank=True)
    made_at = models.DateTimeField(default=timezone.now)
    undone_by = models.CharField(max_length=200, blank=True)
    undone_at = models.DateTimeField(null=True)
    earlier_menu = models.JSONField(null=True)  # What an edit of the menu replaced.

    objects = ScopedManager["SiteChange"]()

    class Meta:
        ordering = ["-id"]
        verbose_name = "change"

    def __str__(self) -> str:
        return self.summary


class _Standing(ScopedManager["SiteDecision"]):
    def get_queryset(self) -> models.QuerySet["SiteDecision"]:
        return super().get_queryset().filter(stands=True)


class SiteDecision(models.Model):
    """What a person decided about a URL or a pattern. It holds for every target, until another replaces it."""

    class Action(models.TextChoices):
        KEEP = "keep"
        INCLUDE = "include"  # It keeps many at once, and leaves private pages, duplicates and listings as planned.
        CONVERT = "convert"  # It keeps a document, as a page.
        DROP = "drop"
        MERGE = "merge"
        REDIRECT = "redirect"  # To another host.
        PLACE = "place"  # It only gives the new URL. With none, it takes back an earlier decision.

    # With a constraint, PostgreSQL would look the site up for each of the thousands of rows in a change.
    site = models.ForeignKey(Site, models.CASCADE, related_name="decisions", db_constraint=False)
    source = models.TextField()  # The old URL, or a pattern, which has a `*` and no scheme.
    action = models.CharField(max_length=10, choices=Action)
    url = models.TextField(blank=True)  # The new URL, or for a merge the surviving page's old one.
    user = models.CharField(max_length=200, blank=True)
    decided_at = models.DateTimeField(default=timezone.now)
    change = models.ForeignKey(SiteChange, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    stands = models.BooleanField(default=True)  # It has been neither replaced nor undone.
    exported = models.BooleanField(default=False)  # It stood when the latest export was planned.

    objects = _Standing()
    history = ScopedManager["SiteDecision"]()

    def __str__(self) -> str:
        return f"{self.action} {self.source}"

    @property
    def verb(self) -> str:
        """Its action, in the word that people use for it."""
        return {"include": "keep", "place": "move"}.get(self.action, self.action)


class Approval(models.Model):
    """A person's approval of a new page. It holds while the page has the `version` that they saw."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="approvals", db_constraint=False)
    source = models.TextField()  # The page's old URL.
    version = models.CharField(max_length=32)
    note = models.TextField(blank=True)
    user = models.CharField(max_length=200, blank=True)
    approved_at = models.DateTimeField(default=timezone.now)
    change = models.ForeignKey(
        SiteChange, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )

    objects = ScopedManager["Approval"]()

    def __str__(self) -> str:
        return self.source
