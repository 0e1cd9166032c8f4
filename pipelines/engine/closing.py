"""The end of a played job: judging what it would remove, and then either removing that or undoing the job.

Until then a job only marks the documents that it deletes, and only prepares its exports, so one that fails or is
stopped has removed nothing. It is also judged, and its exports published, before any stage with outside effects.
Each phase is recorded before it begins and may be repeated, so a kill changes no verdict.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery

from pipelines.engine.commit import ItemResult
from pipelines.engine.context import StoredContext
from pipelines.engine.leased_job import LeasedJob
from pipelines.models import Job
from pipelines.sdk.exceptions import JobError
from pipelines.sdk.removal import FEW, Removal, flattened
from pipelines.sdk.tasks import ProjectTask
from pipelines.sdk.walker import Walker
from projects import history
from projects.models import Document, Project, Version
from projects.repository import Batch, Write, reprieve
from projects.wording import counted

GONE = "gone"  # The metadata field by which any selector marks a document that its source no longer has.


def spare_failed(job: Job, results: Iterable[ItemResult]) -> None:
    """Keep the documents of items that failed, though the job has cleared them, unless those were not found."""
    failed = (each.row for each in results if each.walk.failed and not each.walk.writes)
    reprieve(job.project_id, [row.uri for row in failed if not _is_not_found(row.item.origin)])


def _is_not_found(origin: Mapping[str, Any]) -> bool:
    return origin.get("status") in (404, 410) or bool(origin.get("soft_404"))


def _to_hide(job: Job, context: StoredContext) -> QuerySet[Document]:
    """Return the documents that the job has deleted, but none in a trial or while a later stage may store them."""
    is_due = not context.trial and job.stage + 1 == len(context.plan.stages)
    return Document.objects.filter(removing_job__in=context.project.removing_jobs if is_due else ())


def removals_of(job: Job, context: StoredContext) -> Iterator[Removal]:
    """Yield what the job has so far done away with in each project: deleted, marked as gone, or made all the same."""
    marked = _to_hide(job, context)
    made = Version.objects.filter(pk__gt=context.plan.last_version, job_id=job.pk)
    updates = made.filter(number__gt=1)
    # Two cheap queries rule out nearly every job, whatever its size.
    repeated = updates.values("content").annotate(count=Count("pk")).filter(count__gt=FEW).values("content")
    suspects = updates.filter(content__in=repeated) | updates.filter(metadata__has_key=GONE)
    projects = {*marked.values_list("project", flat=True).distinct()}
    projects |= {*suspects.values_list("document__project", flat=True).distinct()}
    earlier = Version.objects.filter(document=OuterRef("document")).exclude(job_id=job.pk).order_by("-number")
    for project in Project.objects.filter(pk__in=projects):
        current = Version.objects.current(project).order_by()
        older = current.exclude(document__in=made.filter(number=1).values("document"))
        removed = list(older.filter(document__in=marked).values_list("document__uri", flat=True))
        rows = older.filter(pk__in=suspects).exclude(document__in=marked)
        rows = rows.annotate(was=Subquery(earlier.values("content")[:1]), had=Subquery(earlier.values("metadata")[:1]))
        gone, changes = [], []
        for uri, content, metadata, was, had in rows.values_list("document__uri", "content", "metadata", "was", "had"):
            if metadata.get(GONE) and not (had or {}).get(GONE):
                gone.append(uri)
            elif content != was:
                changes.append((uri, was, content))
        flagged = older.filter(metadata__has_key=GONE).values_list("document__uri", f"metadata__{GONE}")
        long_gone = {uri for uri, flag in flagged if flag}.difference(gone)
        yield Removal(
            f"documents of the project {project.name!r}",
            older.count() - len(long_gone),
            [uri for uri in (*removed, *gone) if uri not in long_gone],
            flattened(changes),
            dict.fromkeys(gone, "Gone from the source"),
        )


class Closing:
    """Takes a job through the phase that it is in, and those that follow."""

    def __init__(self, leased: LeasedJob) -> None:
        self.leased, self.job, self.context = leased, leased.job, leased.context
        self.log = self.context.log.logger()

    def check(self) -> None:
        """Raise `RemovalRefused` if the job would remove too much."""
        only_clears = all(node.task.clears for node in self.context.plan.graph.nodes.values())
        if not (only_clears or self.context.allow_removal):
            for removal in removals_of(self.job, self.context):
                self.context.guard(removal)

    def publish(self) -> None:
        """Put the prepared exports in place. After the last stage, also hide the documents that were deleted."""
        stages = self.context.plan.graph.stages
        prepared = [stages[number] for number in self.job.tallies.get("prepared", ())]
        for stage in sorted(prepared, key=lambda stage: not stage[0].task.may_refuse):
            with Walker(stage, self.context, self.context.log.logger) as walker:
                assert isinstance(walker.head, ProjectTask)
                walker.head.publish()
        marked = _to_hide(self.job, self.context)
        while project_id := next(iter(marked.values_list("project", flat=True)[:1]), None):
            with self._step():
                uris = marked.filter(project=project_id).values_list("uri", flat=True)[:500]
                Batch(project_id, groups := [[Write(uri, None)] for uri in uris], self.job.pk).commit()
                self.job.hidden += len(groups)
        if self.job.hidden:
            self.log.info("Hid %s.", counted(self.job.hidden, "document"))

    def undo(self) -> JobError:
        """Put back what the job stored, and return the error with which it is to fail."""
        count = history.undo(self.job.project_id, self.job.pk, self._step).documents
        with self.leased.changing():
            self.job.tallies["undone"] = True
        self.log.info("Put back %s.", counted(count, "document"))
        return JobError(self.job.tallies["refusal"])

    @contextmanager
    def _step(self) -> Iterator[None]:
        self.leased.be_patient()
        with self.leased.changing():
            yield
