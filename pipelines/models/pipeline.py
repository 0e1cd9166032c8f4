from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.db import models

from pipelines.sdk.definition import Definition
from projects.errors import NotFoundError
from projects.models import Project
from projects.scope import Scope, ScopedManager


class PipelineManager(ScopedManager["Pipeline"]):
    def rules(self) -> dict[str, Callable[[Scope], Any]]:
        return {"pk": self._visible}

    @staticmethod
    def _visible(scope: Scope) -> list[int]:
        from pipelines.sharing import visible_pipelines

        return visible_pipelines(scope)


class Pipeline(models.Model):
    """Steps joined by outcomes, or a state machine's transitions. It can serve any project."""

    class Kind(models.TextChoices):
        TASK = "task"
        STATE = "state"

    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.TASK)
    description = models.TextField(blank=True)

    objects = PipelineManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def named(cls, name: str) -> "Pipeline":
        if not (found := cls.objects.filter(name=name).first()):
            raise NotFoundError(f"There is no pipeline named {name!r}.")
        return found

    @cached_property
    def current(self) -> "Revision":
        return self.revisions.latest("number")


class Revision(models.Model):
    """An immutable save of a pipeline."""

    pipeline = models.ForeignKey(Pipeline, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    source = models.TextField()
    grants = models.JSONField(default=dict)
    author = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["pipeline", "number"], name="revision_number")]

    def __str__(self) -> str:
        return f"{self.pipeline} revision {self.number}"

    @property
    def definition(self) -> Definition:
        """Of a task pipeline."""
        from pipelines.formats.pipeline_file import parse

        return parse(self.source)


class Attachment(models.Model):
    """A pipeline on a project's panel, with the options that play and schedules use."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="attachments", db_index=False)
    pipeline = models.ForeignKey(Pipeline, models.CASCADE, related_name="attachments")
    options = models.JSONField(default=dict, blank=True)  # A list of texts for each `STEP.OPTION`.
    grants = models.JSONField(default=dict, editable=False)
    log_level = models.CharField(max_length=10, default="info")
    allow_removal = models.BooleanField(
        default=False,
        help_text="Let its jobs remove any number of documents. This suits work that rolls by design, such as a feed.",
    )

    objects = ScopedManager["Attachment"]()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "pipeline"], name="attachment_pipeline")]

    def __str__(self) -> str:
        return f"{self.pipeline} on {self.project}"


class LibraryVersion(models.Model):
    """Python source by its digest. It outlives its library, since a job's plan may name it."""

    digest = models.CharField(max_length=64, primary_key=True)
    source = models.TextField()


class TaskLibrary(models.Model):
    """Tasks whose source is kept in the database, so that every worker has them."""

    name = models.CharField(max_length=200, unique=True)
    version = models.ForeignKey(LibraryVersion, models.PROTECT, related_name="+")
    tasks = models.JSONField(default=list)  # Their names, so that only the libraries that a job uses are run.
    author = models.CharField(max_length=200)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "task libraries"

    def __str__(self) -> str:
        return self.name
