"""Downloading a project's resources."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from projects import blobs
from projects.base.pages import page, sandboxed
from projects.models import Resource


@page()
def download_resource(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    resource = get_object_or_404(Resource, project__slug=slug, pk=pk)
    return sandboxed(blobs.read_whole(resource.project_id, resource.digest), "", download_as=resource.name)
