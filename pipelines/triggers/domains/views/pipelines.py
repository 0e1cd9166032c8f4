"""The pages that show and edit state pipelines, and map their modules. Every save is a revision."""

from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from pipelines.formats import marklogic
from pipelines.formats.marklogic import Call, StatePipeline, Transition
from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.models.triggers import Domain, short_state
from pipelines.triggers.domains import domains, forms, marklogic_modules, modules
from pipelines.triggers.domains.diagram import diagram
from pipelines.triggers.domains.machine import ERROR, INITIAL, Machine, definition_of
from projects.base.pages import errors_on, number_in, page, render
from projects.errors import ConflictError
from projects.roles import Role


def _state_pipeline(pk: int) -> Pipeline:
    return get_object_or_404(Pipeline, pk=pk, kind=Pipeline.Kind.STATE)


def _save(request: HttpRequest, pipeline: Pipeline | None, definition: StatePipeline, base: int) -> HttpResponse:
    revision = modules.save_state_pipeline(definition, Actor.of(request.user), pipeline=pipeline, base=base)
    return redirect("state-pipeline", revision.pipeline_id)


@page()
def state_pipeline(request: HttpRequest, pk: int) -> HttpResponse:
    pipeline = _state_pipeline(pk)
    definition, users = definition_of(pipeline), list(Domain.objects.filter(links__pipeline=pipeline))

    def url_of(state: str) -> str:
        return f"{reverse('domain', args=[users[0].pk])}?{urlencode({'state': state})}" if len(users) == 1 else ""

    foreign = modules.foreign_modules([pipeline])
    context = {
        "title": pipeline.name,
        "pipeline": pipeline,
        "definition": definition,
        "domains": users,
        "diagram": diagram(Machine([definition]), domains.count_by_state(*users), url_of),
        "unmapped": [module for module in foreign if not module.mapping],
        "mapped": [module for module in foreign if module.mapping],
    }
    return render(request, "pipelines/triggers/domains/state_pipeline.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    pipeline = _state_pipeline(pk) if pk else None
    definition = (
        definition_of(pipeline)
        if pipeline
        else StatePipeline("", "", Call(marklogic_modules.SUCCESS), Call(marklogic_modules.FAILURE))
    )
    initial = vars(definition) | {"base": pipeline.current.number if pipeline else 0}
    form = forms.StatePipelineForm(request.POST or None, initial=initial)
    if form.is_valid():
        with errors_on(form):
            return _save(request, pipeline, form.applied_to(definition), form.cleaned_data["base"])
    title = f"Settings of {pipeline.name}" if pipeline else "New state pipeline"
    context = {"title": title, "form": form, "pipeline": pipeline, "hints": forms.module_hints()}
    return render(request, "pipelines/triggers/domains/pipeline_form.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def edit_transition(request: HttpRequest, pk: int, number: int | None = None) -> HttpResponse:
    pipeline = _state_pipeline(pk)
    definition = definition_of(pipeline)
    transitions = list(definition.transitions)
    if number is None:
        last = next((each.on_success for each in reversed(transitions) if each.on_success), INITIAL)
        transitions.append(Transition("state", last, on_failure=ERROR))
    elif not 0 < number <= len(transitions):
        raise Http404
    index = (number or len(transitions)) - 1
    form = forms.TransitionForm(request.POST or None, transitions[index], pipeline.current.number)
    if form.is_valid():
        with errors_on(form):
            transitions[index] = form.transition()
            return _save(request, pipeline, replace(definition, transitions=transitions), form.cleaned_data["base"])
    named = [name for each in transitions for name in (each.trigger, each.on_success, each.on_failure) if name]
    context = {
        "title": f"Transition {number}" if number else "New transition",
        "pipeline": pipeline,
        "form": form,
        "hints": forms.module_hints(),
        "states": dict.fromkeys([*map(short_state, named), "done", *marklogic.TRIGGERS["status"]]),
    }
    return render(request, "pipelines/triggers/domains/transition_form.html", context)


@page(None, Role.DESIGNER)
def arrange_transition(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    """Remove a transition, or move it up by one."""
    pipeline = _state_pipeline(pk)
    definition = definition_of(pipeline)
    transitions = list(definition.transitions)
    if number_in(request.POST.get("base", "")) != pipeline.current.number or not 0 < number <= len(transitions):
        raise ConflictError("The pipeline has been changed since you opened it. This is how it is now.")
    taken = transitions.pop(number - 1)
    if "remove" not in request.POST:
        transitions.insert(max(number - 2, 0), taken)
    return _save(request, pipeline, replace(definition, transitions=transitions), pipeline.current.number)


@page()
def module_list(request: HttpRequest) -> HttpResponse:
    return render(
        request, "pipelines/triggers/domains/modules.html", {"title": "Modules", "modules": modules.foreign_modules()}
    )
