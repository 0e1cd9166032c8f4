"""The design screen, and the requests that it makes."""

from dataclasses import replace
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.builder import edits
from pipelines.builder.edits import NO_STEP, Edit
from pipelines.builder.preview import STARTS, Pin, previews_by, start_preview, stop_previews
from pipelines.builder.screen import Screen
from pipelines.builder.usage import current_revisions, users_of
from pipelines.formats import pipeline_file
from pipelines.grants import Actor
from pipelines.models import Attachment, Job, Pipeline, WorkItem
from pipelines.reference import KINDS, by_subject
from pipelines.revisions import forget_option, save_pipeline
from pipelines.sdk.definition import Definition, InvalidPipelineError
from pipelines.sdk.fields import endpoint
from pipelines.stock import stock_pipelines
from pipelines.warnings import ungranted_hosts, unreachable_hosts
from projects.base.admin import record
from projects.base.pages import number_in, page, render
from projects.db.storable import storable_text, storable_uri
from projects.errors import CpfError
from projects.models import Project
from projects.models.project import free_name
from projects.roles import Role
from projects.search import filter_contains

Row = TypeVar("Row", bound=Model)


def _find(rows: QuerySet[Row], pk: str) -> Row | None:
    return rows.filter(pk=number_in(pk) or 0).first()


def _project_for(request: HttpRequest, pipeline: Pipeline | None = None) -> Project | None:
    """Return the project that is asked for, or else where the pipeline last ran or is attached, or else the first."""
    if asked := Project.objects.filter(slug=storable_text(request.GET.get("project", ""))).first():
        return asked
    used = pipeline and (pipeline.jobs.played().first() or pipeline.attachments.first())
    return used.project if used else Project.objects.first()


def _renamed(screen: Screen, stem: str) -> str:
    name = free_name(stem, lambda name: Pipeline.objects.filter(name=name).exists())
    return edits.apply(screen.source, Edit("name", values=[name]), screen.tasks)[0]


def _whole_page(request: HttpRequest, screen: Screen) -> HttpResponse:
    context = {"title": screen.name, "screen": screen, "state": screen.as_json(), "starts": STARTS, "kinds": KINDS}
    context |= {"subjects": by_subject(screen.tasks), "projects": Project.objects.only("name")}
    return render(request, "pipelines/builder/design.html", context)


@page(shows=Pipeline)
def design(request: HttpRequest, pk: int) -> HttpResponse:
    pipeline = get_object_or_404(Pipeline, pk=pk)
    if pipeline.kind != Pipeline.Kind.TASK:
        return redirect("state-pipeline", pk)
    screen = Screen(pipeline.current.source, pipeline, pipeline.current.number, project=_project_for(request, pipeline))
    screen.debugged = row = _find(WorkItem.objects.filter(job__pipeline=pipeline).report(), request.GET.get("item", ""))
    screen.chosen_job = job = row.job if row else _find(pipeline.jobs.all(), request.GET.get("job", ""))
    if ("item" in request.GET and not row) or ("job" in request.GET and not job):
        raise Http404
    screen.project = job.project if job else screen.project
    failed = (visit["step"] for visit in row.steps if visit["outcome"] == "failed") if row else iter(())
    if entry := screen.step_list.owner(next(failed, "")):
        screen.place = entry.place
    return _whole_page(request, screen)


@page(Role.DESIGNER, shows=Pipeline)
def design_new(request: HttpRequest) -> HttpResponse:
    """Start from nothing, from `?stock=`, or from a `?copy=` of a saved pipeline. Nothing is saved yet."""
    if "stock" in request.GET:
        source = stock_pipelines().get(request.GET["stock"])
    elif "copy" in request.GET:
        original = _find(Pipeline.objects.filter(kind=Pipeline.Kind.TASK), request.GET["copy"])
        source = original.current.source if original else None
    else:
        source = pipeline_file.write(Definition("New pipeline"))
    if not source:
        raise Http404
    screen = Screen(source, project=_project_for(request))
    screen.source = _renamed(screen, pipeline_file.parse(source).name)
    return _whole_page(request, screen)


def _posted(request: HttpRequest) -> Screen:
    """Return the screen that the browser posted.

    If the pipeline has been deleted meanwhile, the edit becomes a new one.
    """
    given = request.POST
    pipeline = _find(Pipeline.objects.filter(kind=Pipeline.Kind.TASK), given.get("pipeline", ""))
    place = number_in(given.get("place", ""))
    return Screen(
        given.get("source", ""),
        pipeline,
        base=(number_in(given.get("base", "")) or 0) if pipeline else 0,
        place=NO_STEP if place is None else place,
        project=_find(Project.objects.all(), given.get("project", "")),
        chosen_job=_find(Job.objects.filter(pipeline=pipeline).listed(), given.get("job", "")),
        debugged=_find(WorkItem.objects.filter(job__pipeline=pipeline).report(), given.get("item", "")),
        preview=_find(previews_by(Actor.of(request.user)), given.get("preview", "")),
        visit=number_in(given.get("visit", "")),
        epoch=number_in(given.get("epoch", "")) or 0,
    )


