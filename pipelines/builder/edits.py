"""What each gesture on the design screen does to a pipeline file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pipelines.builder.draft import Draft
from pipelines.formats import pipeline_file
from pipelines.forms.options import texts_from
from pipelines.sdk.definition import Step, Wire
from pipelines.sdk.graph import MAX_STEPS, Graph
from pipelines.sdk.tasks import Task
from projects.errors import CpfError

NO_STEP = -1  # The place of the pipeline's own name and description.


class Edit(NamedTuple):
    action: str
    place: int = NO_STEP
    name: str = ""  # Of an option, an outcome or a task.
    values: Sequence[str] = ()

    @property
    def value(self) -> str:
        return "".join(self.values).strip()


def apply(source: str, edit: Edit, tasks: Mapping[str, type[Task]]) -> tuple[str, int]:
    """Return the new source, and the place of the step to show."""
    draft = Draft(source)
    if not NO_STEP <= edit.place < len(draft):
        raise CpfError("That step is no longer there.")
    if edit.action in ("add", "duplicate") and len(draft) >= MAX_STEPS:
        raise CpfError(f"A pipeline has at most {MAX_STEPS:,} steps.")
    try:
        if edit.action == "add":
            draft.add(place := edit.place + 1, edit.name)
        elif edit.place == NO_STEP:
            place = _edit_pipeline(draft, edit)
        else:
            place = _edit_step(draft, edit, pipeline_file.parse(source).steps, tasks)
    except ValueError:
        raise CpfError("A pipeline cannot hold control characters.") from None
    return draft.source, place


def _edit_pipeline(draft: Draft, edit: Edit) -> int:
    if edit.action == "name":
        draft.set_name(_name(edit.value, "A pipeline's name"))
    elif edit.action == "description":
        draft.set_description(edit.value)
    else:
        raise CpfError("Choose a step first.")
    return NO_STEP


def _edit_step(draft: Draft, edit: Edit, steps: list[Step], tasks: Mapping[str, type[Task]]) -> int:
    place, step = edit.place, steps[edit.place]
    match edit.action:
        case "move" if edit.value.removeprefix("-").isdecimal():
            draft.move(place, to := min(max(int(edit.value), 0), len(steps) - 1))
            return to
        case "duplicate":
            draft.duplicate(place)
            return place + 1
        case "remove":
            draft.remove(place, _successor(step, steps, tasks))
            return min(place, len(draft) - 1)
        case "id":
            id = _name(edit.value or step.task, "A step's id")
            if id != step.id and draft.free_id(id) != id:
                raise CpfError(f"Another step has the id {id!r}.")
            draft.rename(place, id)
        case "option" if step.task in tasks:
            draft.set_option(place, edit.name, texts_from(tasks[step.task], edit.name, edit.values))
        case "wire":
            kind, _, target = edit.value.partition(":")
            wire = Wire("step" if kind == "step" else "bin", _name(target.strip(), "A bin's name")) if kind else None
            draft.set_wire(place, edit.name, wire)
        case _:
            raise CpfError(f"The step {step.id!r} cannot be edited in that way.")
    return place


def _name(text: str, what: str) -> str:
    if not 0 < len(text) <= pipeline_file.MAX_NAME:
        raise CpfError(f"{what} has 1 to {pipeline_file.MAX_NAME} characters.")
    return text


def _successor(step: Step, steps: list[Step], tasks: Mapping[str, type[Task]]) -> Wire | None:
    """Return where the step sends its items. Wires that led to the step go there once it is removed."""
    node = Graph(steps, tasks).nodes.get(step.id)
    onward = next(iter(node.exits.values()), None) if node else None
    return None if onward == Wire("step", step.id) else onward
