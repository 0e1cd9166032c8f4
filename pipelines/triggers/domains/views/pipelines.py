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
from pipelines.triggers.domains import domains, forms, marklogic_modules, modules, options
from pipelines.triggers.domains.diagram import diagram
from pipelines.triggers.domains.machine import ERROR, INITIAL, Machine, definition_of, parsed
from projects.base.pages import errors_on, number_in, page, render
from projects.errors import ConflictError
from projects.roles import Role


def _state_pipeline(pk: int) -> Pipeline:
    return get_object_or_404(Pipeline, pk=pk, kind=Pipeline.Kind.STATE)


def _save(
    request: HttpRequest, pipeline: Pipeline | None, definition: StatePipeline, base: int, form: StatePipeline
) -> HttpResponse:
    """Save the definition. Only the hosts of the part that was on the `form` can be granted by that."""
    actor = replace(Actor.of(request.user), only_hosts=modules.hosts_in(form.calls()))
    revision = modules.save_state_pipeline(definition, actor, pipeline=pipeline, base=base)
    return redirect("state-pipeline", revision.pipeline_id)


def _opened(request: HttpRequest, pipeline: Pipeline) -> StatePipeline:
    """Return the revision that a posted form was filled from, or else the current one."""
    base = pipeline.revisions.filter(number=number_in(request.POST.get("base", "")) or 0).first()
    return parsed((base or pipeline.current).source)


def _index_now(original: Transition, number: int, transitions: list[Transition]) -> int:
    """Return where the transition that had this number is now, perhaps moved or changed. If it is gone, the end."""
    namesakes = [
        at for at, each in enumerate(transitions) if (each.kind, each.trigger) == (original.kind, original.trigger)
    ]
    return min(namesakes, key=lambda at: (transitions[at] != original, abs(at + 1 - number)), default=len(transitions))


@page(shows=Pipeline)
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
            opened = _opened(request, pipeline) if pipeline else definition
            changes = form.changes(opened)
            if pipeline and any(getattr(opened, name) != getattr(definition, name) for name in changes):
                form.refuse_once(pipeline.current)
            edited = replace(definition, **changes)
            return _save(request, pipeline, edited, initial["base"], replace(edited, transitions=[]))
    title = f"Settings of {pipeline.name}" if pipeline else "New state pipeline"
    context = {"title": title, "form": form, "pipeline": pipeline, "hints": forms.module_hints()}
    return render(request, "pipelines/triggers/domains/pipeline_form.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def edit_transition(request: HttpRequest, pk: int, number: int | None = None) -> HttpResponse:
    pipeline = _state_pipeline(pk)
    definition = definition_of(pipeline)
    transitions = list(definition.transitions)
    opened = _opened(request, pipeline).transitions
    if number is not None and not 0 < number <= len(opened):
        raise Http404
    last = next((each.on_success for each in reversed(transitions) if each.on_success), INITIAL)
    original = opened[number - 1] if number else Transition("state", last, on_failure=ERROR)
    form = forms.TransitionForm(request.POST or None, original, pipeline.current.number)
    if form.is_valid():
        with errors_on(form):
            if number and original not in transitions:
                form.refuse_once(pipeline.current)
            index = _index_now(original, number, transitions) if number else len(transitions)
            shown = StatePipeline("", transitions=[form.transition()])
            edited = [*transitions[:index], *shown.transitions, *transitions[index + 1 :]]
            return _save(request, pipeline, replace(definition, transitions=edited), pipeline.current.number, shown)
    named = [
        name for each in [*transitions, original] for name in (each.trigger, each.on_success, each.on_failure) if name
    ]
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
    arranged = replace(definition, transitions=transitions)
    return _save(request, pipeline, arranged, pipeline.current.number, StatePipeline(""))


@page(None, Role.DESIGNER)
def module_options(request: HttpRequest) -> HttpResponse:
    """Draw a posted editor of options anew, for another module. It saves nothing."""
    data = options.read_controls(request.POST)
    name, label, module = (data.get(each, "") for each in ("name", "label", "module"))
    return HttpResponse(options.render_editor(name, label, module, data.get(name, "")))


@page()
def module_list(request: HttpRequest) -> HttpResponse:
    return render(
        request, "pipelines/triggers/domains/modules.html", {"title": "Modules", "modules": modules.foreign_modules()}
    )
