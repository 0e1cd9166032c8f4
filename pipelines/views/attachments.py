"""Putting pipelines on a project's panel, and taking them off."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.grants import Actor
from pipelines.models import Pipeline
from pipelines.revisions import attach
from projects.base.pages import back, leave_dialog, page, render
from projects.models import Project
from projects.roles import Role


class AttachForm(forms.Form):
    pipeline = forms.ModelChoiceField(Pipeline.objects.none(), empty_label=None)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.free = Pipeline.objects.filter(kind=Pipeline.Kind.TASK).exclude(attachments__project=project)
        self.fields["pipeline"].queryset = self.free  # type: ignore[attr-defined]


@page(Role.DESIGNER, Role.DESIGNER)
def attach_pipeline(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = AttachForm(request.POST or None, project)
    if form.is_valid():
        attach(project, form.cleaned_data["pipeline"], Actor.of(request.user))
        return leave_dialog(request, "project", slug)
    return render(request, "pipelines/attach.html", {"title": f"Attach a pipeline to {project}", "form": form})


@page(None, Role.DESIGNER)
def detach_pipeline(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    get_object_or_404(Project, slug=slug).attachments.filter(pipeline=pk).delete()
    return back(request)
