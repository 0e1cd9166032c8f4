"""A task or a task pipeline that is handed one document at a time: an action, a condition, a consumer or a flow."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.engine.context import StoredContext
from pipelines.engine.plan import Plan
from pipelines.engine.project import write_of
from pipelines.grants import Actor, Grants
from pipelines.models import Job, Pipeline
from pipelines.models.worker import MACHINE
from pipelines.sdk.definition import Definition, Step, refuse_errors
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, JobError, describe
from pipelines.sdk.graph import OUTPUT, TRASH, Graph, Node
from pipelines.sdk.item import Item
from pipelines.sdk.options import suggestion
from pipelines.sdk.tasks import Condition, ProjectTask, Selector, Task
from pipelines.sdk.walker import Walk, Walker
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Project

Options = Mapping[str, list[str]]
NOBODY = Actor("")


def find(name: str) -> type[Task] | Pipeline:
    """Return what `task:NAME` or `pipeline:NAME` names. A name alone is first looked for among the tasks."""
    tasks, pipelines = Catalogue.current(), Pipeline.objects.filter(kind=Pipeline.Kind.TASK)
    if (task_name := name.removeprefix("task:")) in tasks:
        if issubclass(tasks[task_name], Selector | ProjectTask) or task_name == "include":
            raise CpfError(f"The task {task_name!r} does not work on one document at a time.")
        return tasks[task_name]
    if pipeline := pipelines.filter(name=storable_text(name.removeprefix("pipeline:"))).first():
        return pipeline
    name = task_name.removeprefix("pipeline:")[:200]
    hint = suggestion(name, [*tasks, *pipelines.values_list("name", flat=True)])
    raise CpfError(f"There is no task or task pipeline named {name!r}.{hint}")


def choices() -> dict[str, list[str]]:
    """Return the names that `find` knows: of conditions, other tasks and task pipelines."""
    tasks = {name: task for name, task in sorted(Catalogue.current().items()) if name != "include"}
    return {
        "conditions": [name for name, task in tasks.items() if issubclass(task, Condition)],
        "tasks": [name for name, task in tasks.items() if not issubclass(task, Condition | Selector | ProjectTask)],
        "pipelines": list(Pipeline.objects.filter(kind=Pipeline.Kind.TASK).values_list("name", flat=True)),
    }


def step_for(task: type[Task], options: Options) -> Step:
    """Return a step that runs the task alone. It ends in `output` when it is done or, for a condition, if it holds."""
    step = Step(task.name, options={name.replace("-", "_"): texts for name, texts in options.items()})
    first, *others = task.outcomes_for(step.options) or ("next",)
    step.wires = {first: OUTPUT} | dict.fromkeys(others, TRASH if issubclass(task, Condition) else OUTPUT)
    return step


def plan_of(
    project: Project, target: type[Task] | Pipeline, options: Mapping[str, list[str]] = {}, grants: Grants | None = None
) -> Plan:
    """Return the plan for a task or a pipeline.

    A pipeline's options are given as `STEP.OPTION`, over those on the project's panel.
    """
    if not isinstance(target, Pipeline):
        return Plan.make(project, Definition(target.name, [step_for(target, options)]), NOBODY, granted=grants)
    plan = jobs.plan_for(project, target, NOBODY, options)
    plan.grants = (Grants(**plan.grants) | (grants or Grants())).as_json()
    return plan


def stage_of(graph: Graph) -> list[Node]:
    """Return the first stage's steps that work on items, without its selector, and beginning where that leads."""
    refuse_errors(graph.problems())
    for head, *rest in graph.stages:
        if not head.opens_stage:
            return [head, *rest]
        if rest and (entrance := head.exits["next"]).kind == "step":
            return sorted(rest, key=lambda node: node.step.id != entrance.target)
    raise CpfError("The pipeline has no steps that work on a document.")


def failure(item: Item, step: str, error: str) -> Walk:
    return Walk(item, {(step, "failed"): [0.0, 1]}, error=error, failed_step=step)


class DocumentCall:
    """A plan's steps, opened once per worker. What would fail a played job fails only the item here."""

    def __init__(self, job: Job, shared: StoredContext, plan: Plan, parameters: dict[str, Any]) -> None:
        self.name, self.machine = plan.definition["name"], plan.grants["machine"]
        stage = stage_of(plan.graph)
        self.context = StoredContext(
            job, replace(plan, parameters=parameters), shared.project.fenced, shared.checkpoint
        )
        self.context.log, self.context.omissions = shared.log, shared.omissions
        try:
            self.walker = Walker(stage, self.context, shared.log.logger).__enter__()
        except (CpfError, *TRANSIENT_DB_ERRORS):
            raise
        except Exception as error:
            raise JobError(f"{self.name!r} could not start. {describe(error)}") from error

    def close(self) -> None:
        self.walker.__exit__()

    def walk(self, item: Item, hops: int) -> Walk:
        if self.machine not in ("", MACHINE):
            return Walk(item, postponed=1, note=f"{self.name!r} names paths on the machine {self.machine}.")
        self.context.project.hops = hops + 1
        try:
            walk = self.walker.walk(item)
        except JobError as error:
            self.context.log.logger().error("%s", error)
            return failure(item, self.name, str(error))
        # No further item can join a triggered job, so what a step found inside the document is stored beside it.
        if (members := vars(item).pop("found", ())) and walk.bin:
            walk.writes += [write_of(member, self.context.project.id) for member in members]
        return walk
