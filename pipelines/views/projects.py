"""A project's page, with its panel and running jobs, purging it, and lifting the limits on its jobs."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines import retention
from pipelines.views.panels import activity, panels
from projects import confinement
from projects.accounts.models import Member
from projects.base.admin import links_for, record
from projects.base.guard import require_everywhere
from projects.base.pages import dialog, errors_on, page, render
from projects.forms import PurgeForm
from projects.models import Project
from projects.roles import Role
from projects.wording import counted


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(panels(), slug=slug)
    context = {"title": project.name, "project": project, "properties": sorted(project.properties.items())}
    context["members"] = Member.objects.filter(project=project).select_related("user")
    context["former"] = confinement.names_of_steerers(project.pk, former=True)
    context["links"] = links_for(request, project) | {"history": ""}  # That is one of its tabs.
    return render(request, "pipelines/project.html", context | activity(project.jobs.listed().active()))


@page(Role.DESIGNER, Role.DESIGNER)
def purge(request: HttpRequest, slug: str) -> HttpResponse:
    project, form = get_object_or_404(Project, slug=slug), PurgeForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            documents, versions, _ = retention.purge(project, form.cleaned_data["keep_versions"])
            erased = f"{counted(documents, 'hidden document')} and {counted(versions, 'old version')}"
            messages.success(request, f"Erased {erased}.")
            record(request, project, "Purged it.")
            return redirect("project", slug)
    hidden = project.documents.filter(hidden=True).count()
    message = (
        f"This erases for good the documents that were deleted or cleared ({hidden:,} now) with their history, "
        "and all content that nothing uses any more."
    )
    return dialog(request, f"Purge {project}?", form, "Purge", message=message, tone="danger")


@page(None, Role.DESIGNER)
def lift_limits(request: HttpRequest, slug: str) -> HttpResponse:
    require_everywhere(request.user, Role.DESIGNER)
    confinement.lift(get_object_or_404(Project, slug=slug))
    messages.success(request, "Former members and tokens no longer limit this project's jobs.")
    return redirect("project", slug)
