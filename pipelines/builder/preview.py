"""A preview: one item's walk through one stage of an unsaved pipeline. It is a dry run, in a job that no list shows."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, NamedTuple, Self

from django.conf import settings
from django.db import transaction

from pipelines.builder.recorder import Recorder
from pipelines.catalogue import Catalogue
from pipelines.engine import jobs, leases, rows
from pipelines.engine.commit import ItemResult
from pipelines.engine.context import StoredContext
from pipelines.engine.plan import Plan
from pipelines.engine.runner import Runner
from pipelines.grants import Actor, Grants
from pipelines.models import Attachment, Job, Pipeline, WorkItem
from pipelines.models.job import JobQuerySet
from pipelines.models.triggers import Flow
from pipelines.sdk.definition import Definition, Step, refuse_errors
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, ItemError, JobError
from pipelines.sdk.graph import Node
from pipelines.sdk.item import Item
from pipelines.sdk.tasks import Loaded, Selector, Splitter, load_one
from pipelines.sdk.walker import Walker
from pipelines.triggers.flows import running
from projects.db.storable import checked_uri, storable_json, storable_text
from projects.errors import CpfError
from projects.models import Project
from projects.models.project import lock_project_row

SECONDS = 30
VALUES_SHOWN = 20
STARTS = {
    "first": "The selector's first item",
    "stored": "A stored document",
    "source": "A stored document, as it was fetched",
    "url": "A URL",
}


class Pin(NamedTuple):
    """The item to walk. `start` is one of `STARTS`, or `row` to have the selector load a report's row again."""

    start: str
    uri: str = ""
    row: WorkItem | None = None  # The preview then has its job's options.

    @property
    def call(self) -> dict[str, Any]:
        """If the row is a flow's, the `source` project and the `options` of the call that added it."""
        return self.row.origin if self.row and self.row.job.kind == Job.Kind.FLOW else {}


def start_preview(
    project: Project, definition: Definition, pin: Pin, actor: Actor, stage: str = "", saved: Pipeline | None = None
) -> Job:
    """Queue a preview of the stage that the step `stage` opens, or else of the first that has items.

    It may reach what playing would, had the actor saved the definition over `saved`.
    """
    tasks = Catalogue.current()
    panel = Attachment.objects.filter(project=project, pipeline=saved).first() or Attachment()
    granted = Grants.named_in(definition.steps, tasks).by(actor) | Grants(**panel.grants)
    granted |= Grants(**saved.current.grants) if saved else Grants()
    played = pin.row.job.plan if pin.row and not pin.call else {}
    granted |= Grants(**played.get("grants", {}))
    remembered = played.get("options", panel.options)
    whole = Plan.make(project, definition, actor, granted=granted, remembered=remembered)
    steps = _with_selector(pin, _stage(whole, stage))
    granted = Grants(**whole.grants) | Grants.named_in(steps[:1] if pin.start == "url" else [], tasks).by(actor)
    plan = Plan.make(
        project, Definition(definition.name, steps), actor, granted=granted, dry_run=True, log_level="debug", limit=1
    )
    plan.options = {key: texts for key, texts in whole.options.items() if key.rpartition(".")[0] in plan.graph.nodes}
    plan.parameters = _parameters(pin)
    job = Job(project=project, kind=Job.Kind.PREVIEW, name=definition.name, started_by=actor.name, plan=plan.as_json())
    plan.verify(StoredContext(job, plan))
    job.plan, job.machine = plan.as_json(), plan.grants["machine"]
    entry = _entry(pin)
    stop_previews(actor)
    with transaction.atomic():
        lock_project_row(project.pk)
        job.save()
        rows.add(job, [entry])
        job.items.update(crash_score=leases.MAX_CRASH_SCORE)  # If it crashes its worker, it is not tried again.
        job.save()
    return job


def stop_previews(actor: Actor) -> None:
    """Stop the actor's previews, so that no user ever keeps more than one worker from the jobs."""
    for job in previews_by(actor).active():
        jobs.stop(job, actor)


def time_limit() -> float:
    return float(min(SECONDS, settings.CPF_ITEM_SECONDS))


def previews_by(actor: Actor) -> JobQuerySet:
    return Job.objects.filter(kind=Job.Kind.PREVIEW, started_by=actor.name)


def _stage(plan: Plan, head: str) -> list[Node]:
    graph = plan.graph
    if not graph.nodes or len(graph.nodes) < len(plan.definition["steps"]):
        refuse_errors(graph.problems())
    if not (with_items := [stage for stage in graph.stages if stage[0].outcomes]):
        raise CpfError("Per-project steps have no item to preview. Try them in a dry run.")
    return next((stage for stage in with_items if stage[0].step.id == head), with_items[0])


