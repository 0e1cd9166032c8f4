"""The first step of a migration: the form that tries a site's address, and then starts its audit or its migration."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.http.urls import origin_of
from pipelines.websites import migrating
from pipelines.websites.audits.starting import start_audit
from pipelines.websites.checking import check_site
from pipelines.websites.crawler.check import AddressError
from pipelines.websites.crawler.scope import aliases_of
from pipelines.websites.forms.new_migration import NewMigration
from pipelines.websites.models import Site, SiteMigration
from projects.base.pages import errors_on, page, render
from projects.models import Project
from projects.resources import save_resource, save_secret
from projects.roles import Role


@page(Role.DESIGNER, Role.DESIGNER, shows=SiteMigration)
def new_migration(request: HttpRequest) -> HttpResponse:
    form = NewMigration(request.POST or None, request.FILES or None)
    if form.is_valid():
        url, name = form.cleaned_data["url"], form.cleaned_data["project"]
        spellings = (origin + url.removeprefix(origin_of(url)) for origin in aliases_of(url))
        held = None if name else migrating.site_at(url, *spellings)
        with errors_on(form):
            if not held:
                response = _start(request, form, migrating.project_for(url, name), url)
            elif jobs.lock_holder(held.project):
                response = redirect("migration", held.project.slug)
            else:
                response = _start(request, form, held.project, held.start_url)
            if response:
                messages.info(request, f"The project {held.project.name} already holds this site." if held else "")
                return response
        if held:
            form.add_error(
                None, f"The project {held.project.name} holds {held.start_url}. To start anew, name another."
            )
    return render(request, "pipelines/websites/audits/new.html", {"title": "Migrate a site", "form": form})


@page(Role.VIEWER, Role.DESIGNER)
def site_check(request: HttpRequest, slug: str) -> HttpResponse:
    """The same form for a project's own site, with the options that it remembers."""
    project = get_object_or_404(Project, slug=slug)
    site, pipeline = Site.objects.filter(project=project).first(), migrating.pipeline_of(project)
    options = migrating.remembered_options(project, pipeline)
    keys = migrating.options_for(pipeline, {task: {"": ""} for task in ("web-selector", "plan-addresses")})
    remembered = {key.rpartition(".")[2]: texts for key, texts in options.items() if key.startswith(tuple(keys))}
    form = NewMigration(
        request.POST or None, request.FILES or None, initial={"url": site and site.start_url}, remembered=remembered
    )
    if form.is_valid():
        with errors_on(form):
            if response := _start(request, form, project, form.cleaned_data["url"]):
                return response
    context = {"title": "Check", "step": "check", "project": project, "site": site, "form": form}
    return render(request, "pipelines/websites/audits/check.html", context)


def _start(request: HttpRequest, form: NewMigration, project: Project, url: str) -> HttpResponse | None:
    """Start the job that the pressed button asks for, unless the check finds a fault, which the form then shows."""
    export, actor = form.cleaned_data["export"], Actor.of(request.user)
    if "url" not in form.changed_data:  # The form came with it, so sending the form does not grant it.
        actor = migrating.granting_only(actor, project, str(form.crawling().get("login_url", "")))
    crawling, planning, secrets = form.crawling(), form.planning(), form.secrets()
    migrating.refuse_other_site(project, url)
    if not export:
        pipeline = migrating.pipeline_of(project)
        options = migrating.options_for(pipeline, {"web-selector": {"start_url": url, **crawling}})
        try:
            check_site(project, pipeline, actor, options, secrets, strictly=True)
        except AddressError as error:
            form.refuse(error)
            return None
    with transaction.atomic():
        project = Project.named(project.name, create=True)
        for secret in secrets.values():
            save_secret(project, secret.name, secret.host, secret.value)
        if export:
            crawling["wordpress_export"] = save_resource(project, "wordpress-export", export).name
        if "audit" in request.POST:
            start_audit(project, migrating.remember(project, actor, url, planning, crawling), actor, url)
            return redirect("site-audit", project.slug)
        planning["target"] = form.cleaned_data["target"] or "html"
        migrating.play_migration(project, actor, url, planning, crawling=crawling)
        return redirect("migration", project.slug)
