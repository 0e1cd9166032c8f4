"""What is different in a job from the one before it."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from pipelines.models import Job, WorkItem
from projects.errors import CpfError

CHANGES = {
    "added": "In this job, and not in the previous one.",
    "changed": "In both jobs, and different from what the previous one stored.",
    "gone": "In the previous job, and not in this one. Only a job that went through every item can tell.",
    "newly-failing": "Failed in this job, and not in the previous one.",
}


def is_whole(job: Job) -> bool:
    """Return whether the job went through everything that its selectors give. Trials and retries do not."""
    return job.status == Job.Status.FINISHED and not (job.plan.get("limit") or job.plan.get("earlier_jobs"))


def previous_job(job: Job) -> Job | None:
    """Return the last whole job before it, of the same pipeline on the same project, that was not a dry run."""
    earlier = _same_pipeline(job).filter(pk__lt=job.pk, status=Job.Status.FINISHED)
    return next((each for each in earlier.iterator(20) if is_whole(each) and not each.plan["dry_run"]), None)


def _same_pipeline(job: Job) -> QuerySet[Job]:
    same = Q(pipeline=job.pipeline_id) if job.pipeline_id else Q(name=job.name)
    return Job.objects.played().filter(same, project=job.project_id)


def changed_items(job: Job, previous: Job, change: str) -> QuerySet[WorkItem]:
    """Return the items with one of the `CHANGES`. Those that are gone are the previous job's."""
    # An item's key is indexed, but includes its stage's number, so it serves only while the stages are the same.
    by_key = _heads(job) == _heads(previous)
    now, before = (WorkItem.objects.filter(job=each, key__isnull=False) for each in (job, previous))

    def among(items: QuerySet[WorkItem], others: QuerySet[WorkItem], wanted: bool) -> QuerySet[WorkItem]:
        if by_key:
            found = Exists(others.filter(key=OuterRef("key")))
            return items.filter(found if wanted else ~found)
        uris = items.values("uri")
        return items.filter(uri__in=(uris.intersection if wanted else uris.difference)(others.values("uri")))

    match change:
        case "added":
            items = among(now, before, False)
        case "changed":
            # A trial or a failed job in between may have stored the change, which this one then found there.
            between = _same_pipeline(job).filter(pk__gt=previous.pk, pk__lt=job.pk, plan__dry_run=False)
            kept = [pk for pk, tallies in between.values_list("pk", "tallies") if not tallies.get("undone")]
            updated = now.filter(effect="updated")
            if kept:
                updated |= among(now, WorkItem.objects.filter(job__in=kept, effect="updated"), True)
            items = among(updated, before, True)
        case "gone":
            items = among(before, now, False) if is_whole(job) else before.none()
        case "newly-failing":
            items = among(now.filter(status="failed"), before.filter(status="failed"), False)
        case _:
            raise CpfError(f"The change is one of {', '.join(CHANGES)}.")
    if change in ("added", "gone"):  # Found before they are ordered, both jobs' keys are read from the index alone.
        items = WorkItem.objects.filter(pk__in=items.values("pk"))
    return items.defer("payload").order_by("id")


def _heads(job: Job) -> list[str]:
    return [stage["head"] for stage in job.plan["stages"]]
