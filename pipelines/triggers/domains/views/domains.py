"""The pages of domains, and of one document's states."""

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import urlencode

from pipelines.engine import jobs
from pipelines.models import Pipeline
from pipelines.models.triggers import Domain, full_state, short_state
from pipelines.triggers.domains import domains, modules
from pipelines.triggers.domains.diagram import diagram
from pipelines.triggers.domains.forms import DomainForm, ReprocessForm
from projects.base.pages import errors_on, page, paged, render
from projects.models import Project
from projects.roles import Role

HISTORY_ROWS = 200


@page()
def domain_list(request: HttpRequest) -> HttpResponse:
    shown = Q(states__document__hidden=False)
    counted = Domain.objects.annotate(
        total=Count("states", shown),
        active=Count("states", shown & ~Q(states__status="done")),
        errors=Count("states", shown & Q(states__error__gt="")),
    )
    context = {
        "domains": counted.select_related("project").prefetch_related("links__pipeline").order_by("name", "id"),
        "pipelines": Pipeline.objects.filter(kind=Pipeline.Kind.STATE).prefetch_related("domain_links__domain"),
        "unmapped": [module for module in modules.foreign_modules() if not module.mapping],
    }
    return render(request, "pipelines/triggers/domains/domains.html", {"title": "Domains", **context})


@page()
def domain(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Domain.objects.select_related("project"), pk=pk)
    state = full_state(request.GET["state"]) if "state" in request.GET else None
    by_state, job, members = domains.count_by_state(found), domains.job_of(found), domains.members(found, state)
    members = members.exclude(error="") if "failed" in request.GET else members
    context = {
        "title": found.name,
        "domain": found,
        "job": job,
        "waiting_because": jobs.why_waiting(job) if job else "",
        "totals": domains.StateCounts(*map(sum, zip(*by_state.values(), strict=True))),
        "diagram": diagram(domains.machine_of(found), by_state, lambda each: f"?{urlencode({'state': each})}", state),
        "unmapped": [module for module in modules.foreign_modules(found.pipelines) if not module.mapping],
        "state": state,
        "state_name": short_state(state or ""),
        "page": paged(request, members.select_related("document").order_by("id"), 50),
    }
    return render(request, "pipelines/triggers/domains/domain.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    form = DomainForm(request.POST or None, instance=get_object_or_404(Domain, pk=pk) if pk else None)
    if form.is_valid():
        with errors_on(form):
            return redirect("domain", domains.save_domain(form.instance, domains.state_pipelines(form.chosen)).pk)
    return render(
        request,
        "pipelines/triggers/domains/domain_form.html",
        {"title": "Edit domain" if pk else "New domain", "form": form},
    )


@page(None, Role.DESIGNER)
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    domains.delete_domain(found := get_object_or_404(Domain, pk=pk))
    messages.success(request, f"Deleted the {found}.")
    return redirect("domains")


@page(Role.OPERATOR, Role.OPERATOR)
def reprocess(request: HttpRequest, pk: int) -> HttpResponse:
    """Process documents again: the one that the query names by `uri`, those in a `state`, or all."""
    found = get_object_or_404(Domain, pk=pk)
    uri, state = request.GET.get("uri"), request.GET.get("state")
    states = [trigger for kind, trigger in domains.machine_of(found).candidates if kind == "state"]
    form = ReprocessForm(request.POST if request.method == "POST" else None, states)
    if form.is_valid():
        count = domains.reprocess(found, uri=uri, state=state, start=form.cleaned_data["start"])
        messages.success(request, f"Reprocessing {count:,} document{pluralize(count)}.")
        if uri is None:
            return redirect("domain", pk)
        return redirect(f"{reverse('document-states', args=[found.project.slug])}?{urlencode({'uri': uri})}")
    count = domains.members(found, state, uri).count()
    which = uri or f"{count:,} document{pluralize(count)}{f' in {short_state(state)}' if state else ''}"
    message = f"The domain's actions will run again on {which}."
    context = {"title": "Reprocess", "message": message, "form": form, "submit": "Reprocess"}
    return render(request, "projects/base/dialog.html", context)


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