def _with_selector(pin: Pin, stage: list[Node]) -> list[Step]:
    """Return the stage's steps, after a selector that can give the pinned item."""
    steps = [node.step for node in stage]
    if pin.start in ("first", "row") and not pin.call:
        if not stage[0].opens_stage:
            raise CpfError("This pipeline has no selector. Pin a stored document or a URL.")
        if stage[0].task.outside_effects:
            raise CpfError(f"The step {steps[0].id!r} has outside effects. Pin a stored document or a URL.")
        return steps
    if not pin.uri:
        raise CpfError("Enter a URL." if pin.start == "url" else "Enter the URI of a stored document.")
    own = steps.pop(0) if stage[0].opens_stage else Step("", "(pinned)")
    task = "web-selector" if pin.start == "url" else "repository-selector"
    options = own.options if own.task == task else {}
    if pin.start == "url":
        # If the pipeline has a crawler, its login, headers and proxy are used.
        options = (options or {"detect_soft_404": ["false"]}) | {"start_url": [pin.uri], "conditional": ["false"]}
        # So that a silent site fails within the limit.
        options |= {"timeout": [f"{max(time_limit() / 4, 1):g}"], "retries": ["0"]}
    elif pin.call:
        options = {"project": [pin.call["source"]], "from_source": options.get("from_source", [])}
    else:
        options = {"project": options.get("project", []), "from_source": [str(pin.start == "source")]}
    wires = {outcome: wire for outcome, wire in own.wires.items() if outcome in ("next", "failed")}
    return [replace(own, task=task, options=options, wires=wires), *steps]


def _parameters(pin: Pin) -> dict[str, Any]:
    if pin.row and pin.call and (flow := Flow.objects.filter(pk=pin.row.job.key.split()[0]).first()):
        return running.parameters(flow, pin.call.get("options", {}))
    return dict(pin.row.job.plan["parameters"]) if pin.row else {}


def _entry(pin: Pin) -> rows.NewItem:
    """Return the row for the pinned item. A row with no URI stands for whatever the selector gives first."""
    if pin.row and not pin.call:
        return rows.NewItem(None, pin.row.uri, storable_json(pin.row.origin), bytes(pin.row.payload or b"") or None)
    return rows.NewItem(None, "" if pin.start in ("first", "url") else checked_uri(pin.uri))


def _commonest(values: Counter[tuple[str, str, str]]) -> dict[str, list[tuple[str, int]]]:
    """Return the texts that reached each named bin most often, each with its count."""
    bins: dict[str, list[tuple[str, int]]] = {}
    for (bin, _, text), count in values.most_common():
        if len(shown := bins.setdefault(bin, [])) < VALUES_SHOWN:
            shown.append((text, count))
    return bins


class PreviewRunner(Runner):
    """Runs a preview in a worker. It opens the tasks after claiming the row, so that the time limit covers that too."""

    def __enter__(self) -> Self:
        self.item_seconds = time_limit()
        return self

    def __exit__(self, *_: object) -> None:
        self.log.turn_to()
        self.job.shared_values.all().delete()  # Cookies are among them.

    @property
    def budget(self) -> None:
        return None

    def add(self, claimed: Sequence[rows.ClaimedItem]) -> None:
        self.rows |= {id(row.item): row for row in claimed}

    def next(self) -> ItemResult:
        row, recorder, stage = self.rows.popitem()[1], Recorder(self.log), self.stage()
        splitters = {node.step.id for node in stage if issubclass(node.task, Splitter)}

        def log_for(step: str) -> logging.Logger:
            (logger := self.log.logger(step)).addHandler(recorder)
            return logger

        def observe(step: str, item: Item, outcome: str, seconds: float) -> None:
            if recorder.observe(step, item, outcome, seconds, is_new_child=step in splitters and outcome == "next"):
                # If the next step hangs, this is all that will be known.
                WorkItem.objects.filter(pk=row.id).update(note=storable_text(step))

        self.log.turn_to(row.id, row.uri)
        with Walker(stage, self.context, log_for, observe) as walker:
            assert isinstance(walker.head, Selector)
            started = perf_counter()
            item, error = self._load(walker.head, row)
            walk = walker.walk(item, error, perf_counter() - started)
        if walk.postponed is not None:
            walk.error, walk.postponed = f"A job would try this item again later. {walk.note}", None
        result = {"visits": recorder.visits, "unrecorded": recorder.unrecorded, "writes": len(walk.writes)}
        result["skipped"] = [node.step.id for node in stage if node.task.outside_effects]
        result["values"] = _commonest(walk.values)
        walk.values.clear()
        vars(row.item).pop("found", None)
        return ItemResult(row, walk, result)

    def _load(self, selector: Selector, row: rows.ClaimedItem) -> Loaded:
        item = row.item
        try:
            if row.error:
                raise row.error
            if not row.uri:
                if (first := next(iter(selector.select()), None)) is None:
                    raise ItemError("The selector gave no items.")
                item = Item(first) if isinstance(first, str) else first
            return item, load_one(selector.loader(1), item)
        except (JobError, *TRANSIENT_DB_ERRORS):
            raise
        except Exception as error:
            return item, error
