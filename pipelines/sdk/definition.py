"""A pipeline as it was written, and what can be wrong with it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple, Self

from projects.errors import CpfError


class Wire(NamedTuple):
    kind: Literal["step", "bin"]
    target: str


@dataclass
class Step:
    task: str
    id: str = ""
    options: dict[str, list[str]] = field(default_factory=dict)
    wires: dict[str, Wire] = field(default_factory=dict)  # By outcome.
    line: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        self.id = self.id or self.task


@dataclass
class Definition:
    name: str
    steps: list[Step] = field(default_factory=list)
    description: str = ""

    def as_json(self) -> dict[str, Any]:
        data = asdict(self)
        for step in data["steps"]:
            step["wires"] = {outcome: list(wire) for outcome, wire in step["wires"].items()}
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        steps = [
            Step(**step | {"wires": {outcome: Wire(*wire) for outcome, wire in step.get("wires", {}).items()}})
            for step in data["steps"]
        ]
        return cls(data["name"], steps, data.get("description", ""))


@dataclass(frozen=True)
class Problem:
    message: str
    step: str = ""
    option: str = ""
    line: int = 0
    warning: bool = False

    def __str__(self) -> str:
        place = [
            *([f"line {self.line}"] if self.line else []),
            *([f"step {self.step!r}"] if self.step else []),
            *([f"option {self.option!r}"] if self.option else []),
        ]
        return f"{', '.join(place)}: {self.message}" if place else self.message


class InvalidPipelineError(CpfError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))


def refuse_errors(problems: Iterable[Problem]) -> None:
    if errors := [problem for problem in problems if not problem.warning]:
        raise InvalidPipelineError(errors)
