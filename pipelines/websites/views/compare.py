"""The console's page that shows an old page beside the new one."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from pipelines.engine.project import StoredProject
from pipelines.websites.deciding.approvals import APPROVABLE
from pipelines.websites.export import comparison
from pipelines.websites.export.browsing import ExportedSite
from pipelines.websites.extraction.template_pages import current_names
from pipelines.websites.models import SiteMigration
from pipelines.websites.planning.url_plan import MAX_REFERRERS
from pipelines.websites.views.preview import framed, new_page
from pipelines.websites.views.steps import latest_migration
from pipelines.websites.views.url_list import chosen_urls
from projects.base.pages import page, render
from projects.db.storable import storable_text, uri_key


@page()
def compare(request: HttpRequest, slug: str) -> HttpResponse:
    """Compare the page that `?url=` names, or else the first of those that the list's filters give."""
    if not SiteMigration.objects.filter(site__project__slug=slug).exists():
        return redirect("preview-site", slug)
    migration = latest_migration(slug)
    pages = chosen_urls(request, migration).filter(APPROVABLE)
    url = storable_text(request.GET.get("url", ""))
    if not (address := (migration.addresses.filter(APPROVABLE, source_url=url) if url else pages).first()):
        return redirect(reverse("preview-site", args=[slug], query={"at": url}))  # It says what became of the URL.
    linking = migration.site.links.filter(target__in=migration.site.urls.filter(key=uri_key(address.source_url)))
    urls = pages.values_list("source_url", flat=True)
    stored = StoredProject(migration.site.project).load([address.source_url])
    templates = list(migration.site.project.page_templates.all())
    name = current_names(templates).get(address.measures.get("template", ""))
    context = {
        "title": address.title,
        "step": "preview",
        "tab": "Compare",
        "blocks": [block for item in stored for block in comparison.blocks_of(item, migration.account)],
        "kept_blocks": migration.site.kept_blocks,
        "project": migration.site.project,
        "address": address,
        "migration": migration,
        "template": next((each for each in templates if each.name == name), None),
        "referrers": linking.order_by("source__url").values_list("source__url", flat=True)[:MAX_REFERRERS],
        "previous": urls.filter(pk__lt=address.pk).last(),
        "following": urls.filter(pk__gt=address.pk).first(),
    }
    return render(request, "pipelines/websites/migrations/compare.html", context)


@page()
def frame(request: HttpRequest, slug: str) -> HttpResponse:
    migration = latest_migration(slug)
    project, url = StoredProject(migration.site.project), storable_text(request.GET.get("url", ""))
    address = get_object_or_404(migration.addresses.filter(APPROVABLE), source_url=url)
    if request.GET.get("side") != "old":
        return new_page(ExportedSite(migration), address.target_url)
    if not (item := next(project.load([address.source_url]), None)):
        raise Http404
    # Its origin is the console's, so that the page around it can measure it.
    return framed(comparison.old_look(project, item, address), "allow-same-origin")
