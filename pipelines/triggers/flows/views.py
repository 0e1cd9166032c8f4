"""The pages of harmonize flows."""

import shlex
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import urlencode

from pipelines.grants import Actor
from pipelines.models.triggers import Flow
from pipelines.triggers.flows import running
from pipelines.triggers.flows.forms import RunForm
from projects.base.admin import links_for
from projects.base.pages import dialog, errors_on, page, paged, render
from projects.roles import Role

_FLOWS = Flow.objects.select_related("pipeline", "source", "target")


@page(shows=Flow)
def flow(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(_FLOWS, pk=pk)
    example = found.source.documents.filter(hidden=False).order_by("id").values_list("uri", flat=True).first()
    query = {"entity-name": found.entity, "flow-name": found.name, "identifiers": example or "URI"}
    route = request.build_absolute_uri("/v1/resources/ml:flow")
    context = {
        "title": str(found),
        "flow": found,
        "links": links_for(request, found),
        "page": paged(request, running.jobs_of(found), 25),
        "url": f"{route}?{'&'.join(f'rs:{urlencode([pair])}' for pair in query.items())}",
        "command": shlex.join(["cpf", "runflow", found.entity, found.name]),
    }
    return render(request, "pipelines/triggers/flows/flow.html", context)


@page(Role.OPERATOR, Role.OPERATOR, shows=Flow)
def run(request: HttpRequest, pk: int) -> HttpResponse:
    found, form = get_object_or_404(_FLOWS, pk=pk), RunForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on(form):
            options = running.options_in(form.cleaned_data["options"])
            if identifiers := [*filter(None, map(str.strip, form.cleaned_data["identifiers"].split("\n")))]:
                rows = running.submit(found, identifiers, options, found.source, found.target, uuid4().hex[:8])
                return redirect("job-report", rows[0].job_id)
            return redirect("job-report", running.start(found, Actor.of(request.user), options).pk)
    return dialog(request, f"Run {found}", form, "Run", tone="play")
