"""A pipeline's stages as drawings, with a job's counts and a preview's path on them."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.safestring import SafeString

from pipelines.builder.drawing import Arrow, Box, draw
from pipelines.builder.step_list import StepList, severity
from pipelines.models import Job
from pipelines.sdk.definition import Wire
from pipelines.sdk.graph import OUTPUT, Node

FAILED = "failed:"  # The id of the box at which failed items end. It is not a bin.


@dataclass
class StageDrawings:
    step_list: StepList
    selected: int = -1
    job: Job | None = None
    path: Collection[tuple[str, str]] = ()  # The steps and outcomes that a preview passed.

    def __post_init__(self) -> None:
        self._tallies = self.job.tallies.get("steps", {}) if self.job else {}
        self._report = reverse("job-report", args=[self.job.pk]) if self.job else ""
        self._ran = {step["id"] for step in self.job.plan["definition"]["steps"]} if self.job else set()
        self._ran |= self._tallies.keys()  # A standing job has no steps in its plan.

    def stages(self) -> list[SafeString]:
        return [self._stage(number, stage) for number, stage in enumerate(self.step_list.graph.stages, 1)]

    def _stage(self, number: int, stage: list[Node]) -> SafeString:
        boxes = {box.id: box for box in map(self._box, stage)}
        # A wire that leads out of the stage is an error, and is listed as one.
        arrows = [
            arrow
            for node in stage
            for arrow in self._arrows(node)
            if arrow.target in boxes or not arrow.target.startswith("step:")
        ]
        return draw([*boxes.values(), *self._ends(stage, arrows, boxes)], arrows, f"Stage {number}")

    def _box(self, node: Node) -> Box:
        step, entry = node.step, self.step_list.owner(node.step.id)
        assert entry
        problems = [problem for problem in entry.problems if problem.step == step.id]
        tone = {"warning": "warned", "error": "bad"}.get(severity(problems), "")
        style = f"kind-{node.task.kind} {tone} {'selected' if entry.place == self.selected else ''}"
        detail = step.task if step.task != step.id else next((texts[0] for texts in step.options.values()), "")
        if "done" in self._tallies.get(step.id, ()) and not node.outcomes:
            detail = "done"
        return Box(_key(Wire("step", step.id)), step.id, detail, url=f"#step-{entry.place}", style=style)

    def _arrows(self, node: Node) -> Iterator[Arrow]:
        """Yield a step's wires, and the other ways by which items have left it: failing, or being skipped to a bin."""
        id, counts = node.step.id, self._tallies.get(node.step.id, {})
        taken = [*counts, *(outcome for step, outcome in self.path if step == id)]
        for outcome in dict.fromkeys([*node.exits, *taken]) if node.outcomes else ():
            wire = node.exits.get(outcome)
            count = counts.get(outcome, [0])[0] if id in self._ran else None
            styles = {
                "passed": (id, outcome) in self.path,
                "dashed": outcome == "failed" or not wire,
                "bad": outcome == "failed" and bool(count),
                "quiet": count == 0,
            }
            yield Arrow(
                _key(Wire("step", id)),
                _key(wire) if wire else FAILED if outcome == "failed" else _key(Wire("bin", outcome)),
                outcome if wire and (outcome != "next" or "parent" in node.exits) else "",
                count,
                self._link(step=id, outcome=outcome) if count else "",
                " ".join(style for style, holds in styles.items() if holds),
            )

    def _ends(self, stage: list[Node], arrows: list[Arrow], boxes: Collection[str]) -> Iterator[Box]:
        counts: Counter[str] = Counter()
        for arrow in arrows:
            if arrow.target not in boxes:
                counts[arrow.target] += arrow.count or 0
        counted = any(arrow.count is not None for arrow in arrows)
        passed = {arrow.target for arrow in arrows if "passed" in arrow.style}
        within = {"step": stage[0].step.id} if len(self.step_list.graph.stages) > 1 else {}
        for key, count in counts.items():
            name = key.partition(":")[2]
            url = self._link(status="failed", **within) if key == FAILED else self._bin_link(name, within)
            style = "bad" if key == FAILED else "output" if key == _key(OUTPUT) else ""
            style += " passed" if key in passed else ""
            yield Box(
                key, name or "failed", count=count if counted else None, url=url if count else "", style=style, end=True
            )

    def _bin_link(self, name: str, within: dict[str, str]) -> str:
        """Return the URL that lists a bin's items.

        A splitter's children have no rows in the report. Those in named bins have a page of their own.
        """
        if self.job and name in self.job.tallies.get("children", ()) and name not in self.job.tallies.get("bins", ()):
            named = name not in ("output", "trash")
            return f"{reverse('job-bins', args=[self.job.pk])}?{urlencode({'bin': name})}" if named else ""
        return self._link(bin=name, **within)

    def _link(self, **filters: str) -> str:
        return f"{self._report}?{urlencode(filters)}"


def _key(wire: Wire) -> str:
    return ":".join(wire)
