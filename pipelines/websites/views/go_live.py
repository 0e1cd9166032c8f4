"""The console's page that verifies the deployed site, and gives the final report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.grants import Actor
from pipelines.websites.export.final_report import FINAL_REPORT, final_report
from pipelines.websites.export.verification import exported, start_verifying
from pipelines.websites.forms.migrations import Verify
from pipelines.websites.models import Verification
from pipelines.websites.steps import Progress
from projects.base.pages import errors_on, page, paged, render, sandboxed
from projects.models import Project
from projects.roles import Role


@page(write=Role.DESIGNER)
def verify(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    last = Verification.objects.filter(site__project=project).first()
    # Only an address that has been reached is offered, since a superuser who sends it opens its host.
    form = Verify(request.POST or None, initial={"against": last.against if last else Progress(project).published_to})
    if form.is_valid():
        with errors_on(form):
            start_verifying(project, Actor.of(request.user), form.cleaned_data["against"])
            return redirect("verify-site", slug)
    context = {"title": "Verify", "step": "verify", "project": project, "form": form, "last": last}
    faults = paged(request, last.faults if last else [])
    return render(request, "pipelines/websites/migrations/verify.html", context | {"page": faults})


@page()
def report(request: HttpRequest, slug: str) -> HttpResponse:
    markup = final_report(exported(get_object_or_404(Project, slug=slug).pk))
    return sandboxed(markup, "text/html; charset=utf-8", f"{slug}-{FINAL_REPORT}" if "download" in request.GET else "")
