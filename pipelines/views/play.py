"""The dialog behind a play button."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.builder.controls import Control, controls_of
from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.grants import Actor, Grants
from pipelines.models import Attachment, Pipeline
from pipelines.models.job import LOG_LEVELS
from pipelines.revisions import attach, expanded
from pipelines.rights import designers_options
from pipelines.sdk.definition import InvalidPipelineError
from pipelines.sdk.options import PLACEHOLDER
from projects.base.pages import errors_on, leave_dialog, page, render
from projects.models import Project
from projects.roles import Role, role_of

TRIAL_ITEMS = 20


class PlayForm(forms.Form):
    """Besides these fields, it has one for each option, named `STEP.OPTION`. They hold text, as a pipeline does."""

    log_level = forms.ChoiceField(choices=[(level, level.title()) for level in LOG_LEVELS])
    dry_run = forms.BooleanField(required=False, label="Dry run: store and export nothing")
    trial = forms.BooleanField(required=False, label=f"Try {TRIAL_ITEMS} items")
    remember = forms.BooleanField(required=False, label="Remember the options and the log level")

    def __init__(self, data: Any, pipeline: Pipeline, panel: Attachment, actor: Actor) -> None:
        super().__init__(data, initial={"log_level": panel.log_level})
        tasks = Catalogue.current()
        steps = [step for step in expanded(pipeline.current.definition)[0] if step.task in tasks]
        self.written: dict[str, Control] = {}  # As the pipeline has them,
        self.shown: dict[str, Control] = {}  # and with what the panel remembers.
        current = []
        for step in steps:
            task = tasks[step.task]
            keys = {name: f"{step.id}.{name}" for name in task.Options({}).fields}
            kept = {name: panel.options[key] for name, key in keys.items() if key in panel.options}
            current.append(replace(step, options=step.options | kept))
            for controls, options in ((self.written, step.options), (self.shown, step.options | kept)):
                each = controls_of(task, replace(step, options=options))
                controls |= {keys[control.name]: control for control in each if control.name in keys}
        self.fields |= {key: _field(control, panel.project) for key, control in self.shown.items()}
        for step, name, why in () if actor.designs else designers_options(current, tasks):
            if field := self.fields.get(f"{step.id}.{name}"):
                field.disabled, field.help_text = True, f"Only a designer may change this, since {why}."
        self.shown_hosts = set(Grants.named_in(current, tasks).hosts)
        granted = {*panel.grants.get("hosts", ()), *Grants.named_in(steps, tasks).hosts}
        if actor.grants_hosts and (waiting := sorted(self.shown_hosts - granted)):
            label = f"Let its jobs connect to {', '.join(waiting)}, even on a private network"
            self.fields["grant"] = forms.BooleanField(required=False, label=label)

    def options(self, unlike: dict[str, Control]) -> dict[str, list[str]]:
        """What was entered, where it differs from those controls."""
        entered = {key: _texts(control, self.cleaned_data[key]) for key, control in self.shown.items()}
        return {key: texts or [""] for key, texts in entered.items() if texts != _filled(unlike[key].texts)}

    def sections(self) -> tuple[list[Any], list[Any]]:
        """Fields with their step's id: those that are required, particular to the project or wrong, and the others."""
        first: list[Any] = []
        rest: list[Any] = []
        for key, control in self.shown.items():
            is_remembered = control.texts != self.written[key].texts
            stands_out = control.required or is_remembered or "${project." in control.value or key in self.errors
            entry = {"step": key.rpartition(".")[0], "field": self[key]}
            (first if stands_out else rest).append(entry)
        return first, rest

    def show_problems(self, error: InvalidPipelineError) -> None:
        for problem in error.problems:
            key = f"{problem.step}.{problem.option}"
            if key in self.fields:
                self.add_error(key, problem.message)
            else:
                self.add_error(None, str(problem))


def _field(control: Control, project: Project) -> forms.Field:
    notes = [
        f"The project's {name} is {project.properties[name][:200]}"
        if name in project.properties
        else f"The project has no property {name} yet: add it, or give a value here."
        for kind, name in PLACEHOLDER.findall(control.value)
        if kind == "project"
    ]
    common: dict[str, Any] = {"label": control.label, "help_text": " ".join([control.help, *notes]), "required": False}
    match control.kind:
        case "checkbox":
            return forms.BooleanField(initial=control.value == "true", **common)
        case "choice":
            return forms.ChoiceField(choices=control.choices, initial=control.value, **common)
        case "choices":
            common["widget"] = forms.CheckboxSelectMultiple
            return forms.MultipleChoiceField(choices=control.choices, initial=control.texts, **common)
    widget = forms.TextInput() if control.kind == "line" else forms.Textarea({"rows": control.rows})
    return forms.CharField(initial=control.value, strip=False, widget=widget, **common)


def _texts(control: Control, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, list):
        return _filled(control.texts if set(value) == set(control.texts) else value)
    text = value.replace("\r\n", "\n")
    if text == control.value.replace("\r\n", "\n"):
        return _filled(control.texts)
    return [line for line in text.split("\n") if line.strip()] if control.kind == "list" else _filled([text])


def _filled(texts: list[str]) -> list[str]:
    return [text for text in texts if text]


@page(Role.OPERATOR, Role.OPERATOR)
def play(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    pipeline = get_object_or_404(Pipeline, pk=pk, kind=Pipeline.Kind.TASK)
    panel = project.attachments.filter(pipeline=pipeline).first() or Attachment(project=project, pipeline=pipeline)
    form = PlayForm(request.POST or None, pipeline, panel, Actor.of(request.user))
    if not panel.pk and role_of(request.user) < Role.DESIGNER:
        del form.fields["remember"]  # That would attach the pipeline.
    elif project.schedules.filter(pipeline=pipeline).exists():
        form.fields["remember"].help_text = "This pipeline's schedules will use them too."
    else:
        form.initial["remember"] = True
    if form.is_valid():
        with errors_on(form):
            try:
                _submit(request, form, panel)
            except InvalidPipelineError as error:
                form.show_problems(error)
            else:
                return leave_dialog(request, "project", slug)
    context = {"title": f"Play {pipeline}", "project": project, "form": form, "holder": jobs.lock_holder(project)}
    return render(request, "pipelines/play.html", context)


@transaction.atomic
def _submit(request: HttpRequest, form: PlayForm, panel: Attachment) -> None:
    """If the job is refused, nothing is remembered."""
    actor, given, only_save = Actor.of(request.user), form.cleaned_data, "save" in request.POST
    options = form.options(unlike=form.shown)
    if not given.get("grant"):
        actor = replace(actor, only_shown=form.shown_hosts)
    if "remember" in form.fields and (only_save or given["remember"]):
        attach(panel.project, panel.pipeline, actor, form.options(unlike=form.written), given["log_level"])
        options = {}
    elif given.get("grant"):
        options = form.options(unlike=form.written) | options
    if only_save:
        messages.success(request, f"Saved the options of {panel.pipeline} on {panel.project}.")
        return
    fields = {"log_level": given["log_level"], "dry_run": given["dry_run"], "limit": given["trial"] and TRIAL_ITEMS}
    jobs.start(panel.project, panel.pipeline, actor, options, **fields)
