"""The console's form that starts a migration."""

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from pipelines.grants import Actor
from pipelines.websites import migrating
from pipelines.websites.forms.new_migration import NewMigration
from pipelines.websites.models import SiteMigration
from projects.base.pages import errors_on, page, render
from projects.models import Project
from projects.resources import save_resource
from projects.roles import Role


@page(Role.DESIGNER, Role.DESIGNER, shows=SiteMigration)
def new_migration(request: HttpRequest) -> HttpResponse:
    form = NewMigration(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            given = form.cleaned_data
            name = given["project"] or migrating.project_name_for(migrating.start_url_of(given["url"]))
            project = Project.named(name, create=True)
            planning = {name: given[name] for name in ("target", "site_url", "media_url")}
            export = save_resource(project, "wordpress-export", given["export"]).name if given["export"] else ""
            crawling = {"wordpress_export": export}
            migrating.play_migration(project, Actor.of(request.user), given["url"], planning, crawling=crawling)
            return redirect("migration", project.slug)
    return render(request, "projects/base/dialog.html", {"title": "Migrate a site", "form": form, "submit": "Migrate"})
