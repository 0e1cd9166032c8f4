"""Writing a pipeline in Python."""

from collections.abc import Mapping

from pipelines.sdk.definition import Definition, Step, Wire
from pipelines.sdk.options import as_texts


def step(task: str, /, id: str = "", on: Mapping[str, str] = {}, **options: object) -> Step:
    """Return a step that runs the task.

    `on` leads each outcome to a step's id, or to `bin:NAME`. A list is a repeated option.
    """
    wires = {
        outcome: Wire("bin", target.removeprefix("bin:")) if target.startswith("bin:") else Wire("step", target)
        for outcome, target in on.items()
    }
    return Step(task, id, {name: as_texts(value) for name, value in options.items()}, wires)


def pipeline(name: str, *steps: Step, description: str = "") -> Definition:
    return Definition(name, list(steps), description)
