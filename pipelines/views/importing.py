"""The dialog that imports files, from the list of pipelines or of domains."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pipelines.forms.importing import ImportForm
from pipelines.grants import Actor
from pipelines.importing import import_files
from pipelines.models import Pipeline, Revision
from projects.base.pages import dialog, errors_on, page
from projects.roles import Role


@page(Role.DESIGNER, Role.DESIGNER, shows=Pipeline)
def upload(request: HttpRequest, then: str = "") -> HttpResponse:
    """`then` names the page to go on to. By default that is the pipeline, if there was only one, or else their list."""
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        with errors_on(form):
            imports = import_files(form.cleaned_data["uploads"], Actor.of(request.user), form.cleaned_data["project"])
            for name, imported in imports:
                messages.success(request, f"Saved {imported.saved}.")
                for warning in imported.warnings:
                    messages.warning(request, f"{name}: {warning}")
            if not then and len(imports) == 1 and isinstance(only := imports[0][1].saved, Revision):
                return redirect("pipeline", only.pipeline_id)
            return redirect(then or "pipelines")
    return dialog(request, "Import pipelines", form, "Import")
