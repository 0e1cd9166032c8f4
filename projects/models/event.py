from django.db import models
from django.utils import timezone

from projects.models.project import Project
from projects.scope import ScopedManager


class Event(models.Model):
    """Something that a user did to a project. `projects.events` writes these."""

    # The events of a deleted project stay, so that the last of them can say who deleted it.
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="events", db_index=False)
    time = models.DateTimeField(default=timezone.now)
    user = models.CharField(max_length=200)
    kind = models.CharField(max_length=40)  # Of the thing, such as document, secret or job.
    name = models.TextField()  # The thing's.
    action = models.TextField()

    objects = ScopedManager["Event"]()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["project", "id"], name="event_order")]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
