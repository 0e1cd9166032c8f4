"""Uploading files as a project's documents."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.formats.media_types import media_type_of
from pipelines.forms.uploads import UploadForm
from pipelines.sdk.content_types import split_content_type
from projects import repository
from projects.base.pages import dialog, errors_on, page
from projects.errors import CpfError
from projects.models import Project, Version
from projects.repository import Effect, Write
from projects.roles import Role
from projects.wording import counted

UNKNOWN = "application/octet-stream"


@page(Role.DESIGNER, Role.DESIGNER)
def upload(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        with errors_on(form):
            given = form.cleaned_data
            writes = [_write(project, file, given["folder"], given["collection"]) for file in given["uploads"]]
            with transaction.atomic():
                repository.commit(project.pk, writes)
            effects = Counter(write.effect for write in writes)
            new, same = effects[Effect.CREATED], effects[Effect.UNCHANGED]
            counts = f"{new} new, {len(writes) - new - same} replaced, {same} unchanged"
            messages.success(request, f"Uploaded {counted(len(writes), 'document')}: {counts}.")
            return redirect("documents", slug)
    return dialog(request, "Upload documents", form, "Upload")


def _write(project: Project, file: Any, folder: str, collection: str) -> Write:
    """Return the write of an uploaded file. A document that it replaces keeps its metadata and collections."""
    uri = f"{folder.removesuffix('/')}/{file.name}"
    # The name decides where it can, since browsers disagree: on Windows, a CSV file is sent as Excel's.
    if (media_type := media_type_of(file.name)) == UNKNOWN:
        media_type = split_content_type(file.content_type or "")[0] or UNKNOWN
    current = Version.objects.current(project).at(uri).first()
    metadata, collections = (current.metadata, current.collections) if current else ({}, [])
    try:
        return Write(
            uri, file.read(), media_type, metadata=metadata, collections=filter(None, [*collections, collection])
        )
    except CpfError as error:
        raise CpfError(f"{file.name}: {error}") from None
