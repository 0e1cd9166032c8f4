"""The console's pages for migrations: start one, go through its URLs, compare pages, and take the export away."""

from collections import Counter
from pathlib import Path

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from pipelines.engine import jobs
from pipelines.engine.project import StoredProject
from pipelines.grants import Actor
from pipelines.models import Job
from pipelines.websites import migrating
from pipelines.websites.account.reporting import totals_line
from pipelines.websites.crawler.growth import growth_warning
from pipelines.websites.export import comparison
from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.manifest import MANIFEST
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.forms.migrations import ExportAgain, NewMigration
from pipelines.websites.models import MappedUrl, Reason, SiteMigration
from pipelines.websites.partial import can_end_crawl, end_crawl
from pipelines.websites.planning.store import remembered_site
from pipelines.websites.planning.url_plan import MAX_REFERRERS
from pipelines.websites.readers.reconciliation import remembered_lines
from projects.base.pages import download, errors_on, page, paged, render, sandboxed
from projects.db.storable import storable_text, uri_key
from projects.errors import NotFoundError
from projects.models import Project
from projects.resources import save_resource
from projects.roles import Role
from projects.search import filter_contains

FILTERS = {status: Q(status=status) for status in MappedUrl.Status.values} | {
    "review": ~Q(review=""),
    "changed": ~Q(change=""),
    "stale": Q(status=MappedUrl.Status.MIGRATED, reason_code=Reason.EARLIER_COPY),
}


@page(shows=SiteMigration)
def migration_list(request: HttpRequest) -> HttpResponse:
    migrations = list(SiteMigration.objects.select_related("site__project").defer("urls", "account"))
    rows = MappedUrl.objects.exclude(source_url="").values_list("migration", "status").annotate(Count("pk"))
    counts = Counter({(migration, status): count for migration, status, count in rows})
    listed = [
        (each, TARGETS[each.target].label, counts[each.pk, "migrated"], counts[each.pk, "failed"])
        for each in migrations
    ]
    running = [job for job in Job.objects.played().active().select_related("project") if migrating.is_migration(job)]
    return render(
        request,
        "pipelines/websites/migrations/list.html",
        {"title": "Migrations", "migrations": listed, "running": running},
    )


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


@page(Role.DESIGNER, Role.DESIGNER)
def export_again(request: HttpRequest, slug: str) -> HttpResponse:
    migration = _migration(slug)
    form = ExportAgain(request.POST or None, request.FILES or None, initial={"target": migration.target})
    if form.is_valid():
        with errors_on(form), transaction.atomic():
            given, project = form.cleaned_data, migration.site.project
            once = (
                {"decisions": save_resource(project, "decisions", given["decisions"]).name}
                if given["decisions"]
                else {}
            )
            actor, planning = Actor.of(request.user), {"target": given["target"]}
            migrating.play_migration(
                project, actor, migration.site.start_url, planning, once, offline=not given["crawl"]
            )
            return redirect("migration", slug)
    return render(request, "projects/base/dialog.html", {"title": "Export again", "form": form, "submit": "Export"})


@page(None, Role.DESIGNER)
def export_partial(request: HttpRequest, slug: str) -> HttpResponse:
    if not (job := migrating.last_migration(get_object_or_404(Project, slug=slug))):
        raise Http404
    end_crawl(job, Actor.of(request.user))
    return redirect("migration", slug)


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    migration = SiteMigration.objects.filter(site__project=project).first()
    job = migrating.last_migration(project)
    context: dict[str, object] = {"title": project.name, "project": project, "migration": migration, "job": job}
    if job:
        context |= {"stage": job.plan["stages"][job.stage]["head"], "waiting": jobs.why_waiting(job)}
        context |= {"growth": growth_warning(job), "can_end_crawl": can_end_crawl(job)}
    if migration:
        totals = {name: Count("pk", filter=condition) for name, condition in FILTERS.items()}
        context |= {
            "label": TARGETS[migration.target].label,
            "totals": migration.account and totals_line(migration.account),
            "has_files": _has_files(migration),
            "reconciliation": remembered_lines(migration) if migration.published_at else (),
            "counts": migration.addresses.exclude(source_url="").aggregate(**totals),
            "page": paged(request, _chosen(request, migration).defer("anchors", "entry", "measures")),
        }
    return render(request, "pipelines/websites/migrations/overview.html", context)


@page()
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    migration = _migration(slug)
    address = _page_address(request, migration)
    pages = _chosen(request, migration).filter(kind=MappedUrl.Kind.PAGE, status=MappedUrl.Status.MIGRATED)
    linking = migration.site.links.filter(target__in=migration.site.urls.filter(key=uri_key(address.source_url)))
    urls = pages.values_list("source_url", flat=True)
    stored = StoredProject(migration.site.project).load([address.source_url])
    context = {
        "title": address.title,
        "blocks": [block for item in stored for block in comparison.blocks_of(item, migration.account)],
        "kept_blocks": migration.site.kept_blocks,
        "project": migration.site.project,
        "address": address,
        "template": migration.site.project.page_templates.filter(name=address.measures.get("template", "")).first(),
        "referrers": linking.order_by("source__url").values_list("source__url", flat=True)[:MAX_REFERRERS],
        "previous": urls.filter(pk__lt=address.pk).last(),
        "following": urls.filter(pk__gt=address.pk).first(),
    }
    return render(request, "pipelines/websites/migrations/compare.html", context)


@page()
def frame(request: HttpRequest, slug: str) -> HttpResponse:
    migration = _migration(slug)
    project = StoredProject(migration.site.project)
    address = _page_address(request, migration)
    if not (item := next(project.load([address.source_url]), None)):
        raise Http404
    if request.GET.get("side") == "old":
        return sandboxed(comparison.old_look(project, item, address), "text/html; charset=utf-8")
    return sandboxed(comparison.new_look(project, item, remembered_site(migration)), "text/html; charset=utf-8")


@page()
def download_zip(request: HttpRequest, slug: str) -> HttpResponseBase:
    migration = _migration(slug)
    return download(f"{slug}-{migration.target}.zip", "application/zip", _published(migration).zipped())


@page()
def download_manifest(request: HttpRequest, slug: str) -> HttpResponseBase:
    manifest = _published(_migration(slug)).root / MANIFEST
    return FileResponse(manifest.open("rb"), as_attachment=True, filename=f"{slug}-{MANIFEST}")


def _migration(slug: str) -> SiteMigration:
    """Return the project's latest plan, of whichever target."""
    return get_object_or_404(SiteMigration.objects.select_related("site__project").filter(site__project__slug=slug)[:1])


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


def _page_address(request: HttpRequest, migration: SiteMigration) -> MappedUrl:
    pages = migration.addresses.filter(kind=MappedUrl.Kind.PAGE, status=MappedUrl.Status.MIGRATED)
    return get_object_or_404(pages, source_url=storable_text(request.GET.get("url", "")))


def _chosen(request: HttpRequest, migration: SiteMigration) -> QuerySet[MappedUrl]:
    rows = migration.addresses.exclude(source_url="").filter(FILTERS.get(request.GET.get("show", ""), Q()))
    rows = filter_contains(rows, request.GET.get("q", "").strip()[:500], "source_url", "target_url", "title")
    return rows.order_by("pk")