def _editor(request: HttpRequest) -> Actor:
    """Return the user as one who edits a pipeline, or a copy of one, which others may have written.

    A host that waits for a grant in any saved pipeline is granted only if the request names it as `grant`.
    """
    if not (actor := Actor.of(request.user)).grants_hosts:
        return actor
    waiting = ungranted_hosts(*current_revisions().filter(pipeline__kind=Pipeline.Kind.TASK))
    return replace(actor, only_shown=set(waiting).difference(request.POST.getlist("grant")))


def _redrawn(request: HttpRequest, screen: Screen, **more: Any) -> JsonResponse:
    html = render(request, "pipelines/builder/parts.html", {"screen": screen, **more}).text
    return JsonResponse({**screen.as_json(), "html": html})


@page(None, Role.VIEWER, shows=Pipeline)
def redraw(request: HttpRequest) -> HttpResponse:
    """Apply an edit, if there is one, to the posted file. It changes nothing on the server, so a viewer may ask."""
    screen = _posted(request)
    if action := request.POST.get("action"):
        edit = Edit(action, screen.place, request.POST.get("name", ""), request.POST.getlist("value"))
        try:
            screen.source, screen.place = edits.apply(screen.source, edit, screen.tasks)
        except CpfError as error:
            screen.refusals[action if action in ("id", "name") else "edit"] = str(error)
    return _redrawn(request, screen)


@page(None, Role.DESIGNER, shows=Pipeline)
def save(request: HttpRequest) -> HttpResponse:
    """Save the pipeline.

    After a conflict, `over` is the revision to merge with, and `copy` saves under another name.
    """
    screen, orphans, unreachable, ungranted = _posted(request), [], [], []
    if screen.newer and screen.newer.number == number_in(request.POST.get("over", "")):
        screen = replace(screen, source=screen.merged.source, base=screen.newer.number, epoch=screen.epoch + 1)
    pipeline, base = screen.pipeline, screen.base
    try:
        source = screen.source
        if "copy" in request.POST:
            source, pipeline, base = _renamed(screen, pipeline_file.parse(source).name), None, 0
        revision = save_pipeline(source, _editor(request), pipeline=pipeline, base=base)
    except InvalidPipelineError:
        screen.refusals["save"] = "The pipeline was not saved, since it has errors."
    except CpfError as error:
        screen.refusals["save"] = f"The pipeline was not saved. {error}"
    else:
        if pipeline and pipeline.name != revision.pipeline.name:
            orphans = users_of(pipeline.name)
        unreachable, ungranted = unreachable_hosts(revision), ungranted_hosts(revision)
        screen = replace(screen, source=revision.source, pipeline=revision.pipeline, base=revision.number)
    return _redrawn(request, screen, orphans=orphans, unreachable=unreachable, ungranted=ungranted)


@page(None, Role.DESIGNER, shows=Pipeline)
def preview(request: HttpRequest) -> HttpResponse:
    screen, given = _posted(request), request.POST
    try:
        if not screen.project:
            raise CpfError("A preview needs a project, for its documents, properties and secrets.")
        pin, stage = Pin(given.get("start", "first"), given.get("uri", "").strip()), given.get("stage", "")
        if (row := screen.debugged) and pin.start == "row" and row.job.project == screen.project:
            pin, stage = Pin("row", row.uri, row), row.job.plan["stages"][row.stage]["head"]
        elif pin.start not in STARTS:
            raise CpfError("Choose an item to preview.")
        definition, actor = pipeline_file.parse(screen.source), _editor(request)
        actor = replace(actor, only_shown=set(actor.only_shown) - {endpoint(pin.uri) if pin.start == "url" else ""})
        screen.preview = start_preview(screen.project, definition, pin, actor, stage, screen.pipeline)
    except CpfError as error:
        screen.preview, screen.refusals["preview"] = None, str(error)
    return _redrawn(request, screen)


@page(None, Role.DESIGNER, shows=Attachment)
def reset_option(request: HttpRequest, pk: int) -> HttpResponse:
    """Make an attachment forget the option that `?key=` names, so that the pipeline's own holds again."""
    attachment, key = get_object_or_404(Attachment, pk=pk), storable_text(request.GET.get("key", ""))
    forget_option(attachment, key)
    record(request, attachment, f"Reset the option {key}.")
    return HttpResponse(status=204)


@page(None, Role.DESIGNER, shows=Pipeline)
def stop_preview(request: HttpRequest) -> HttpResponse:
    stop_previews(Actor.of(request.user))
    return HttpResponse(status=204)


@page(Role.DESIGNER, shows=Pipeline)
def pins(request: HttpRequest) -> HttpResponse:
    """List the URIs of some of a project's documents that contain what has been typed."""
    project = _find(Project.objects.all(), request.GET.get("project", ""))
    wanted = storable_uri(request.GET.get("uri", "").strip())
    found = filter_contains(project.documents.filter(hidden=False), wanted, "uri")[:20] if project else []
    return render(request, "pipelines/builder/pins.html", {"documents": found})
