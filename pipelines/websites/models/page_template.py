from typing import Any

from django.db import models

from pipelines.websites.models.site import Site
from projects.models.project import Project
from projects.scope import ScopedManager

UNCLASSIFIED = "unclassified"


class PageTemplate(models.Model):
    """A layout that pages share, with the rules that take such a page apart.

    Learning writes `signature`, `samples` and `learnt_rules`, and never touches what the user wrote.
    A template that was defined by hand has no signature.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="page_templates", db_index=False)
    name = models.CharField(max_length=100)
    former_names = models.JSONField(default=list, editable=False)  # Pages have these until they are classified again.
    signature = models.JSONField(default=list, editable=False)
    samples = models.JSONField(default=list, editable=False)
    learnt_rules = models.JSONField(default=dict, editable=False)
    own_rules = models.JSONField(null=True, editable=False)
    uri_pattern = models.CharField(
        "URI pattern", max_length=500, blank=True, help_text="A regular expression, searched for in a page's URI."
    )
    marker = models.CharField(max_length=500, blank=True, help_text="A selector for an element that its pages have.")

    objects = ScopedManager["PageTemplate"]()

    class Meta:
        db_table = "projects_pagetemplate"
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="page_template_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def rules(self) -> dict[str, Any]:
        rules: dict[str, Any] = self.learnt_rules if self.own_rules is None else self.own_rules
        return rules

    @property
    def field_rules(self) -> list[tuple[str, list[str]]]:
        """The title's first."""
        return sorted(self.rules.get("fields", {}).items(), key=lambda rule: (rule[0] != "title", rule[0]))

    @property
    def is_learnt(self) -> bool:
        return bool(self.signature)

    @property
    def is_edited(self) -> bool:
        return self.own_rules is not None or bool(self.uri_pattern or self.marker)

    def discard_edits(self) -> None:
        """Discard what the user wrote: a learnt template's corrections, or the whole of one defined by hand."""
        Site.note_edited_rules(self.project_id)
        if not self.is_learnt:
            self.delete()
            return
        self.own_rules, self.uri_pattern, self.marker = None, "", ""
        self.save(update_fields=["own_rules", "uri_pattern", "marker"])
