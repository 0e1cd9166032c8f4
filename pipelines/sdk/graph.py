"""A pipeline's steps as stages of wired nodes, and the checks of that wiring."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pipelines.sdk.context import JobContext
from pipelines.sdk.definition import Definition, InvalidPipelineError, Problem, Step, Wire
from pipelines.sdk.options import clean_options, suggestion
from pipelines.sdk.tasks import Condition, ProjectTask, Selector, Task

OUTPUT, TRASH = Wire("bin", "output"), Wire("bin", "trash")
MAX_STEPS = 1000


@dataclass
class Node:
    step: Step
    task: type[Task]
    # Where each outcome leads, defaults included. `failed` is here only if it is wired.
    exits: dict[str, Wire] = field(default_factory=dict)

    @property
    def outcomes(self) -> tuple[str, ...]:
        if issubclass(self.task, ProjectTask):
            return ()
        return (*self.task.outcomes_for(self.step.options), "failed")

    @property
    def opens_stage(self) -> bool:
        return issubclass(self.task, Selector | ProjectTask)

    def problem(self, message: str, *, warning: bool = False) -> Problem:
        return Problem(message, self.step.id, line=self.step.line, warning=warning)


class Graph:
    """A stage is a per-project step, or per-object steps after their selector. Triggered work needs no selector."""

    def __init__(self, steps: list[Step], tasks: Mapping[str, type[Task]]) -> None:
        self.stages: list[list[Node]] = []
        self.nodes: dict[str, Node] = {}
        self._unplaced: list[Problem] = []
        for step in steps:
            if step.task not in tasks:
                message = f"There is no task {step.task!r}.{suggestion(step.task, tasks)}"
                self._unplaced.append(Problem(message, step.id, line=step.line))
            elif step.id in self.nodes:
                self._unplaced.append(Problem("Another step has this id. Give it its own.", step.id, line=step.line))
            else:
                self.nodes[step.id] = node = Node(step, tasks[step.task])
                if node.opens_stage or not self.stages or issubclass(self.stages[-1][0].task, ProjectTask):
                    self.stages.append([])
                self.stages[-1].append(node)
        for stage in self.stages:
            successors = [*(Wire("step", node.step.id) for node in stage[1:]), OUTPUT]
            for node, following in zip(stage, successors, strict=True):
                defaults = {"next": following, "yes": following, "parent": OUTPUT}
                node.exits = {outcome: defaults.get(outcome, TRASH) for outcome in node.outcomes if outcome != "failed"}
                node.exits |= node.step.wires

    @property
    def needs_trigger(self) -> bool:
        return bool(self.stages) and not self.stages[0][0].opens_stage

    def problems(self, job: JobContext | None = None) -> list[Problem]:
        """Return the errors and warnings.

        With a job, its project's properties, secrets, resources and paths are checked too.
        """
        found = list(self._unplaced)
        if not self.nodes and not found:
            found.append(Problem("The pipeline has no steps."))
        for node in self.nodes.values():
            found += clean_options(node.task, node.step, job)[1]
        # The wiring around a missing step would only give false alarms.
        for stage in () if self._unplaced else self.stages:
            found += list(self._bad_wires(stage)) or self._bad_paths(stage)
        return found + list(self._exports_of_everything())

    def _exports_of_everything(self) -> Iterator[Problem]:
        """Warn of an export that seems to take the items of the stage before it, but takes the whole project."""
        for before, (node, *_) in pairwise(self.stages):
            narrowed_by = node.task.narrowed_by if issubclass(node.task, ProjectTask) else ()
            if not narrowed_by or not before[0].outcomes or any(node.step.options.get(name) for name in narrowed_by):
                continue
            # Where new items are stored, what a branch turns away never reaches the project.
            branches = any(issubclass(each.task, Condition) for each in before)
            stores = any(each.task.saves for each in before)
            if not stores or (branches and before[0].step.task == "repository-selector"):
                yield node.problem(
                    "This step runs once, on every document of the project, whichever way items went before it. "
                    "To take only some, store them in a collection and name that here.",
                    warning=True,
                )

    def _bad_wires(self, stage: list[Node]) -> Iterator[Problem]:
        here = {node.step.id for node in stage if not node.opens_stage}
        for node in stage:
            for outcome, (kind, target) in node.step.wires.items():
                if outcome not in node.outcomes:
                    has = ", ".join(node.outcomes) or "none, as it runs once"
                    yield node.problem(f"There is no outcome {outcome!r}. This step has {has}.")
                elif kind == "step" and target not in self.nodes:
                    yield node.problem(f"{outcome!r} leads to {target!r}, which is no step.{suggestion(target, here)}")
                elif kind == "step" and target not in here:
                    yield node.problem(f"{outcome!r} leads to {target!r}, but items never leave or restart a stage.")

    def _bad_paths(self, stage: list[Node]) -> Iterator[Problem]:
        head = stage[0]
        if not head.opens_stage and len(self.stages) > 1:
            yield head.problem("Nothing feeds this step. Put a selector before it.")
        elif not head.opens_stage:
            message = "With no selector, this pipeline cannot be played. It can serve analyses and state pipelines."
            yield head.problem(message, warning=True)
        # Each state is a step, and the step whose change is still unsaved on arriving there.
        seen, pending, unsaved = set(), [(head.step.id, "")], set()
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            node, changer = self.nodes[state[0]], state[1]
            after = "" if node.task.saves else changer or (node.step.id if node.task.changes else "")
            for outcome, wire in node.exits.items():
                carried = changer if outcome == "failed" else after
                if wire.kind == "step":
                    pending.append((wire.target, carried))
                elif wire == OUTPUT and outcome != "parent":
                    unsaved.add(carried)
        reached = {step_id for step_id, _ in seen}
        for node in stage:
            if node.step.id not in reached:
                yield node.problem("No outcome leads to this step.", warning=True)
            elif node.step.id in unsaved and head.opens_stage:
                yield node.problem("What this step changes can reach the output without being stored.", warning=True)


def expand(
    definition: Definition, find: Callable[[str], Definition | None], within: tuple[str, ...] = ()
) -> list[Step]:
    """Return copies of the steps, with each `include` replaced by the named pipeline's steps, as `ID/STEP`."""
    within = (*within, definition.name)
    steps: list[Step] = []
    entrances = {}
    for step in definition.steps:
        names = step.options.get("pipeline", [])
        if step.task != "include" or len(names) != 1 or len(step.options) != 1:
            steps.append(replace(step, options=dict(step.options), wires=dict(step.wires)))
            continue
        name = names[0].strip()
        if name in within or not (included := find(name)) or not included.steps:
            cause = "would include itself" if name in within else "is no saved task pipeline"
            raise InvalidPipelineError([Problem(f"{name!r} {cause}.", step.id, "pipeline", step.line)])
        inner = expand(included, find, within)
        for each in inner:
            wires = {
                outcome: Wire(kind, f"{step.id}/{target}" if kind == "step" else target)
                for outcome, (kind, target) in each.wires.items()
            }
            # The include's own wires serve every step that fails, and the last one's other outcomes.
            outer = {outcome: wire for outcome, wire in step.wires.items() if outcome == "failed" or each is inner[-1]}
            steps.append(replace(each, id=f"{step.id}/{each.id}", wires=outer | wires, line=step.line))
        entrances[Wire("step", step.id)] = Wire("step", f"{step.id}/{inner[0].id}")
        if len(steps) > MAX_STEPS:
            break
    if len(steps) > MAX_STEPS:
        raise InvalidPipelineError([Problem(f"A pipeline has at most {MAX_STEPS:,} steps, included ones too.")])
    for step in steps:
        step.wires = {outcome: entrances.get(wire, wire) for outcome, wire in step.wires.items()}
    return steps
