"""How a job is getting on, from the tallies that its workers keep."""

import time
from dataclasses import dataclass
from typing import NamedTuple

from pipelines.models import Job

RECENT_SECONDS = 15


class Pace(NamedTuple):
    rate: float | None  # Items per second.
    seconds_left: float | None  # For the items known so far. A crawl finds more as it goes.


def pace_of(job: Job, now: float | None = None) -> Pace:
    """Return the recent pace of a running job, and the average of any other."""
    if job.status != Job.Status.RUNNING or not job.working_since:
        seconds = job.duration.total_seconds() if job.duration else 0
        return Pace(job.ended / seconds if job.ended and seconds > 0 else None, None)
    now = now or time.time()
    earlier = [point for point in job.tallies.get("progress", []) if point[0] <= now - RECENT_SECONDS]
    since, ended = earlier[-1] if earlier else (job.working_since.timestamp(), 0)
    if job.ended <= ended or now <= since:
        return Pace(None, None)
    rate = (job.ended - ended) / (now - since)
    return Pace(rate, max(job.waiting / rate, 1) if job.waiting else None)


def chart_points(job: Job) -> str:
    """Return the items ended over time, as the points of an SVG polyline in a box of 100 by 100."""
    if not (job.working_since and job.duration and job.ended and (points := job.tallies.get("progress"))):
        return ""
    start, span, top = job.working_since.timestamp(), job.duration.total_seconds(), max(job.total, job.ended)
    line = [(start, 0), *points, (start + span, job.ended)]
    return " ".join(
        f"{min(max((moment - start) / span, 0), 1) * 100:.1f},{100 - min(ended / top, 1) * 100:.1f}"
        for moment, ended in line
    )


@dataclass
class StepTotals:
    id: str
    outcomes: dict[str, int]
    seconds: float

    @property
    def has_items(self) -> bool:
        """A per-project step has none, and is only ever done."""
        return list(self.outcomes) != ["done"]

    @property
    def count(self) -> int:
        return sum(self.outcomes.values())

    @property
    def failures(self) -> int:
        return self.outcomes.get("failed", 0)

    @property
    def seconds_each(self) -> float:
        return self.seconds / self.count


def step_totals(job: Job) -> list[StepTotals]:
    """Return the steps that items have been through, in the pipeline's order."""
    tallies = job.tallies.get("steps", {})
    planned = [step["id"] for step in job.plan.get("definition", {}).get("steps", [])]
    return [
        StepTotals(
            step,
            {outcome: count for outcome, (count, _) in sorted(tallies[step].items())},
            sum(ms for _, ms in tallies[step].values()) / 1000,
        )
        for step in dict.fromkeys([*planned, *tallies])
        if step in tallies
    ]
