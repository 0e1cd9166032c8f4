from django.db import models

from projects.models.project import Project
from projects.scope import ScopedManager


class FormerAccess(models.Model):
    """What a member or a limited token could do when it last could steer a project's jobs. See `confinement`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=220)  # Such as `member 7`. It stays when the name changes.
    name = models.CharField(max_length=200)
    role = models.PositiveSmallIntegerField(default=0)  # In the installation.
    readable = models.JSONField(default=list)  # The ids of the projects in which it had a role.

    objects = ScopedManager["FormerAccess"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="former_access_key")]

    def __str__(self) -> str:
        return self.name
