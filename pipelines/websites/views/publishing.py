"""The console's dialog for publishing an export to a running WordPress."""

from dataclasses import replace
from pathlib import Path

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.grants import Actor
from pipelines.sdk.fields import endpoint
from pipelines.websites.export.publishing.starting import last_publishing, start_publishing
from pipelines.websites.forms.publishing import Publish
from pipelines.websites.models import SiteMigration
from projects.base.pages import errors_on, page, render
from projects.errors import CpfError
from projects.resources import save_secret
from projects.roles import Role

SECRET = "wordpress-publishing"


@page(Role.DESIGNER, Role.DESIGNER)
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    migration = get_object_or_404(SiteMigration, site__project__slug=slug, target="wordpress")
    project = migration.site.project
    form = Publish(request.POST or None, initial={"into": migration.site_url} | last_publishing(project))
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            given = form.cleaned_data
            if given["password"]:
                save_secret(project, SECRET, endpoint(given["into"]), given["password"])
            elif not project.secrets.filter(name=SECRET, host=endpoint(given["into"])).exists():
                raise CpfError("Enter the application password. None is saved for this address.")
            # The folder is the one that the project exported to, and no choice of this user's.
            actor, folder = replace(Actor.of(request.user), grants_paths=True), Path(migration.folder)
            job = start_publishing(
                project, actor, folder, given["into"], given["username"], SECRET, overwrite=given["overwrite"]
            )
            return redirect("job-report", job.pk)
    context = {"title": "Publish to WordPress", "form": form, "submit": "Publish"}
    return render(request, "projects/base/dialog.html", context)
