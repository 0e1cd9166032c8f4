"""What the dialogs for properties, secrets and resources share."""

from collections.abc import Callable, Container

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from projects import resources
from projects.base.pages import errors_on, number_in, page, render
from projects.models import Project
from projects.roles import Role


def named_dialog(
    request: HttpRequest,
    title: str,
    form: forms.Form,
    save: Callable[..., object],
    slug: str,
    taken: Container[str] = (),
) -> HttpResponse:
    """Add something, or change the one that `?name=` gives. `save` gets the form's values by name."""
    if "name" in request.GET:
        form.initial["name"], form.fields["name"].disabled = request.GET["name"], True
    elif form.is_valid() and form.cleaned_data["name"] in taken:
        form.add_error("name", "The project already has this. Choose another name, or change that one in its row.")
    if form.is_valid():
        with errors_on(form):
            save(**form.cleaned_data)
            return redirect("project", slug)
    return render(request, "projects/base/dialog.html", {"title": title, "form": form})


@page(None, Role.DESIGNER)
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    """The button that was pressed names the kind of thing, and its value the thing."""
    project = get_object_or_404(Project, slug=slug)
    if name := request.POST.get("property"):
        resources.set_properties(project, {name: None})
    project.secrets.filter(pk=number_in(request.POST.get("secret", "")) or 0).delete()
    project.resources.filter(pk=number_in(request.POST.get("resource", "")) or 0).delete()
    return redirect("project", slug)
