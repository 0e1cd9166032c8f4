"""The panel that a project has on Home and on its own page."""

from collections import Counter
from typing import Any

from django.db.models import Count, OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce

from pipelines.models import Attachment, Cluster, Job, Lease
from projects.models import Document, Project

RECENT_JOBS = 3
RUNNING_SHOWN = 10


def counted_projects() -> QuerySet[Project]:
    """Return projects, each with `document_count`, and as `locked_by` the id of the job that holds its lock."""
    shown = Document.objects.filter(project=OuterRef("pk"), hidden__in=[False]).values("project")
    holder = Job.objects.filter(project=OuterRef("pk")).played().active().order_by()
    count = Coalesce(Subquery(shown.annotate(count=Count("pk")).values("count")), 0)
    return Project.objects.annotate(document_count=count, locked_by=Subquery(holder.values("pk")))


def panels() -> QuerySet[Project]:
    """Return projects with all that their panels show. The job that holds the lock is the first of `recent`."""
    recent = Job.objects.played()[:RECENT_JOBS]
    return counted_projects().prefetch_related(
        Prefetch("attachments", Attachment.objects.select_related("pipeline")), Prefetch("jobs", recent, "recent")
    )


def activity(jobs: QuerySet[Job]) -> dict[str, Any]:
    """Return what `pipelines/activity.html` shows: these running jobs, and the workers."""
    # Played jobs have no key, so they come before standing ones.
    running = list(jobs.select_related("project").order_by("key", "id")[: RUNNING_SHOWN + 1])
    busy = Counter(Lease.objects.values_list("machine", "cluster"))
    return {
        "running": running[:RUNNING_SHOWN],
        "more_running": len(running) > RUNNING_SHOWN,
        "clusters": [(cluster, busy[cluster.machine, cluster.pid]) for cluster in Cluster.alive()],
    }
