"""Saving, counting and reprocessing domains. Pages, the API and imports all call these."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from pipelines.formats.marklogic import MAX_STATE
from pipelines.models import Job, Pipeline, WorkItem
from pipelines.models.triggers import DocumentState, Domain, DomainPipeline, full_state
from pipelines.triggers import standing
from pipelines.triggers.domains import document_states
from pipelines.triggers.domains.machine import INITIAL, Machine, definition_of, parsed
from projects.db import bulk
from projects.db.storable import checked_uri, storable_text, storable_uri, uri_key
from projects.errors import ConflictError, CpfError
from projects.models.project import lock_project_row


class StateCounts(NamedTuple):
    """The documents in one state."""

    total: int = 0
    active: int = 0
    failed: int = 0


def state_pipelines(names: Sequence[str]) -> list[Pipeline]:
    found = {each.name: each for each in Pipeline.objects.filter(name__in=[storable_text(name) for name in names])}
    for name in names:
        if name not in found:
            raise CpfError(f"There is no state pipeline named {name!r}. Import or create it first.")
    return [found[name] for name in names]


def save_domain(domain: Domain, pipelines: Sequence[Pipeline]) -> Domain:
    """Save the domain.

    Workers then pick up the documents in its scope, and those that it already has keep their states.
    """
    could_not_begin = domain.pk and not machine_of(domain).of("state", INITIAL)
    _save(domain, pipelines)
    if could_not_begin and machine_of(domain).of("state", INITIAL):
        reprocess(domain, state=INITIAL, start=INITIAL)
    return domain


@transaction.atomic
def _save(domain: Domain, pipelines: Sequence[Pipeline]) -> None:
    lock_project_row(domain.project_id)
    _normalise(domain)
    if task_pipeline := next((each for each in pipelines if each.kind != Pipeline.Kind.STATE), None):
        raise CpfError(f"{task_pipeline.name!r} is a task pipeline. Make it the action of a state pipeline.")
    if Domain.objects.filter(project=domain.project_id, name=domain.name).exclude(pk=domain.pk).exists():
        raise ConflictError(f"The project has another domain named {domain.name!r}.")
    before = Domain.objects.filter(pk=domain.pk).values_list("project", "scope", "uri", "depth").first()
    if before and before[0] != domain.project_id:
        raise CpfError("A domain cannot move to another project. Make a new one there.")
    domain.save()
    domain.links.all().delete()
    DomainPipeline.objects.bulk_create(
        DomainPipeline(domain=domain, pipeline=each) for each in dict.fromkeys(pipelines)
    )
    job_id = document_states.job_id(domain)
    Job.objects.filter(pk=job_id).update(name=domain.name)
    if before != (domain.project_id, domain.scope, domain.uri, domain.depth):
        WorkItem.objects.create(job_id=job_id, control=True, uri="pick-up")
        standing.wake(job_id)


def _normalise(domain: Domain) -> None:
    domain.name, domain.description = storable_text(domain.name.strip()), storable_text(domain.description)
    domain.uri, domain.depth = checked_uri(domain.uri.strip()), domain.depth.strip().lower() or "infinity"
    if domain.scope != Domain.Scope.DIRECTORY:
        domain.depth = ""
    elif domain.depth != "infinity" and not (domain.depth.isascii() and domain.depth.isdecimal()):
        raise CpfError(f"A depth is 0, 1 or infinity, not {domain.depth[:40]!r}.")
    elif not domain.uri.endswith("/"):
        domain.uri += "/"
    try:
        domain.clean_fields()
    except ValidationError as error:
        raise CpfError(" ".join(f"{name}: {texts[0]}" for name, texts in error.message_dict.items())) from None


def delete_domain(domain: Domain) -> None:
    """Delete the domain.

    Its documents stay as they are, and lose their states in it. Its job keeps the report until that expires.
    """
    for chunk in bulk.chunks(bulk.pages(domain.states.all(), "document_id"), 5000):
        with transaction.atomic():
            lock_project_row(domain.project_id)
            document_states.forget(domain.pk, (document_id for (document_id,) in chunk))
    with transaction.atomic():
        lock_project_row(domain.project_id)
        domain.delete()


def machine_of(domain: Domain) -> Machine:
    return Machine([definition_of(pipeline) for pipeline in domain.pipelines])


def job_of(domain: Domain) -> Job | None:
    return Job.objects.filter(project=domain.project_id, kind=Job.Kind.DOMAIN, key=str(domain.pk)).first()


def members(domain: Domain, state: str | None = None, uri: str | None = None) -> QuerySet[DocumentState]:
    """Return the states of its documents that are not hidden. A document that has yet to arrive has the state ''."""
    found = domain.states.filter(document__hidden=False)
    if uri is not None:
        found = found.filter(document__project=domain.project_id, document__key=uri_key(storable_uri(uri)))
    return found if state is None else found.filter(state=full_state(storable_text(state)))


def count_by_state(*domains: Domain) -> dict[str, StateCounts]:
    counted = (
        DocumentState.objects.filter(domain__in=domains, document__hidden=False)
        .values_list("state")
        .annotate(Count("id"), active=Count("id", ~Q(status=document_states.DONE)), failed=Count("id", ~Q(error="")))
    )
    return {state: StateCounts(*counts) for state, *counts in counted.order_by("state")}


def left_behind(domain: Domain) -> dict[str, int]:
    """Count, by state, the documents that came to rest before the domain's pipelines got a transition from it."""
    machine, counts = machine_of(domain), {}
    for state in (trigger for kind, trigger in machine.candidates if kind == "state"):
        since = min(filter(None, (_handled_since(pipeline, state) for pipeline in domain.pipelines)))
        resting = members(domain, state).filter(status=document_states.DONE, error="", updated_at__lt=since)
        if count := resting.count():
            counts[state] = count
    return counts


def _handled_since(pipeline: Pipeline, state: str) -> datetime | None:
    """Return since when every revision of the pipeline has had a transition from the state."""
    since = None
    for revision in pipeline.revisions.all():
        if not Machine([parsed(revision.source)]).of("state", state):
            break
        since = revision.created_at
    return since


def history(domain: Domain, uri: str) -> QuerySet[WorkItem]:
    """Return the document's transitions, newest first, for as long as the job keeps its rows."""
    return WorkItem.objects.filter(job=job_of(domain), uri=storable_uri(uri)).report().order_by("-id")


def reprocess(domain: Domain, *, uri: str | None = None, state: str | None = None, start: str = "") -> int:
    """Process one document, those in one state, or all, again: as if new, or from the state `start`. Says how many."""
    chosen, start = members(domain, state, uri), full_state(storable_text(start.strip()))
    if start and (len(start) > MAX_STATE or not machine_of(domain).of("state", start)):
        raise CpfError(f"No pipeline of the domain has a transition from the state {start[:MAX_STATE]}.")
    count = 0
    for chunk in bulk.chunks(bulk.pages(chosen, "document_id"), 2000):
        with transaction.atomic():
            lock_project_row(domain.project_id)
            found = [
                state_row
                for state_row in document_states.read(domain.pk, (pk for (pk,) in chunk)).values()
                if state_row.version
            ]
            for state_row in found:
                state_row.status, state_row.state = (document_states.ACTIVE, start) if start else ("created", "")
                state_row.due, state_row.error, state_row.hops = bool(start), "", 0
            document_states.save(domain, found)
        count += len(found)
    return count
