"""Saving flows, and running them: whole, or on identifiers that a caller gives."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple, NoReturn
from uuid import uuid4

import orjson
from django.conf import settings
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Concat

from pipelines.engine import jobs, leases, stages
from pipelines.engine.context import StoredContext
from pipelines.engine.plan import Plan
from pipelines.engine.rows import NewItem
from pipelines.grants import Actor
from pipelines.models import Cluster, Job, Pipeline, WorkItem
from pipelines.models.triggers import Flow
from pipelines.sdk.context import Shared
from pipelines.sdk.graph import Node
from pipelines.sdk.tasks import Selector
from pipelines.sdk.walker import Walker
from pipelines.triggers import callables, standing
from pipelines.triggers.waiting import pauses
from projects import events
from projects.db.storable import checked_uri, storable_json, storable_text, uri_key
from projects.errors import ConflictError, CpfError, LockedError, NotFoundError
from projects.models import Project

MAX_IDENTIFIERS = 10_000
MAX_OPTION_BYTES = 2**24  # Over all the rows of a call, since each keeps the options that it ran with.
CALL_SECONDS = 600
NO_WORKER_SECONDS = 10


class UnavailableError(ConflictError):
    """The call cannot be served now, and may be sent again."""


class IdentifierResult(NamedTuple):
    identifier: str
    error: str | None  # None if it has completed.


def find(entity: str, name: str) -> Flow:
    """Return the flow with these names. The entity's name may be in any case."""
    for flow in Flow.objects.filter(name=storable_text(name)).select_related("pipeline", "source", "target"):
        if flow.entity.casefold() == entity.casefold():
            return flow
    raise NotFoundError(f"The entity {entity[:200]!r} has no flow named {name[:200]!r}.")


@transaction.atomic
def save_flow(flow: Flow) -> Flow:
    if flow.pipeline.kind != Pipeline.Kind.TASK:
        raise CpfError(f"{flow.pipeline.name!r} is a state pipeline. A flow needs a task pipeline.")
    callables.stage_of(callables.plan_of(flow.target, flow.pipeline).graph)
    namesakes = Flow._base_manager.filter(name=flow.name).exclude(pk=flow.pk).values_list("entity", flat=True)
    if flow.entity.casefold() in map(str.casefold, namesakes):
        raise ConflictError(f"The entity {flow.entity!r} has another flow named {flow.name!r}.")
    before = Flow.objects.filter(pk=flow.pk).exclude(entity=flow.entity, name=flow.name, pipeline=flow.pipeline).first()
    for job in jobs_of(before).played() if before else ():  # type: ignore[attr-defined]
        with leases.locked_job(job):
            job.tallies["flow"] = flow.pk
    flow.save()
    return flow


def options_in(text: str) -> dict[str, Any]:
    """Return options as callers write them: a JSON object, or nothing."""
    try:
        options = orjson.loads(text.strip() or "{}")
    except orjson.JSONDecodeError as error:
        raise CpfError(f"The options are not valid JSON: {error}.") from None
    if not isinstance(options, dict):
        raise CpfError('The options must be a JSON object, such as {"region": "north"}.')
    return options


