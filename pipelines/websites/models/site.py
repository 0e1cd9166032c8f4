"""A migrated site, and what people have decided about it."""

from django.db import models
from django.utils import timezone

from pipelines.websites.models.entry import MenuItem, read_values
from projects.models.project import Project
from projects.scope import ScopedManager


class Site(models.Model):
    """The one site that a project migrates, with all that holds for it whatever the target."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="site")
    start_url = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)  # An entry with no date of its own is dated by this.
    job_id = models.BigIntegerField(null=True)  # Its latest migration.
    options = models.JSONField(default=dict)  # That job's, as STEP.OPTION, which the next one starts from.
    crawled_at = models.DateTimeField(null=True)  # When the inventory was taken. Until then the address may change.
    spelling = models.JSONField(default=dict)  # The crawl's options that say how it spelled URLs.
    partial = models.BooleanField(default=False)  # The crawl was stopped before its end.
    system = models.CharField(max_length=40, blank=True)  # The reader that recognised it, if any did.
    name = models.TextField(blank=True)
    menus = models.JSONField(default=dict)  # Lists of `MenuItem` by name. Every target shows "main".
    own_menu = models.JSONField(null=True)  # The main menu as a person has edited it.
    counts = models.JSONField(default=dict)  # What the system says that it has, such as {"posts": 56}.
    reading = models.JSONField(default=dict)  # What its reader learnt of the site as a whole, when it was last read.
    audited_at = models.DateTimeField(null=True)
    views_note = models.TextField(blank=True)  # How the table of page views was read, and how much of it matched.
    kept_blocks = models.JSONField(default=list)  # Selectors of blocks that stay on every page, whatever its template.
    rules_edited_at = models.DateTimeField(null=True)  # When a template, or the list of kept blocks, last was.

    objects = ScopedManager["Site"]()

    class Meta:
        db_table = "projects_crawl"

    def __str__(self) -> str:
        return self.start_url

    @classmethod
    def crawled(cls, project_id: int | None) -> "Site | None":
        """Return the project's site, if a crawl of it has been recorded."""
        return cls.objects.filter(project=project_id, crawled_at__isnull=False).first()

    @classmethod
    def note_edited_rules(cls, project_id: int) -> None:
        cls.objects.filter(project=project_id).update(rules_edited_at=timezone.now())

    def menu(self, name: str = "main") -> list[MenuItem]:
        return read_values(MenuItem, self.menus.get(name, []))
