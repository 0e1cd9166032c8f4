"""Setting and removing a project's properties."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from projects import resources
from projects.base.admin import record
from projects.base.pages import dialog, errors_on, page
from projects.forms import PropertyForm
from projects.models import Project
from projects.roles import Role


@page(Role.DESIGNER, Role.DESIGNER)
def edit_property(request: HttpRequest, slug: str) -> HttpResponse:
    """Add a property, or change the one that `?name=` gives."""
    project = get_object_or_404(Project, slug=slug)
    form = PropertyForm(request.POST or None, project, request.GET.get("name", ""))
    if form.is_valid():
        with errors_on(form):
            name, value = form.cleaned_data["name"], form.cleaned_data["value"]
            resources.set_properties(project, {name: value})
            record(request, project, f"Set the property {name} to “{value[:100]}”.")
            return redirect("project", slug)
    return dialog(request, "Property", form, "Save")


@page(None, Role.DESIGNER)
def remove_property(request: HttpRequest, slug: str) -> HttpResponse:
    project, name = get_object_or_404(Project, slug=slug), request.POST.get("name", "")
    if name in project.properties:
        resources.set_properties(project, {name: None})
        record(request, project, f"Removed the property {name}.")
    return redirect("project", slug)
