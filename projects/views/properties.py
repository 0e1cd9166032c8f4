"""The dialog for a project's property."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects import resources
from projects.base.pages import page
from projects.forms import PropertyForm
from projects.models import Project
from projects.roles import Role
from projects.views.dialog import named_dialog


@page(Role.DESIGNER, Role.DESIGNER)
def edit_property(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = PropertyForm(request.POST or None, initial={"value": project.properties.get(request.GET.get("name"))})
    return named_dialog(
        request,
        "Property",
        form,
        lambda name, value: resources.set_properties(project, {name: value}),
        slug,
        project.properties,
    )