def parameters(flow: Flow, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return what tasks find in `self.job.parameters`."""
    return {**options, "entity": flow.entity, "flow": flow.name}


def collector_of(plan: Plan) -> Node | None:
    return next((head for head, *_ in plan.graph.stages if issubclass(head.task, Selector)), None)


def _source_option(flow: Flow, source: Project) -> dict[str, object]:
    """Return the option that points the collector at the source, if it has one."""
    if not (collector := collector_of(callables.plan_of(flow.target, flow.pipeline))):
        raise CpfError(f"{flow.pipeline.name!r} has no selector to be the collector. Add one, or give identifiers.")
    return {f"{collector.step.id}.project": source.name} if "project" in collector.task.Options.base_fields else {}


def start(
    flow: Flow,
    actor: Actor,
    options: Mapping[str, Any] = {},
    *,
    source: Project | None = None,
    target: Project | None = None,
    overrides: Mapping[str, object] = {},
    **fields: Any,
) -> Job:
    """Run the whole flow, collector first, as a job that holds the target's lock. `fields` are for `jobs.start`."""
    step_options = _source_option(flow, source or flow.source) | dict(overrides)
    given = orjson.loads(storable_json(parameters(flow, options)))
    return jobs.start(target or flow.target, flow.pipeline, actor, step_options, parameters=given, **fields)


def jobs_of(flow: Flow) -> QuerySet[Job]:
    """Return its whole runs and the standing jobs of its calls, newest first."""
    return _jobs(*map(Value, (flow.pk, flow.entity, flow.name, flow.pipeline_id))).select_related("project")


def with_latest_job(flows: QuerySet[Flow]) -> QuerySet[Flow]:
    """Give each flow `job_id`, `job_status`, `job_done` and `job_failed`."""
    latest = _jobs(*map(OuterRef, ("pk", "entity", "name", "pipeline")))[:1]
    return flows.annotate(
        **{f"job_{name}": Subquery(latest.values(name)) for name in ("id", "status", "done", "failed")}
    )


def _jobs(pk: Any, entity: Any, name: Any, pipeline: Any) -> QuerySet[Job]:
    """Return a flow's jobs. A whole run is known by the names in its plan, or by the mark that a rename left."""
    paths = {"entity": "plan__parameters__entity", "flow": "plan__parameters__flow", "mark": "tallies__flow"}
    found = Job.objects.alias(**{alias: Cast(KT(path), TextField()) for alias, path in paths.items()})
    number = Cast(pk, TextField())
    named = Q(pipeline=pipeline, entity=entity, flow=name) & ~Q(tallies__has_key="flow")
    called = Q(kind="flow", key__startswith=Concat(number, Value(" "), output_field=TextField()))
    return found.filter(Q(kind="played") & (named | Q(mark=number)) | called)


def collect(flow: Flow, options: Mapping[str, Any], source: Project | None = None) -> list[str]:
    """Return the identifiers that the collector gives, which runs here and now. It can change no document."""
    source_option = _source_option(flow, source or flow.source)
    given = parameters(flow, options)
    plan = jobs.plan_for(flow.target, flow.pipeline, callables.NOBODY, source_option, parameters=given, dry_run=True)
    context, collector = StoredContext(Job(project=flow.target, plan=plan.as_json()), plan), collector_of(plan)
    assert collector
    # With no job, there is no log to write to and nobody to share with.
    context.shared = Shared()
    with Walker([replace(collector, exits={})], context, lambda _: logging.getLogger(__name__)) as walker:
        assert isinstance(walker.head, Selector)
        if len(found := list(islice(walker.head.select(), settings.CPF_MAX_ITEMS + 1))) > settings.CPF_MAX_ITEMS:
            raise CpfError(f"The collector gives more than {settings.CPF_MAX_ITEMS:,} identifiers (CPF_MAX_ITEMS).")
        return list(dict.fromkeys(item if isinstance(item, str) else item.uri for item in found))


def call(
    flow: Flow,
    identifiers: Sequence[str],
    options: Mapping[str, Any] = {},
    *,
    source: Project | None = None,
    target: Project | None = None,
    job_name: str = "",
) -> list[IdentifierResult]:
    """Skip the collector, and wait until each identifier has ended. Calls with one `job_name` add to one job."""
    rows = submit(flow, identifiers, options, source or flow.source, target or flow.target, job_name)
    _wait(rows, target or flow.target)
    found = rows.order_by("id").values_list("status", "error")
    return [
        IdentifierResult(identifier, error if status == "failed" else None)
        for identifier, (status, error) in zip(identifiers, found, strict=True)
    ]


def submit(
    flow: Flow, identifiers: Sequence[str], options: Mapping[str, Any], source: Project, target: Project, job_name: str
) -> QuerySet[WorkItem]:
    """Add a row for each identifier to the standing job, and return those rows."""
    if len(identifiers) > MAX_IDENTIFIERS:
        raise CpfError(f"A call takes at most {MAX_IDENTIFIERS:,} identifiers. Send several with one job id.")
    origin = storable_json({"source": source.slug} | ({"options": options} if options else {}))
    if len(origin) * len(identifiers) > MAX_OPTION_BYTES:
        raise CpfError("The options are too long for this many identifiers. Send fewer in each call.")
    token = uuid4().hex[:20]
    entries = [NewItem(f"{token}{number}", checked_uri(uri), origin) for number, uri in enumerate(identifiers)]
    if not entries:
        return WorkItem.objects.none()
    key, name = f"{flow.pk} {uri_key(job_name)}", storable_text(f"{flow} ({job_name[:80]})" if job_name else str(flow))
    with jobs.locking(target):
        job_id = standing.job_id(target.pk, Job.Kind.FLOW, key, name, pipeline=flow.pipeline)
        # Stopping the job refused the calls that were waiting then. A new call starts it again.
        Job.objects.filter(pk=job_id, status=Job.Status.STOPPED).update(status=Job.Status.FINISHED)
        ids = standing.join(job_id, entries).values()
        events.note(target.pk, "flow", flow, f"ran it on {len(entries):,} of its documents, in job {job_id}")
    # The project was locked, so no other row of the job lies between these.
    return WorkItem.objects.filter(job=job_id, pk__range=(min(ids), max(ids)))


def _wait(rows: QuerySet[WorkItem], target: Project) -> None:
    unfinished = rows.filter(status__in=("waiting", "running"))
    checked = served = time.monotonic()
    for _ in pauses(CALL_SECONDS):
        if not unfinished.exists():
            return
        if (now := time.monotonic()) - checked < 0.5:
            continue
        checked, served = now, now if Cluster.alive() else served
        if holder := jobs.lock_holder(target):
            _withdraw(rows, LockedError(f"The project {target.name!r} is locked by job {holder.pk}."))
        elif now - served > NO_WORKER_SECONDS:
            _withdraw(rows, UnavailableError("No worker is running. Start one with `cpf worker`."))
        elif stopped := unfinished.filter(job__status__in=("stopped", "failed")).first():
            _withdraw(rows, UnavailableError(f"Job {stopped.job_id} is {stopped.job.status}."))
    _withdraw(rows, UnavailableError(f"The call was not done in {CALL_SECONDS} s. Send fewer identifiers."))


def _withdraw(rows: QuerySet[WorkItem], reason: CpfError) -> NoReturn:
    """Delete the call's waiting rows and refuse it.

    The caller will call again, so those rows must not run meanwhile.
    """
    if first := rows.first():
        with leases.locked_job(first.job) as job:
            job.total -= rows.filter(status="waiting").delete()[0]
            stages.settle(job)
    raise reason
