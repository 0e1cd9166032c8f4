"""The console's list of migrations, and the page from which one is exported."""

from pathlib import Path

from django.db import transaction
from django.db.models import Count
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from pipelines.grants import Actor
from pipelines.websites import migrating
from pipelines.websites.account.reporting import totals_line
from pipelines.websites.deciding.filters import FILTERS
from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.manifest import MANIFEST
from pipelines.websites.export.report import REPORT
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.forms.migrations import PLANNED, ExportAgain
from pipelines.websites.models import MappedUrl, Site, SiteMigration
from pipelines.websites.partial import end_crawl
from pipelines.websites.readers.reconciliation import remembered_lines
from pipelines.websites.steps import Progress
from pipelines.websites.views.steps import latest_migration
from projects.base.pages import dialog, download, errors_on, leave_dialog, page, paged, render, sandboxed
from projects.errors import NotFoundError
from projects.models import Project
from projects.resources import save_resource
from projects.roles import Role

SITES_LISTED = 20
COUNTED = (*MappedUrl.Status.values, "review", "changed", "stale")


@page(shows=Site)
def migration_list(request: HttpRequest) -> HttpResponse:
    sites = Site.objects.select_related("project").defer("reading", "menus").order_by("-job_id")
    listed = paged(request, sites, SITES_LISTED)
    progresses = [Progress(site.project) for site in listed]
    is_live = any(each.job and each.job.is_active for each in progresses)
    context = {"title": "Migrations", "page": listed, "progresses": progresses, "is_live": is_live}
    return render(request, "pipelines/websites/migrations/list.html", context)


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    if request.GET:  # A bookmark of the list of URLs, which this page once held.
        return redirect(reverse("migration-urls", args=[slug], query=request.GET))
    project = get_object_or_404(Project, slug=slug)
    migration = SiteMigration.objects.filter(site__project=project).defer("urls").first()
    context: dict[str, object] = {"title": "Export", "step": "export", "project": project, "migration": migration}
    if migration:
        totals = {name: Count("pk", filter=FILTERS[name]) for name in COUNTED}
        context |= {
            "label": TARGETS[migration.target].label,
            "totals": migration.account and totals_line(migration.account),
            "has_files": _has_files(migration),
            "reconciliation": remembered_lines(migration) if migration.published_at else (),
            "counts": migration.old_urls().aggregate(**totals),
        }
    return render(request, "pipelines/websites/migrations/overview.html", context)


@page(Role.DESIGNER, Role.DESIGNER)
def export_again(request: HttpRequest, slug: str) -> HttpResponse:
    site = get_object_or_404(Site, project__slug=slug)
    form, is_first = ExportAgain(site, request.POST or None, request.FILES or None), not site.migrations.exists()
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            given, project = form.cleaned_data, site.project
            planning = {name: given[name] for name in PLANNED}
            if given["new_layout"]:
                planning["layout"] = save_resource(project, *given["new_layout"]).name
            decisions = given["decisions"] and save_resource(project, "decisions", given["decisions"][1])
            once = {"decisions": decisions.name} if decisions else {}
            migrating.export_again(site, Actor.of(request.user), planning, once, crawl=given["crawl"])
            return redirect("preview-site", slug) if is_first else leave_dialog(request, "migration", slug)
    return dialog(request, "Export" if is_first else "Export again", form, "Export")


@page(None, Role.DESIGNER)
def export_partial(request: HttpRequest, slug: str) -> HttpResponse:
    if not (job := migrating.last_migration(get_object_or_404(Project, slug=slug))):
        raise Http404
    end_crawl(job, Actor.of(request.user))
    return redirect("migration" if migrating.is_migration(job) else "site-audit", slug)


@page()
def download_zip(request: HttpRequest, slug: str) -> HttpResponseBase:
    migration = latest_migration(slug)
    return download(f"{slug}-{migration.target}.zip", "application/zip", _published(migration).zipped())


@page()
def download_manifest(request: HttpRequest, slug: str) -> HttpResponseBase:
    manifest = _published(latest_migration(slug)).root / MANIFEST
    return FileResponse(manifest.open("rb"), as_attachment=True, filename=f"{slug}-{MANIFEST}")


@page()
def read_report(request: HttpRequest, slug: str) -> HttpResponse:
    if not (report := _published(latest_migration(slug)).root / REPORT).is_file():
        raise Http404
    return sandboxed(report.read_bytes(), "text/html; charset=utf-8")


def _published(migration: SiteMigration) -> ExportFolder:
    folder = ExportFolder(Path(migration.folder))
    if _has_files(migration) and folder.record():
        return folder
    if migration.published_at:
        raise NotFoundError(f"The export is no longer in {migration.folder} on this machine. Export again.")
    raise NotFoundError("The export is not finished. Wait for its job, or export again.")


def _has_files(migration: SiteMigration) -> bool:
    """Return whether the folder holds an export. After a job that failed, that is the earlier one."""
    return Path(migration.folder, MANIFEST).is_file()
