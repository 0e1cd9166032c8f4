"""A job, and the values that its workers share."""

from datetime import datetime, timedelta
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from pipelines.models.pipeline import Pipeline
from projects.models import Project
from projects.scope import ScopedManager

LOG_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40, "fatal": 50}
ACTIVE = ("queued", "running", "stopping")
PAUSABLE = ("domain", "analysis")  # Kinds of job that keep collecting items while they are stopped.
COUNTS = ("total", "done", "failed", "waiting", "stored", "unchanged", "hidden")

# Sent with `job`, `item` and `error`, inside the transaction in which an item fails for ending its workers.
item_lost = Signal()


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> Self:
        return self.filter(status__in=ACTIVE)

    def played(self) -> Self:
        """Return played and scheduled jobs. While active, such a job holds its project's lock."""
        return self.filter(kind="played")

    def real(self) -> Self:
        """Return played jobs that are not dry runs."""
        return self.played().filter(plan__dry_run=False)

    def listed(self) -> Self:
        return self.exclude(kind="preview")


JobManager = ScopedManager.from_queryset(JobQuerySet)


class Job(models.Model):
    """One execution of a frozen plan, or a standing job that triggered items join."""

    class Kind(models.TextChoices):
        PLAYED = "played"
        DOMAIN = "domain"
        ANALYSIS = "analysis"
        FLOW = "flow"
        PREVIEW = "preview"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        STOPPING = "stopping"
        STOPPED = "stopped"
        FINISHED = "finished"
        FAILED = "failed"

    class Phase(models.TextChoices):
        """What a played job is doing. The last two remove things, and so are seen through even if it is stopped."""

        STEPS = "steps"
        CHECKING = "checking"  # Judging what it would remove.
        PUBLISHING = "publishing"  # Putting its exports in place, and hiding the documents that it removes.
        UNDOING = "undoing"  # It would have removed too much.

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    pipeline = models.ForeignKey(Pipeline, models.SET_NULL, null=True, related_name="jobs")
    name = models.CharField(max_length=400)  # The pipeline's, which may be a file, or deleted by now.
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.PLAYED)
    key = models.CharField(max_length=200, blank=True)  # Tells a project's standing jobs of one kind apart.
    plan = models.JSONField()
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    started_by = models.CharField(max_length=200, blank=True)
    schedule_id = models.BigIntegerField(null=True, db_index=True)
    command = models.CharField(max_length=300, blank=True)  # `machine:pid` of the command that waits for it.
    machine = models.CharField(max_length=255, blank=True)  # The only one that may work on it.
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    stage = models.PositiveIntegerField(default=0)
    finishing = models.BooleanField(default=False)  # The stage's items have ended, and its selector finishes.
    phase = models.CharField(max_length=10, choices=Phase, default=Phase.STEPS)
    slots = models.PositiveIntegerField(null=True)  # The stage's overlapping loads, shared among its workers.
    max_workers = models.PositiveIntegerField(null=True, db_column="seats")  # How many workers may take part.
    taken = models.BigIntegerField(default=0)  # The stage's items,
    spent = models.BigIntegerField(default=0)  # and those that count against its budget.
    served_at = models.FloatField(default=0)
    # Workers lost in a row, with no item to blame.
    startup_failures = models.PositiveIntegerField(default=0, db_column="false_starts")

    total = models.BigIntegerField(default=0)
    done = models.BigIntegerField(default=0)
    failed = models.BigIntegerField(default=0)
    stored = models.BigIntegerField(default=0)
    unchanged = models.BigIntegerField(default=0)
    hidden = models.BigIntegerField(default=0)
    # "steps": [count, ms] by step and outcome. "bins": items by bin. "children": the same, by bin and level.
    # "progress": [time, items ended], thinned as it grows.
    # "prepared": the stages whose exports wait to be published. "drafts": by path, the stage that made each.
    # "paused": the seconds that it was stopped. "flow": the flow that ran it, if that has been renamed since.
    # "refusal": why it may not remove what it would. "overflowed": the limit of items, if that left some out.
    tallies = models.JSONField(default=dict)

    objects = JobManager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=Q(kind="played", status__in=ACTIVE), name="project_lock"
            ),
            models.UniqueConstraint(fields=["project", "kind", "key"], condition=~Q(key=""), name="standing_job"),
        ]
        indexes = [models.Index(fields=["status"], name="job_status"), models.Index(fields=["kind"], name="job_kind")]

    def __str__(self) -> str:
        return f"Job {self.pk}: {self.name}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def was_refused(self) -> bool:
        """Whether it failed because it would have removed too much."""
        return self.status == self.Status.FAILED and "refusal" in self.tallies

    @property
    def ended(self) -> int:
        return self.done + self.failed

    @property
    def waiting(self) -> int:
        return self.total - self.ended

    @property
    def duration(self) -> timedelta | None:
        """How long it has been at work, without the time that it was stopped."""
        return (self.finished_at or timezone.now()) - self.working_since if self.working_since else None

    @property
    def working_since(self) -> datetime | None:
        """When it would have started, had it never been stopped."""
        return self.started_at and self.started_at + timedelta(seconds=self.tallies.get("paused", 0))

    @property
    def is_idle(self) -> bool:
        """Whether it is a domain's or a queue's, and has nothing to do for now."""
        return self.kind in PAUSABLE and self.status == self.Status.FINISHED

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.pk,
            "project": self.project.slug,
            "pipeline": self.name,
            "revision": self.plan.get("revision"),
            "kind": self.kind,
            "status": self.status,
            "error": self.error,
            "dry_run": self.plan.get("dry_run", False),
            "started_by": self.started_by,
            "started_at": self.started_at,
            "finished_at": self.finished_at,
            "counts": {name: getattr(self, name) for name in COUNTS},
        }


class SharedValue(models.Model):
    """Something that a job's workers share. It is deleted when the job ends."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="shared_values", db_index=False)
    key = models.CharField(max_length=32)
    sealed = models.TextField()  # Encrypted JSON, since cookies and tokens are among these.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "key"], name="shared_key")]
