"""The URL map of each target: what becomes of every address of the old site."""

from django.db import models

from pipelines.websites.models.entry import Entry, EntryField
from pipelines.websites.models.inventory import Reason
from pipelines.websites.models.site import Site
from projects.scope import ScopedManager


class SiteMigration(models.Model):
    """The latest plan for moving a site to one target. Planning for that target again replaces it."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="migrations", db_index=False)
    job_id = models.BigIntegerField()
    target = models.CharField(max_length=20)
    folder = models.TextField()
    site_name = models.TextField(blank=True)  # If empty, the home page's title serves.
    site_url = models.TextField()  # Where the new site will be. This and the next end with a slash.
    media_url = models.TextField()
    urls = models.JSONField(default=dict)  # By old URL, every new URL that was ever given out.
    layout = models.TextField(blank=True)  # The project's own, if it replaces the layout of HTML pages.
    menu = models.JSONField(null=True)  # The site's `own_menu`, as it was when this was planned.
    notices = models.JSONField(default=list)  # For the top of the report.
    account = models.JSONField(default=dict)  # What became of the things on its pages, once they are written.
    published_at = models.DateTimeField(null=True)

    objects = ScopedManager["SiteMigration"]()

    class Meta:
        db_table = "projects_migration"
        ordering = ["-job_id"]
        constraints = [models.UniqueConstraint(fields=["site", "target"], name="site_target")]

    def __str__(self) -> str:
        return f"{self.site} to {self.target}"

    def old_urls(self) -> models.QuerySet["MappedUrl"]:
        """Return the rows that totals count: those of the old site, without the crawl's own probes."""
        return self.addresses.exclude(source_url="").exclude(reason_code=Reason.PROBE)


class MappedUrl(models.Model):
    """One URL of the old site and its fate, or a section or listing that the new site needs and the old one lacked."""

    class Status(models.TextChoices):
        MIGRATED = "migrated"
        MERGED = "merged"
        REDIRECTED = "redirected"
        DROPPED = "dropped"
        FAILED = "failed"

    class Kind(models.TextChoices):
        PAGE = "page"
        FILE = "file"
        SECTION = "section"
        LISTING = "listing"  # Like a feed, it is made anew from the entries, and none of its old content is used.
        FEED = "feed"
        NOTHING = "nothing"  # No content was stored for the URL.

    class Change(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        REMOVED = "removed"

    migration = models.ForeignKey(SiteMigration, models.CASCADE, related_name="addresses")
    source_url = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NOTHING)
    status = models.CharField(max_length=10, choices=Status, default=Status.MIGRATED)
    reason_code = models.CharField(max_length=30, blank=True)  # A `Reason`, which `reason` puts into words.
    reason = models.TextField(blank=True)
    target_url = models.TextField(blank=True)
    target_path = models.TextField(blank=True)
    # Where links go when there is no target: the URL itself if it was only left out, or where it redirects to.
    elsewhere = models.TextField(blank=True)
    title = models.TextField(blank=True)
    referrers = models.TextField(blank=True)  # Like `anchors`, one to a line.
    anchors = models.TextField(blank=True)
    digest = models.CharField(max_length=64, blank=True)
    version = models.CharField(max_length=32, blank=True)  # Of all that an approval of the page is about.
    links = models.PositiveIntegerField(default=0)  # How many of the new site's pages linked to it.
    change = models.CharField(max_length=10, choices=Change, blank=True)
    review = models.TextField(blank=True)  # What a person should look at.
    position = models.PositiveIntegerField(default=0)  # Among its parent's children.
    entry: Entry = EntryField(default=Entry, db_column="facts")  # type: ignore[assignment]
    measures = models.JSONField(default=dict)  # What was measured of the page, for the sign-off.

    class Meta:
        db_table = "projects_address"
        verbose_name = "mapped URL"

    def __str__(self) -> str:
        return self.source_url or self.target_url

    def settle(self, status: str, reason: str = "", detail: str = "") -> None:
        """Set the URL's fate. `detail` follows the reason's own words."""
        self.status, self.reason_code, self.reason = status, reason, (Reason(reason).label if reason else "") + detail

    # Planning asks these of every URL many times over, and naming an enumeration's member would triple their cost.
    @property
    def is_written(self) -> bool:
        """Whether the new site has a page or a file for it."""
        return self.status == "migrated"

    @property
    def is_page(self) -> bool:
        return self.kind in ("page", "section", "listing")

    @property
    def is_post(self) -> bool:
        return self.kind == "page" and self.entry.type == "post"

    @property
    def is_carried_over(self) -> bool:
        """Whether the new site has the URL's own stored content, as against something that the target makes."""
        return self.status == "migrated" and self.kind in ("page", "file")
