"""The console's dialog for publishing an export to a running WordPress."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.grants import Actor
from pipelines.websites.export.publishing.starting import last_publishing, publish_latest, published_with
from pipelines.websites.forms.publishing import Publish
from pipelines.websites.models import SiteMigration
from projects.base.pages import dialog, errors_on, page
from projects.roles import Role


@page(Role.DESIGNER, Role.DESIGNER)
def publish(request: HttpRequest, slug: str) -> HttpResponse:
    migration = get_object_or_404(SiteMigration, site__project__slug=slug, target="wordpress")
    project = migration.site.project
    earlier = published_with(last_publishing(project))
    form = Publish(request.POST or None, initial={"into": migration.site_url} | earlier)
    if form.is_valid():
        with errors_on(form):
            publish_latest(project, Actor.of(request.user), **form.cleaned_data)
            return redirect("migration", slug)
    return dialog(request, "Publish to WordPress", form, "Publish")
