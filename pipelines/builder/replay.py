"""A preview as the design screen steps through it."""

from functools import cached_property
from typing import Any

from pipelines.builder.preview import time_limit
from pipelines.builder.step_list import StepList
from pipelines.engine import jobs
from pipelines.models import Job
from projects.diffs import Line


class Replay:
    """A preview's result, open at one visit: `wanted` (from 0), or else the first that failed, or else the first."""

    def __init__(self, job: Job, wanted: int | None, step_list: StepList) -> None:
        self.job, self.row = job, job.items.report().get()
        self.result: dict[str, Any] = self.row.result or {}
        self.visits: list[dict[str, Any]] = self.result.get("visits", [])
        for number, visit in enumerate(self.visits):
            owner = step_list.owner(visit["step"])
            visit.update(number=number, place=owner and owner.place, skipped=visit["step"] in self.result["skipped"])
        failed = (visit["number"] for visit in self.visits if visit["outcome"] == "failed")
        self.number = max(min(next(failed, 0) if wanted is None else wanted, len(self.visits) - 1), 0)

    @property
    def visit(self) -> dict[str, Any] | None:
        if not self.visits:
            return None
        visit = self.visits[self.number]
        return visit | {name: [Line(**line) for line in visit[name]] for name in ("facts_diff", "content_diff")}

    @cached_property
    def path(self) -> set[tuple[str, str]]:
        return {(visit["step"], visit["outcome"]) for visit in self.row.steps}

    @property
    def bins(self) -> list[dict[str, Any]]:
        """What the item's children left in each bin: how many of each level, and in a named bin the commonest texts."""
        values = self.result.get("values", {})
        children = sorted(self.result.get("children", {}).items())
        return [{"name": name, "levels": levels, "values": values.get(name, [])} for name, levels in children]

    @property
    def waiting(self) -> str:
        return jobs.why_waiting(self.job)

    @property
    def error(self) -> str:
        """Why the walk did not reach a bin."""
        if self.row.status == "failed" and not self.result:
            when = f"After the step {self.row.note!r}" if self.row.note else "Before the item had loaded"
            limit = f"the time limit of {time_limit():g} s"
            return f"{when}, the preview ran past {limit}, ran out of memory or crashed."
        return self.job.error or (self.row.error if self.row.status == "failed" else "")
