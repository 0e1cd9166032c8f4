"""The form behind a play button."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from django import forms

from pipelines.catalogue import Catalogue
from pipelines.forms.options import Control, overriding_controls
from pipelines.grants import Actor, Grants
from pipelines.models import Attachment, Pipeline
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import expanded
from pipelines.rights import designers_options
from pipelines.sdk.definition import InvalidPipelineError
from pipelines.sdk.options import PLACEHOLDER, with_overrides
from projects.base.forms import MergingForm
from projects.models import Project

TRIAL_ITEMS = 20


class PlayForm(MergingForm, forms.Form):
    """Besides these fields, it has one for each option, named `STEP.OPTION`. They hold text, as a pipeline does."""

    log_level = forms.ChoiceField(choices=[(level, level.title()) for level in LOG_LEVELS])
    dry_run = forms.BooleanField(required=False, label="Dry run: store and export nothing")
    trial = forms.BooleanField(required=False, label=f"Try {TRIAL_ITEMS} items")
    remember = forms.BooleanField(required=False, label="Remember the options and the log level")

    def __init__(self, data: Any, pipeline: Pipeline, panel: Attachment, actor: Actor) -> None:
        super().__init__(data, initial={"log_level": panel.log_level})
        tasks = Catalogue.current()
        steps = [step for step in expanded(pipeline.current.definition)[0] if step.task in tasks]
        self.shown = overriding_controls(steps, tasks, panel.options)  # With what the panel remembers,
        self.written = {key: each.written or each for key, each in self.shown.items()}  # and as the pipeline has them.
        current = deepcopy(steps)
        with_overrides(current, panel.options)
        for key, control in self.shown.items():
            control.key, control.notes = key, _notes(control, panel.project)
            self.fields[key] = forms.Field(required=False, initial=control.posted, widget=forms.MultipleHiddenInput)
        for step, name, why in () if actor.designs else designers_options(current, tasks):
            if locked := self.shown.get(f"{step.id}.{name}"):
                self.fields[locked.key].disabled = locked.disabled = True
                locked.notes.append(f"Only a designer may change this, since {why}.")
        self.shown_hosts = set(Grants.named_in(current, tasks).hosts)
        granted = {*panel.grants.get("hosts", ()), *Grants.named_in(steps, tasks).hosts}
        if actor.grants_hosts and (waiting := sorted(self.shown_hosts - granted)):
            label = f"Let its jobs connect to {', '.join(waiting)}, even on a private network"
            self.fields["grant"] = forms.BooleanField(required=False, label=label)

    def options(self, unlike: dict[str, Control]) -> dict[str, list[str]]:
        """Return what was entered, where it differs from those controls."""
        entered = {key: control.read(self.cleaned_data[key] or []) for key, control in self.shown.items()}
        return {key: texts or [""] for key, texts in entered.items() if texts != [*filter(None, unlike[key].texts)]}

    def sections(self) -> tuple[list[tuple[str, Control]], list[tuple[str, Control]]]:
        """Return controls with their step's id: those that are required, the project's own or wrong, and the rest."""
        first: list[tuple[str, Control]] = []
        rest: list[tuple[str, Control]] = []
        for key, control in self.shown.items():
            now = replace(
                control, texts=control.read(self[key].value() or []), error=" ".join(map(str, self[key].errors))
            )
            stands_out = control.required or control.written or "${project." in control.value or now.error
            (first if stands_out else rest).append((key.rpartition(".")[0], now))
        return first, rest

    def show_problems(self, error: InvalidPipelineError) -> None:
        for problem in error.problems:
            key = f"{problem.step}.{problem.option}"
            if key in self.fields:
                self.add_error(key, problem.message)
            else:
                self.add_error(None, str(problem))


def _notes(control: Control, project: Project) -> list[str]:
    """Return a sentence about each of the project's properties that the option uses."""
    names = [name for kind, name in PLACEHOLDER.findall(control.value) if kind == "project"]
    notes = [
        f"The project's {name} is {project.properties[name][:200]}"
        if name in project.properties
        else f"The project has no property {name}, so type the value here."
        for name in names
    ]
    if names and control.is_address:
        notes.append("An address on a private network works only if a superuser types it here, never from a property.")
    return notes
