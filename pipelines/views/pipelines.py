"""A pipeline's file: where a new one starts from, its export, and its history."""

from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.formats import pipeline_file
from pipelines.grants import Actor, Grants
from pipelines.models import Pipeline, Revision
from pipelines.revisions import save_pipeline
from pipelines.stock import stock_pipelines
from pipelines.triggers.domains.modules import save_state_pipeline
from projects.base.pages import number_in, page, paged, render, sandboxed
from projects.diffs import text_diff
from projects.roles import Role


@page(Role.DESIGNER, shows=Pipeline)
def choose_start(request: HttpRequest) -> HttpResponse:
    stock = {stem: pipeline_file.parse(source) for stem, source in stock_pipelines().items()}
    return render(request, "pipelines/new_pipeline.html", {"title": "New pipeline", "stock": stock})


def _revision(pipeline: Pipeline, number: str | None) -> Revision:
    """Return the revision with this number or, with none, the current one."""
    return get_object_or_404(pipeline.revisions, number=number_in(number) or 0) if number else pipeline.current


@page(shows=Pipeline)
def export(request: HttpRequest, pk: int) -> HttpResponse:
    pipeline = get_object_or_404(Pipeline, pk=pk)
    source = _revision(pipeline, request.GET.get("revision")).source
    return sandboxed(source, "application/xml; charset=utf-8", download_as=f"{pipeline.name.replace('/', '-')}.xml")


@page(write=Role.DESIGNER, shows=Pipeline)
def history(request: HttpRequest, pk: int) -> HttpResponse:
    """A revision beside the one before it, or beside `?against=`. Posting restores it, as a new revision."""
    pipeline = get_object_or_404(Pipeline, pk=pk)
    shown = _revision(pipeline, request.GET.get("revision"))
    if request.method == "POST":
        actor = replace(Actor.of(request.user), only_hosts=Grants(**shown.grants).hosts)
        seen = _revision(pipeline, request.POST.get("base"))
        save = save_pipeline if pipeline.kind == Pipeline.Kind.TASK else save_state_pipeline
        save(shown.source, actor, pipeline=pipeline, base=seen.number)
        messages.success(request, f"Restored revision {shown.number}.")
        return redirect("pipeline-history", pk)
    against = request.GET.get("against")
    other = _revision(pipeline, against) if against else pipeline.revisions.filter(number__lt=shown.number).first()
    return render(
        request,
        "pipelines/pipeline_history.html",
        {
            "title": pipeline.name,
            "pipeline": pipeline,
            "page": paged(request, pipeline.revisions.defer("source"), 25),
            "shown": shown,
            "other": other,
            "diff": text_diff(other.source if other else "", shown.source),
        },
    )
