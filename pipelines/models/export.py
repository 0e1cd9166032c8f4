from django.db import models

from projects.models import Project


class Export(models.Model):
    """A file or folder that a project's job wrote. It outlives the project, so that the next one starts afresh."""

    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="exports")
    path = models.TextField()
    key = models.CharField(max_length=32, unique=True)
    job_id = models.BigIntegerField()
    trial = models.BooleanField(default=False)
    # Of a file, as it was written, if that is known. While it is being replaced, either of two may be there.
    digests = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.path
