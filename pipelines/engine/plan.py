"""What a job freezes when it starts, so that later edits do not reach it."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pipelines.catalogue import Catalogue
from pipelines.grants import Actor, Grants
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import expanded
from pipelines.rights import check_changes
from pipelines.sdk.context import JobContext
from pipelines.sdk.definition import Definition, Step, refuse_errors
from pipelines.sdk.fields import PathField
from pipelines.sdk.graph import Graph, Node
from pipelines.sdk.options import PLACEHOLDER, as_texts, clean_options, with_overrides
from pipelines.sdk.tasks import ProjectTask, Selector
from pipelines.sharing import check_projects_named
from projects.db.storable import uri_key
from projects.errors import CpfError, ForbiddenError
from projects.models import Project


@dataclass
class Plan:
    """It is kept as JSON in `Job.plan`."""

    definition: dict[str, Any]  # With includes expanded and options applied.
    revision: int | None = None
    options: dict[str, list[str]] = field(default_factory=dict)  # Those that were applied,
    panel_options: dict[str, list[str]] = field(default_factory=dict)  # and those that the panel had at the time.
    properties: dict[str, str] = field(default_factory=dict)
    resources: dict[str, str] = field(default_factory=dict)  # Digests, by name.
    libraries: dict[str, str] = field(default_factory=dict)  # Digests, by task.
    grants: dict[str, Any] = field(default_factory=dict)
    # For each stage, what the engine must know without running any task: `head`, `slots`, `finishes`, the paths
    # that it `reads`, and whether it `delivers`: it may use the exports before it, so those are published first.
    stages: list[dict[str, Any]] = field(default_factory=list)
    log_level: str = "info"
    dry_run: bool = False
    limit: int | None = None  # Items a stage, in a trial.
    max_workers: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    # A retry's forerunners, and the stage whose failed items it takes over.
    earlier_jobs: list[int] = field(default_factory=list)
    retried_stage: int | None = None
    first_stage: int = 0
    allow_removal: bool = False
    limits: dict[str, float] = field(default_factory=dict)  # The settings that its command was given.
    last_version: int = 0  # The highest id of a version when the job began.

    @classmethod
    def make(
        cls,
        project: Project,
        definition: Definition,
        actor: Actor,
        options: Mapping[str, object] = {},
        granted: Grants | None = None,
        remembered: Mapping[str, object] = {},
        standing_permission: bool = False,
        **fields: Any,
    ) -> Self:
        """Freeze a plan. `options` are given as `STEP.OPTION`, by the actor, who may grant what they name.

        `remembered` options lie beneath them, and grant nothing. Those of steps that are gone are ignored.
        `standing_permission` is the attachment's, to remove any amount.
        """
        tasks = Catalogue.current()
        steps, included = expanded(definition)
        given = [Step(step.task, step.id) for step in steps]
        refuse_errors(with_overrides(given, options))
        check_changes(actor, steps, remembered, {**remembered, **options}, tasks)
        ids = {step.id for step in steps}
        options = {key: value for key, value in remembered.items() if key.rpartition(".")[0] in ids} | dict(options)
        with_overrides(steps, options)
        check_projects_named(steps, tasks, project.properties)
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
        if plan.allow_removal and not (actor.designs or standing_permission):
            raise ForbiddenError("Only a designer may allow a job to remove much of what is there.")
        plan.allow_removal |= standing_permission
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
        exported: list[Path] = []
        for nodes in self.graph.stages:
            head, reads = nodes[0], _paths(nodes, "imports", job)
            stage: dict[str, Any] = {"head": head.step.id, "slots": None, "finishes": False}
            if issubclass(head.task, Selector):
                selector = head.task(clean_options(head.task, head.step, job)[0], job, logging.getLogger(__name__))
                stage |= {"slots": selector.slots, "finishes": head.task.finish is not Selector.finish}
            if issubclass(head.task, ProjectTask) and head.task.prepares():
                exported += _paths(nodes, "exports", job)
            else:
                reads_export = any(path.is_relative_to(export) for path in reads for export in exported)
                stage["delivers"] = reads_export or any(node.task.outside_effects for node in nodes)
            self.stages.append(stage | {"reads": list(map(str, reads))})

    def digest_of_steps(self, stage: int) -> str:
        """Return a digest of what a stage does to its items: its steps, and what their options and code refer to."""
        steps = [node.step for node in self.graph.stages[stage] if not node.opens_stage]
        texts = [text for step in steps for texts in step.options.values() for text in texts]
        properties = [self.properties.get(name) for text in texts for _, name in PLACEHOLDER.findall(text)]
        resources = [self.resources.get(str(text).strip()) for text in (*texts, *properties)]
        described = [(step.task, self.libraries.get(step.task), step.options, step.wires) for step in steps]
        return uri_key(json.dumps([described, properties, resources], sort_keys=True))[:16]

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def _paths(nodes: list[Node], folder: str, job: JobContext) -> list[Path]:
    """Return the paths that the steps' options name for reading (`imports`) or for writing (`exports`)."""
    return [
        path.resolve()
        for node in nodes
        for name, kind in node.task.Options.base_fields.items()
        if isinstance(kind, PathField) and kind.folder == folder and name in node.step.options
        if (path := clean_options(node.task, node.step, job)[0][name])
    ]
