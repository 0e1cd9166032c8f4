"""Dialogs for what a project keeps by name: pipelines on its panel, properties, secrets and resources."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.revisions import attach
from projects import blobs, resources
from projects.console.pages import back, errors_on, leave_dialog, number_in, page, render, sandboxed
from projects.models import Project, Resource
from projects.models.project import valid_name
from projects.roles import Role
from projects.storable import storable_text


class AttachForm(forms.Form):
    pipeline = forms.ModelChoiceField(Pipeline.objects.none(), empty_label=None)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.free = Pipeline.objects.filter(kind=Pipeline.Kind.TASK).exclude(attachments__project=project)
        self.fields["pipeline"].queryset = self.free  # type: ignore[attr-defined]


class PropertyForm(forms.Form):
    name = forms.CharField(max_length=100, validators=[valid_name], help_text="Options use it as ${project.NAME}.")
    value = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}))

    def clean_value(self) -> str:
        return str(self.cleaned_data["value"]).replace("\r\n", "\n")


class SecretForm(forms.Form):
    name = forms.CharField(max_length=100, validators=[valid_name], help_text="Options use it as ${secret.NAME}.")
    host = forms.CharField(max_length=260, help_text="The only host that it may be sent to, such as example.org.")
    value = forms.CharField(
        strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}), help_text="It is never shown again."
    )


class ResourceForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)
    name = forms.CharField(
        required=False, max_length=255, help_text="By default, the file's. It replaces a resource of that name."
    )


def _dialog(request: HttpRequest, title: str, form: forms.Form, save: Callable[..., object], slug: str) -> HttpResponse:
    """`save` gets the form's values by name."""
    if "name" in request.GET:
        form.initial["name"], form.fields["name"].disabled = request.GET["name"], True
    if form.is_valid():
        with errors_on(form):
            save(**form.cleaned_data)
            return redirect("project", slug)
    return render(request, "console/dialog.html", {"title": title, "form": form})


@page(Role.DESIGNER, Role.DESIGNER)
def attach_pipeline(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = AttachForm(request.POST or None, project)
    if form.is_valid():
        attach(project, form.cleaned_data["pipeline"], Actor.of(request.user))
        return leave_dialog(request, "project", slug)
    return render(request, "console/attach.html", {"title": f"Attach a pipeline to {project}", "form": form})


@page(None, Role.DESIGNER)
def detach_pipeline(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    get_object_or_404(Project, slug=slug).attachments.filter(pipeline=pk).delete()
    return back(request)


@page(Role.DESIGNER, Role.DESIGNER)
def edit_property(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = PropertyForm(request.POST or None, initial={"value": project.properties.get(request.GET.get("name"))})
    return _dialog(
        request, "Property", form, lambda name, value: resources.set_properties(project, {name: value}), slug
    )


@page(Role.DESIGNER, Role.DESIGNER)
def edit_secret(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    known = project.secrets.filter(name=storable_text(request.GET.get("name", ""))).values("host").first()
    form = SecretForm(request.POST or None, initial=dict(known or {}))
    return _dialog(request, "Secret", form, lambda **values: resources.save_secret(project, **values), slug)


@page(Role.DESIGNER, Role.DESIGNER)
def upload_resource(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)

    def save(file: Any, name: str) -> None:
        resources.save_resource(project, name or file.name, file.read())

    return _dialog(request, "Resource", ResourceForm(request.POST or None, request.FILES or None), save, slug)


@page()
def download_resource(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    resource = get_object_or_404(Resource, project__slug=slug, pk=pk)
    return sandboxed(blobs.read_one(resource.project_id, resource.digest), "", download_as=resource.name)


@page(None, Role.DESIGNER)
def remove(request: HttpRequest, slug: str) -> HttpResponse:
    """The button that was pressed names the kind of thing, and its value the thing."""
    project = get_object_or_404(Project, slug=slug)
    if name := request.POST.get("property"):
        resources.set_properties(project, {name: None})
    project.secrets.filter(pk=number_in(request.POST.get("secret", "")) or 0).delete()
    project.resources.filter(pk=number_in(request.POST.get("resource", "")) or 0).delete()
    return redirect("project", slug)
