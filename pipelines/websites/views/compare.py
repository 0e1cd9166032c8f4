"""The console's page that shows an old page beside the new one."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.engine.project import StoredProject
from pipelines.websites.export import comparison
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.planning.store import remembered_site
from pipelines.websites.planning.url_plan import MAX_REFERRERS
from pipelines.websites.views.steps import latest_migration
from pipelines.websites.views.url_list import chosen_urls
from projects.base.pages import page, render, sandboxed
from projects.db.storable import storable_text, uri_key


@page()
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    migration = latest_migration(slug)
    address = _page_address(request, migration)
    pages = chosen_urls(request, migration).filter(kind=MappedUrl.Kind.PAGE, status=MappedUrl.Status.MIGRATED)
    linking = migration.site.links.filter(target__in=migration.site.urls.filter(key=uri_key(address.source_url)))
    urls = pages.values_list("source_url", flat=True)
    stored = StoredProject(migration.site.project).load([address.source_url])
    context = {
        "title": address.title,
        "step": "preview",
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
    migration = latest_migration(slug)
    project = StoredProject(migration.site.project)
    address = _page_address(request, migration)
    if not (item := next(project.load([address.source_url]), None)):
        raise Http404
    if request.GET.get("side") == "old":
        return sandboxed(comparison.old_look(project, item, address), "text/html; charset=utf-8")
    return sandboxed(comparison.new_look(project, item, remembered_site(migration)), "text/html; charset=utf-8")


def _page_address(request: HttpRequest, migration: SiteMigration) -> MappedUrl:
    pages = migration.addresses.filter(kind=MappedUrl.Kind.PAGE, status=MappedUrl.Status.MIGRATED)
    return get_object_or_404(pages, source_url=storable_text(request.GET.get("url", "")))
