from django.db import models

from pipelines.models.job import Job
from projects.models import Project
from projects.scope import ScopedManager


class Webhook(models.Model):
    """The URL that is told when one of the project's played jobs ends."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="webhook")
    url = models.CharField("URL", max_length=2000)
    sealed = models.TextField(editable=False)  # The key that signs each message.
    grants = models.JSONField(default=dict, editable=False)
    sent_at = models.DateTimeField("last tried", null=True, editable=False)
    error = models.TextField(editable=False)  # Of that try.

    objects = ScopedManager["Webhook"]()

    class Meta:
        ordering = ["project__name"]

    def __str__(self) -> str:
        return self.project.name


class Delivery(models.Model):
    """A message that the webhook has yet to accept. It is made in the transaction that ends the job."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="deliveries")
    body = models.TextField()
    due_at = models.DateTimeField(db_index=True)
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "deliveries"
