"""A pipeline file as the design screen lists it: its steps in stages, each with its wires and its problems."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from pipelines.catalogue import Catalogue
from pipelines.formats import pipeline_file
from pipelines.forms.options import Control, controls_of
from pipelines.reference import TaskSheet
from pipelines.revisions import expanded, problems_of
from pipelines.sdk.definition import Definition, InvalidPipelineError, Problem, Step, Wire
from pipelines.sdk.graph import OUTPUT, TRASH, Graph, Node
from pipelines.sdk.tasks import Selector

ALWAYS_SHOWN = 5  # Options. Where a task has many more, the rest are folded away.


def severity(problems: list[Problem]) -> str:
    """Return `error` or `warning`, whichever is the worst of the problems, or nothing if there are none."""
    return "" if not problems else "warning" if all(each.warning for each in problems) else "error"


@dataclass
class Exit:
    """An outcome, and where it may be wired to. A wire is spelt `step:ID` or `bin:NAME`."""

    outcome: str
    wire: str
    default: str
    steps: dict[str, str]
    bins: dict[str, str]


@dataclass
class ListedStep:
    """A step of the file. An `include` has a node for each step that it brings."""

    place: int
    step: Step
    sheet: TaskSheet | None
    nodes: list[Node] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    opens: int = 0  # The number of the stage that it opens, if there are several.
    overrides: dict[str, list[str]] = field(default_factory=dict)  # By option, what the project's panel says instead.

    @property
    def tone(self) -> str:
        return severity(self.problems)

    @property
    def summary(self) -> str:
        values = [", ".join(texts) for texts in self.step.options.values()]
        wires = [f"{outcome} → {wire.target}" for outcome, wire in self.step.wires.items()]
        return " · ".join(filter(None, [self.step.task if self.step.task != self.step.id else "", *values, *wires]))

    @cached_property
    def controls(self) -> list[Control]:
        errors = {problem.option: problem.message for problem in self.problems if problem.step == self.step.id}
        controls = controls_of(self.sheet.task, self.step, errors) if self.sheet else []
        return [replace(control, override=self.overrides.get(control.name)) for control in controls]

    @cached_property
    def folded(self) -> list[Control]:
        known = [control for control in self.controls if control.kind != "unknown"]
        rest = [control for control in known[ALWAYS_SHOWN:] if not control.required]
        return rest if len(rest) > 1 else []

    @property
    def unfolded(self) -> list[Control]:
        return [control for control in self.controls if control not in self.folded]

    @property
    def folded_in_use(self) -> int:
        return sum(bool(control.is_set or control.error or control.override) for control in self.folded)

    @property
    def general_problems(self) -> list[Problem]:
        """The problems that no option's control shows."""
        return [problem for problem in self.problems if not problem.option or problem.step != self.step.id]


class StepList:
    """The steps, graph and problems of a pipeline file. If the file cannot be parsed, there are only problems."""

    def __init__(self, source: str, tasks: Catalogue) -> None:
        self.tasks = tasks
        self.definition: Definition | None = None
        self.entries: list[ListedStep] = []
        self.graph = Graph([], tasks)
        self._owners: dict[str, ListedStep] = {}
        try:
            self.definition = pipeline_file.parse(source)
        except InvalidPipelineError as error:
            self.problems = error.problems
            return
        self.problems = sorted(problems_of(self.definition, tasks), key=lambda problem: problem.warning)
        self._list(self.definition)

    def _list(self, definition: Definition) -> None:
        try:
            self.graph = Graph(expanded(definition)[0], self.tasks)
        except InvalidPipelineError:
            self.graph = Graph(definition.steps, self.tasks)
        for place, step in enumerate(definition.steps):
            sheet = TaskSheet.of(step.task, self.tasks) if step.task in self.tasks else None
            self.entries.append(entry := ListedStep(place, step, sheet))
            self._owners.setdefault(step.id, entry)
        for number, stage in enumerate(self.graph.stages, 1):
            for node in stage:
                if owner := self.owner(node.step.id):
                    if node is stage[0] and not owner.nodes and len(self.graph.stages) > 1:
                        owner.opens = number
                    owner.nodes.append(node)
        for problem, listed in self.placed_problems:
            if listed:
                listed.problems.append(problem)

    def owner(self, step_id: str) -> ListedStep | None:
        """Return the step with this id, or the `include` that brought it."""
        while step_id and step_id not in self._owners:
            step_id = step_id.rpartition("/")[0]
        return self._owners.get(step_id)

    @cached_property
    def placed_problems(self) -> list[tuple[Problem, ListedStep | None]]:
        return [(problem, self._step_of(problem)) for problem in self.problems]

    def _step_of(self, problem: Problem) -> ListedStep | None:
        """Return the step that a problem is about. The problem's line tells apart steps that share an id."""
        owner = self.owner(problem.step)
        if not owner or owner.step.line == problem.line:
            return owner
        return next((entry for entry in self.entries if entry.step.line == problem.line), owner)

    @property
    def is_empty(self) -> bool:
        return bool(self.definition) and not self.entries

    @property
    def errors(self) -> int:
        return sum(not problem.warning for problem in self.problems)

    @property
    def previewable_stages(self) -> list[str]:
        """The id of the first step of each stage that has items."""
        heads = (stage[0] for stage in self.graph.stages)
        return [head.step.id for head in heads if issubclass(head.task, Selector) or not head.opens_stage]

    def exits(self, entry: ListedStep) -> list[Exit]:
        if not entry.nodes:
            return []
        node, wires = entry.nodes[-1], entry.step.wires
        stage = next(stage for stage in self.graph.stages if any(each is node for each in stage))
        defaults = Graph([replace(each.step, wires={}) for each in stage], self.tasks).nodes[node.step.id].exits
        owners = [(each, self.owner(each.step.id)) for each in stage if not each.opens_stage]
        targets = [
            Wire("step", owner.step.id)
            for each, owner in owners
            if owner and owner is not entry and each is owner.nodes[0]
        ]
        targets += [
            OUTPUT,
            TRASH,
            *(wire for each in self.entries for wire in each.step.wires.values() if wire.kind == "bin"),
        ]
        exits = []
        for outcome in dict.fromkeys([*node.outcomes, *wires]):
            offered = [*targets, *([wires[outcome]] if outcome in wires else [])]
            steps, bins = (
                {":".join(wire): wire.target for wire in offered if wire.kind == kind} for kind in ("step", "bin")
            )
            unwired = "fail the item" if outcome == "failed" else "nowhere"
            default = defaults[outcome].target if outcome in defaults else unwired
            exits.append(Exit(outcome, ":".join(wires.get(outcome, ())), default, steps, bins))
        return exits
