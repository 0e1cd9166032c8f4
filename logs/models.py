from django.db import models

from pipelines.models import Job
from pipelines.models.job import LOG_LEVELS
from projects.scope import ScopedManager


class LogEntry(models.Model):
    """A line of a job's log, from the engine or a task."""

    # With no constraint, a line is never refused, whatever becomes of the transaction that made its job.
    job = models.ForeignKey(Job, models.CASCADE, related_name="log", db_index=False, db_constraint=False)
    timestamp = models.DateTimeField()
    level = models.PositiveSmallIntegerField(choices=[(number, name) for name, number in LOG_LEVELS.items()])
    message = models.TextField()
    step = models.TextField(blank=True)
    item_id = models.BigIntegerField(null=True)
    uri = models.TextField(blank=True)
    traceback = models.TextField(blank=True)

    objects = ScopedManager["LogEntry"]()

    class Meta:
        verbose_name_plural = "log entries"
        indexes = [
            # With the level in it, a page of any filter by level is found and counted in the index alone.
            models.Index(fields=["job", "timestamp", "id", "level"], name="log_order"),
            models.Index(fields=["job", "item_id", "timestamp"], name="log_item"),
        ]

    def __str__(self) -> str:
        return self.message
