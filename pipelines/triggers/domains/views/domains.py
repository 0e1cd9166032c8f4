"""The pages of domains, and of one document's states."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from pipelines.engine import jobs
from pipelines.models.triggers import Domain, full_state, short_state
from pipelines.triggers.domains import domains, modules
from pipelines.triggers.domains.diagram import diagram
from pipelines.triggers.domains.forms import ReprocessForm
from projects.base.admin import links_for
from projects.base.pages import dialog, page, paged, render
from projects.models import Project
from projects.roles import Role
from projects.wording import counted

HISTORY_ROWS = 200


@page(shows=Domain)
def domain(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Domain.objects.select_related("project"), pk=pk)
    state = full_state(request.GET["state"]) if "state" in request.GET else None
    by_state, job, members = domains.count_by_state(found), domains.job_of(found), domains.members(found, state)
    members = members.exclude(error="") if "failed" in request.GET else members
    context = {
        "title": found.name,
        "domain": found,
        "links": links_for(request, found),
        "job": job,
        "left_behind": domains.left_behind(found).items(),
        "waiting_because": jobs.why_waiting(job) if job else "",
        "totals": domains.StateCounts(*map(sum, zip(*by_state.values(), strict=True))),
        "diagram": diagram(domains.machine_of(found), by_state, lambda each: f"?{urlencode({'state': each})}", state),
        "unmapped": [module for module in modules.foreign_modules(found.pipelines) if not module.mapping],
        "state": state,
        "state_name": short_state(state or ""),
        "page": paged(request, members.select_related("document").order_by("id"), 50),
    }
    return render(request, "pipelines/triggers/domains/domain.html", context)


@page(Role.OPERATOR, Role.OPERATOR, shows=Domain)
def reprocess(request: HttpRequest, pk: int) -> HttpResponse:
    """Process documents again: the one that the query names by `uri`, those in a `state`, or all."""
    found = get_object_or_404(Domain, pk=pk)
    uri, state = request.GET.get("uri"), request.GET.get("state")
    states = [trigger for kind, trigger in domains.machine_of(found).candidates if kind == "state"]
    form = ReprocessForm(request.POST if request.method == "POST" else None, states)
    form.initial["start"] = request.GET.get("start", "")
    if form.is_valid():
        count = domains.reprocess(found, uri=uri, state=state, start=form.cleaned_data["start"])
        messages.success(request, f"Reprocessing {counted(count, 'document')}.")
        if uri is None:
            return redirect("domain", pk)
        return redirect(f"{reverse('document-states', args=[found.project.slug])}?{urlencode({'uri': uri})}")
    count = domains.members(found, state, uri).count()
    which = uri or f"{counted(count, 'document')}{f' in {short_state(state)}' if state else ''}"
    message = f"The domain's actions will run again on {which}."
    return dialog(request, "Reprocess", form, "Reprocess", message=message)


@page()
def document_states(request: HttpRequest, slug: str) -> HttpResponse:
    project, uri = get_object_or_404(Project, slug=slug), request.GET.get("uri", "")
    memberships = [
        {"domain": each, "state": state, "history": history}
        for each in project.domains.all()
        for state, history in [(domains.members(each, uri=uri).first(), domains.history(each, uri)[:HISTORY_ROWS])]
        if state or history
    ]
    context = {"title": uri or "States", "project": project, "uri": uri, "memberships": memberships}
    return render(request, "pipelines/triggers/domains/document_states.html", context)
