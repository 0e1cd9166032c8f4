"""Uploading and downloading a project's resources."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects import blobs, resources
from projects.base.pages import page, sandboxed
from projects.forms import ResourceForm
from projects.models import Project, Resource
from projects.roles import Role
from projects.views.dialog import named_dialog


@page(Role.DESIGNER, Role.DESIGNER)
def upload_resource(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)

    def save(file: Any, name: str) -> None:
        resources.save_resource(project, name or file.name, file.read())

    return named_dialog(request, "Resource", ResourceForm(request.POST or None, request.FILES or None), save, slug)


@page()
def download_resource(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    resource = get_object_or_404(Resource, project__slug=slug, pk=pk)
    return sandboxed(blobs.read_one(resource.project_id, resource.digest), "", download_as=resource.name)
