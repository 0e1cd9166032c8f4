"""The dialog for a project's secret."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects import resources
from projects.base.pages import page
from projects.db.storable import storable_text
from projects.forms import SecretForm
from projects.models import Project
from projects.roles import Role
from projects.views.dialog import named_dialog


@page(Role.DESIGNER, Role.DESIGNER)
def edit_secret(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    known = project.secrets.filter(name=storable_text(request.GET.get("name", ""))).values("host").first()
    form = SecretForm(request.POST or None, initial=dict(known or {}))
    taken = project.secrets.values_list("name", flat=True)
    return named_dialog(request, "Secret", form, lambda **values: resources.save_secret(project, **values), slug, taken)
