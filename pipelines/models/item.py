"""A job's items, and what else its workers note of them."""

from typing import Any, Self

import orjson
from django.db import models
from django.db.models import Q
from django.db.models.functions import StrIndex

from pipelines.models.job import Job
from projects.scope import ScopedManager


class WorkItemQuerySet(models.QuerySet["WorkItem"]):
    def report(self) -> Self:
        """Return content items, oldest first, without the engine's own rows."""
        return self.filter(control=False).defer("payload").order_by("id")

    def through(self, step: str, outcome: str | None = None) -> Self:
        passed = orjson.dumps([step] if outcome is None else [step, outcome]).decode()
        # On SQLite, `contains` would ignore case.
        place = StrIndex("trail", models.Value(passed[:-1] + ","))
        return self.alias(place=place).filter(place__gt=0)


WorkItemManager = ScopedManager.from_queryset(WorkItemQuerySet)


class WorkItem(models.Model):
    """A unit of work, and then its row in the report."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    job = models.ForeignKey(Job, models.CASCADE, related_name="items", db_index=False)
    stage = models.PositiveIntegerField(db_default=0)
    # It stands for a per-project step or a selector's own run, and is deleted when that is done.
    control = models.BooleanField(db_default=False)
    uri = models.TextField()
    # A second row with the same key is not added. Triggered items give theirs up once they run.
    key = models.CharField(max_length=32, null=True)
    origin = models.JSONField(default=dict)
    payload = models.BinaryField(null=True)  # What the selector gave besides the URI, until the item is done.

    status = models.CharField(max_length=10, choices=Status, db_default="waiting")
    lease = models.BigIntegerField(null=True)
    not_before = models.FloatField(db_default=0)
    attempts = models.PositiveIntegerField(db_default=0)  # Times postponed.
    # Above 0 the item is done alone, since a worker died with it.
    crash_score = models.PositiveIntegerField(db_default=0, db_column="losses")
    hops = models.PositiveIntegerField(db_default=0)  # Writes that led to it, one causing the next.

    bin = models.TextField(db_default="")
    effect = models.CharField(max_length=20, db_default="")  # What its last write did.
    error = models.TextField(db_default="")
    cause = models.TextField(db_default="")  # The step and its error, less what is particular to the item.
    note = models.TextField(db_default="")
    trail = models.TextField(db_default="[]")  # JSON: [step, outcome, ms, count], as text so that it can be searched.
    result = models.JSONField(null=True)  # "children" by bin and level, and whatever a way of working adds.
    finished_at = models.DateTimeField(null=True)

    objects = WorkItemManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="item_key")]
        indexes = [
            models.Index(fields=["job", "id"], name="item_order"),
            models.Index(fields=["job", "not_before", "id"], condition=Q(status="waiting"), name="item_waiting"),
            models.Index(fields=["job", "id"], condition=Q(status="failed"), name="item_failed"),
            models.Index(fields=["lease"], condition=Q(lease__isnull=False), name="item_leased"),
        ]

    def __str__(self) -> str:
        return self.uri

    @property
    def steps(self) -> list[dict[str, Any]]:
        names = ("step", "outcome", "ms", "count")
        return [dict(zip(names, step, strict=True)) for step in orjson.loads(self.trail)]

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.pk,
            "job": self.job_id,
            "uri": self.uri,
            "status": self.status,
            "bin": self.bin or None,
            "effect": self.effect or None,
            "error": self.error or None,
            "note": self.note or None,
            "origin": self.origin,
            "steps": self.steps,
            **(self.result or {}),
        }


class OmissionQuerySet(models.QuerySet["Omission"]):
    def standing(self) -> Self:
        """Return the omissions whose URIs did not join the job later, by another reference."""
        joined = WorkItem.objects.filter(job=models.OuterRef("job"), key=models.OuterRef("key"))
        return self.filter(~models.Exists(joined))


class Omission(models.Model):
    """A URI that a selector met and left out, and why."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="omissions", db_index=False)
    stage = models.PositiveIntegerField()
    key = models.CharField(max_length=32)
    uri = models.TextField()
    reason = models.TextField()
    referrer = models.TextField(blank=True)

    objects = OmissionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="omission_key")]


class BinValue(models.Model):
    """How often an item's children with one text ended in a named bin."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="bin_values", db_index=False)
    item_id = models.BigIntegerField()
    bin = models.TextField()
    level = models.TextField()
    value = models.TextField()
    count = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["job", "bin"], name="bin_values")]
