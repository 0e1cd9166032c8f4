"""The design screen. The browser holds the unsaved file, and sends it with each gesture to have the screen redrawn."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.safestring import SafeString

from pipelines.builder.edits import NO_STEP
from pipelines.builder.merging import Merged, merge
from pipelines.builder.replay import Replay
from pipelines.builder.stage_drawings import StageDrawings
from pipelines.builder.step_list import Exit, ListedStep, StepList
from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.models import Attachment, Job, Pipeline, Revision, WorkItem
from projects.diffs import Line, text_diff
from projects.models import Project


@dataclass
class Screen:
    source: str
    pipeline: Pipeline | None = None  # Until the first save, none.
    base: int = 0  # The revision that the edit started from.
    place: int = NO_STEP
    project: Project | None = None
    chosen_job: Job | None = None  # Instead of the project's latest.
    debugged: WorkItem | None = None
    preview: Job | None = None
    visit: int | None = None
    # The step's form is made anew when this changes, and otherwise keeps what is being typed into it.
    epoch: int = 0
    refusals: dict[str, str] = field(default_factory=dict)  # By the action that was refused.
    tasks: Catalogue = field(default_factory=Catalogue.current)

    @cached_property
    def step_list(self) -> StepList:
        step_list = StepList(self.source, self.tasks)
        for key, texts in self.overrides.items():
            step, _, name = key.rpartition(".")
            if entry := step_list.owner(step):
                entry.overrides[name if step == entry.step.id else key] = texts
        return step_list

    @cached_property
    def attachment(self) -> Attachment | None:
        return Attachment.objects.filter(project=self.project, pipeline=self.pipeline).first()

    @property
    def overrides(self) -> dict[str, list[str]]:
        """The options that the project's panel remembers, which its jobs use in place of the pipeline's."""
        return dict(self.attachment.options) if self.attachment else {}

    @property
    def name(self) -> str:
        definition = self.step_list.definition
        return definition.name if definition else self.pipeline.name if self.pipeline else "New pipeline"

    @property
    def entry(self) -> ListedStep | None:
        return next((entry for entry in self.step_list.entries if entry.place == self.place), None)

    @property
    def exits(self) -> list[Exit]:
        return self.step_list.exits(self.entry) if self.entry else []

    @cached_property
    def opened(self) -> Revision | None:
        return self.pipeline.revisions.filter(number=self.base).first() if self.pipeline else None

    @property
    def unsaved(self) -> bool:
        return not self.opened or self.opened.source != self.source

    @cached_property
    def newer(self) -> Revision | None:
        """The latest revision, if someone has saved one since this edit began."""
        return self.pipeline.revisions.filter(number__gt=self.base).first() if self.pipeline else None

    @property
    def their_changes(self) -> list[Line]:
        return text_diff(self.opened.source, self.newer.source) if self.opened and self.newer else []

    @cached_property
    def merged(self) -> Merged:
        """This edit, merged with the newer revision."""
        if not (self.opened and self.newer and self.step_list.definition):
            return Merged(self.source, [])
        return merge(self.opened.source, self.source, self.newer.source)

    @cached_property
    def job(self) -> Job | None:
        if self.chosen_job or not (self.pipeline and self.project):
            return self.chosen_job
        return self.pipeline.jobs.played().filter(project=self.project).first()

    @property
    def waiting(self) -> str:
        return jobs.why_waiting(self.job) if self.job else ""

    @cached_property
    def replay(self) -> Replay | None:
        return Replay(self.preview, self.visit, self.step_list) if self.preview else None

    @property
    def stages(self) -> list[SafeString]:
        return StageDrawings(self.step_list, self.place, self.job, self.replay.path if self.replay else ()).stages()

    @property
    def address(self) -> str:
        """Where this screen can be opened again, once it is saved."""
        if not self.pipeline:
            return ""
        query = f"?{urlencode({'project': self.project.slug})}" if self.project else ""
        return reverse("pipeline", args=[self.pipeline.pk]) + query

    @cached_property
    def suggestions(self) -> dict[str, list[str]]:
        """The values that the open step's controls offer, by kind: pipelines, properties, resources or secrets."""
        wanted = {control.suggests for control in self.entry.controls} if self.entry else set()
        others = Pipeline.objects.filter(kind=Pipeline.Kind.TASK).exclude(name=self.name)
        names: dict[str, Any] = {"pipelines": others.values_list("name", flat=True)}
        if project := self.project:
            names |= {
                "properties": [f"${{project.{name}}}" for name in project.properties],
                "resources": project.resources.values_list("name", flat=True),
                "secrets": [f"${{secret.{secret}}}" for secret in project.secrets.only("name")],
            }
        return {kind: list(names[kind]) for kind in sorted(wanted & names.keys())}

    def as_json(self) -> dict[str, Any]:
        """Return what the browser keeps, and what it must know to act."""
        return {
            "state": {
                "source": self.source,
                "pipeline": self.pipeline and self.pipeline.pk,
                "base": self.base,
                "place": self.place if self.entry else NO_STEP,
                "project": self.project and self.project.pk,
                "job": self.chosen_job and self.chosen_job.pk,
                "item": self.debugged and self.debugged.pk,
                "preview": self.preview and self.preview.pk,
                "visit": self.visit,
            },
            "name": self.name,
            "address": self.address,
            "unsaved": self.unsaved,
            "refused": bool(self.refusals),
            "valid": not self.step_list.errors,
            "playing": bool(self.job and self.job.is_active),
            "previewing": bool(self.preview and self.preview.is_active),
            "problems": [
                {"line": problem.line, "message": problem.message, "warning": problem.warning}
                for problem in self.step_list.problems
            ],
        }
