"""A domain's state pipelines, taken together."""

from functools import lru_cache
from math import inf
from typing import NamedTuple

from pipelines.formats import marklogic
from pipelines.formats.marklogic import StatePipeline, Transition
from pipelines.models import Pipeline
from pipelines.models.triggers import STATES, full_state

INITIAL, UPDATED, PROPERTY_UPDATED, ERROR = (
    STATES + name for name in ("initial", "updated", "property-updated", "error")
)


class Candidate(NamedTuple):
    pipeline: StatePipeline
    transition: Transition


@lru_cache(maxsize=128)
def parsed(source: str) -> StatePipeline:
    return marklogic.parse(source)


def definition_of(pipeline: Pipeline) -> StatePipeline:
    """Return the parsed current revision. It is cached and shared, so leave it unchanged."""
    return parsed(pipeline.current.source)


class Machine:
    """The transitions of some state pipelines, by their kind and trigger."""

    def __init__(self, pipelines: list[StatePipeline]) -> None:
        self.candidates: dict[tuple[str, str], list[Candidate]] = {}
        every = [Candidate(pipeline, transition) for pipeline in pipelines for transition in pipeline.transitions]
        # No priority is the highest. The sort is stable, so ties go by the domain's order and then the file's.
        for each in sorted(every, key=lambda each: -inf if (rank := each.transition.priority) is None else -rank):
            kind, trigger = each.transition.kind, each.transition.trigger
            if trigger:
                key = kind, full_state(trigger) if kind == "state" else trigger.lower()
                self.candidates.setdefault(key, []).append(each)

    def of(self, kind: str, trigger: str) -> list[Candidate]:
        """Return the transitions for this trigger, in the order in which they are examined."""
        return self.candidates.get((kind, trigger), [])

    def handles_status(self, status: str) -> bool:
        return any(not each.transition.always for each in self.of("status", status))

    def built_in_target(self, status: str) -> str:
        """Return where a status that the pipelines leave unhandled sends a document, if anywhere."""
        if status == "property-updated":
            return PROPERTY_UPDATED if self.of("state", PROPERTY_UPDATED) else ""
        return {"created": INITIAL, "updated": self.after_update(UPDATED)}.get(status, "")

    def after_update(self, target: str) -> str:
        return INITIAL if target == UPDATED and not self.of("state", UPDATED) else target
