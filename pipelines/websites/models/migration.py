"""The URL map: what became of each address of a site that was migrated."""

from django.db import models

from projects.models.project import Project


class Crawl(models.Model):
    """What a project's documents do not tell of its latest crawl, so that a migration can be repeated offline."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    options = models.JSONField()  # Those that say where it began and how it spelled URLs.
    visits = models.JSONField()  # By URL, for each that gave no fresh document.

    class Meta:
        db_table = "projects_crawl"

    def __str__(self) -> str:
        return f"The crawl of {self.project}"


class Migration(models.Model):
    """A project's latest plan for moving its site. Planning again replaces it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="migration")
    job_id = models.BigIntegerField()
    start_url = models.TextField()
    target = models.CharField(max_length=20)
    folder = models.TextField()
    site_name = models.TextField(blank=True)  # If empty, the home page's title serves.
    site_url = models.TextField()  # Where the new site will be. This and the next end with a slash.
    media_url = models.TextField()
    notices = models.JSONField(default=list)  # For the top of the report.
    published_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "projects_migration"

    def __str__(self) -> str:
        return f"{self.start_url} to {self.target}"


class Address(models.Model):
    """One URL of the old site and its fate, or a section that the new site needs and the old one lacked."""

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
        NOTHING = "nothing"  # No content was stored for the URL.

    class Change(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        REMOVED = "removed"

    migration = models.ForeignKey(Migration, models.CASCADE, related_name="addresses")
    source_url = models.TextField(blank=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.NOTHING)
    status = models.CharField(max_length=10, choices=Status, default=Status.MIGRATED)
    reason = models.TextField(blank=True)
    target_url = models.TextField(blank=True)
    target_path = models.TextField(blank=True)
    # Where links go when there is no target: the URL itself if it was only left out, or where it redirects to.
    elsewhere = models.TextField(blank=True)
    title = models.TextField(blank=True)
    referrers = models.TextField(blank=True)  # Like `anchors`, one to a line.
    anchors = models.TextField(blank=True)
    digest = models.CharField(max_length=64, blank=True)
    change = models.CharField(max_length=10, choices=Change, blank=True)
    review = models.TextField(blank=True)  # What a person should look at.
    position = models.PositiveIntegerField(default=0)  # Among its parent's children.
    # For the writers and the sign-off, from the page's metadata.
    facts = models.JSONField(default=dict)

    class Meta:
        db_table = "projects_address"
        verbose_name_plural = "addresses"

    def __str__(self) -> str:
        return self.source_url or self.target_url

    @property
    def is_written(self) -> bool:
        """Whether the new site has a page or a file for it."""
        return self.status == self.Status.MIGRATED

    @property
    def is_page(self) -> bool:
        return self.kind in (self.Kind.PAGE, self.Kind.SECTION)
