"""The dialogs that export and import a project."""

from tempfile import TemporaryFile

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from cpfsite.transfer.exporting import export_project, left_out
from cpfsite.transfer.importing import import_project
from pipelines.grants import Actor
from projects.base.pages import dialog, errors_on, page, render
from projects.models import Project
from projects.roles import Role


class ImportForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".zip", "data-max-bytes": settings.CPF_MAX_DOCUMENT_BYTES}),
        help_text="A project's export. If a project has its name, that one is brought up to date, and pipelines that "
        f"differ get a new revision. Over {settings.CPF_MAX_DOCUMENT_BYTES >> 20} MB, use cpf importproject.",
    )


@page()
def download(request: HttpRequest, slug: str) -> HttpResponseBase:
    """Ask what to export, or with `?download` give the file."""
    project = get_object_or_404(Project, slug=slug)
    if "download" not in request.GET:
        return render(
            request,
            "cpfsite/export_project.html",
            {"title": f"Export {project}", "left_out": left_out(project, documents=True)},
        )
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    export_project(project, file, documents="documents" in request.GET, webhook=Actor.of(request.user).designs)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{slug}.zip")


@page(Role.DESIGNER, Role.DESIGNER)
def upload(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_on(form):
            file = form.cleaned_data["file"]
            imported = import_project(file, file.name, Actor.of(request.user))
            messages.success(request, str(imported))
            for warning in imported.warnings:
                messages.warning(request, warning)
            return redirect("project", imported.project.slug)
    return dialog(request, "Import a project", form, "Import")
