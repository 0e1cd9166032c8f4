"""What a job freezes when it starts, so that later edits do not reach it."""

import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from pipelines.catalogue import Catalogue
from pipelines.grants import Actor, Grants
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import expanded
from pipelines.rights import check_changes
from pipelines.sdk.context import JobContext
from pipelines.sdk.definition import Definition, Step, refuse_errors
from pipelines.sdk.graph import Graph
from pipelines.sdk.options import as_texts, clean_options, with_overrides
from pipelines.sdk.tasks import Selector
from projects.errors import CpfError
from projects.models import Project


@dataclass
class Plan:
    """It is kept as JSON in `Job.plan`."""

    definition: dict[str, Any]  # With includes expanded and options applied.
    revision: int | None = None
    options: dict[str, list[str]] = field(default_factory=dict)  # Those that were applied.
    properties: dict[str, str] = field(default_factory=dict)
    resources: dict[str, str] = field(default_factory=dict)  # Digests, by name.
    libraries: dict[str, str] = field(default_factory=dict)  # Digests, by task.
    grants: dict[str, Any] = field(default_factory=dict)
    # For each stage, what the engine must know without running any task: `head`, `slots` and `finishes`.
    stages: list[dict[str, Any]] = field(default_factory=list)
    log_level: str = "info"
    dry_run: bool = False
    limit: int | None = None  # Items a stage, in a trial.
    max_workers: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    # A retry's forerunners, and the stage whose failed items it takes over.
    earlier_jobs: list[int] = field(default_factory=list)
    retried_stage: int | None = None

    @classmethod
    def make(
        cls,
        project: Project,
        definition: Definition,
        actor: Actor,
        options: Mapping[str, object] = {},
        granted: Grants | None = None,
        remembered: Mapping[str, object] = {},
        **fields: Any,
    ) -> Self:
        """`options` are given as `STEP.OPTION`, by the actor, who may grant what they name.

        `remembered` options lie beneath them, and grant nothing. Those of steps that are gone are ignored.
        """
        tasks = Catalogue.current()
        steps, included = expanded(definition)
        given = [Step(step.task, step.id) for step in steps]
        refuse_errors(with_overrides(given, options))
        check_changes(actor, steps, remembered, {**remembered, **options}, tasks)
        ids = {step.id for step in steps}
        options = {key: value for key, value in remembered.items() if key.rpartition(".")[0] in ids} | dict(options)
        with_overrides(steps, options)
        wishes = Grants.named_in(steps, tasks)
        grants = wishes.by(Actor(""), included | (granted or Grants())) | Grants.named_in(given, tasks).by(actor)
        plan = cls(
            Definition(definition.name, steps).as_json(),
            options={key: as_texts(value) for key, value in options.items()},
            properties=project.properties,
            resources=dict(project.resources.values_list("name", "digest")),
            libraries={step.task: tasks.libraries[step.task] for step in steps if step.task in tasks.libraries},
            grants=grants.as_json(),
            **fields,
        )
        if plan.log_level not in LOG_LEVELS:
            raise CpfError(f"The log level is one of {', '.join(LOG_LEVELS)}.")
        if any(number is not None and not 0 < number < 2**31 for number in (plan.limit, plan.max_workers)):
            raise CpfError("A limit on items or workers is at least 1.")
        return plan

    @cached_property
    def graph(self) -> Graph:
        return Graph(Definition.from_json(self.definition).steps, Catalogue(self.libraries))

    def verify(self, job: JobContext) -> None:
        """Refuse a plan that cannot run on this project, and note what the engine needs of its stages."""
        refuse_errors(self.graph.problems(job))
        self.stages = []
        for head, *_ in self.graph.stages:
            stage: dict[str, Any] = {"head": head.step.id, "slots": None, "finishes": False}
            if issubclass(head.task, Selector):
                selector = head.task(clean_options(head.task, head.step, job)[0], job, logging.getLogger(__name__))
                stage |= {"slots": selector.slots, "finishes": head.task.finish is not Selector.finish}
            self.stages.append(stage)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)
