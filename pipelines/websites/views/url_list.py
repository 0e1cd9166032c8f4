"""The console's list of a migration's URLs."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from pipelines.websites.models import MappedUrl, Reason, SiteMigration
from projects.base.pages import page, paged, render
from projects.models import Project
from projects.search import filter_contains

FILTERS = {status: Q(status=status) for status in MappedUrl.Status.values} | {
    "review": ~Q(review=""),
    "changed": ~Q(change=""),
    "stale": Q(status=MappedUrl.Status.MIGRATED, reason_code=Reason.EARLIER_COPY),
}


@page()
def url_list(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    context: dict[str, object] = {"title": "Decide", "step": "decide", "project": project, "filters": FILTERS}
    if migration := SiteMigration.objects.filter(site__project=project).defer("urls", "account").first():
        context["page"] = paged(request, chosen_urls(request, migration).defer("anchors", "entry", "measures"))
    return render(request, "pipelines/websites/migrations/url_list.html", context)


def chosen_urls(request: HttpRequest, migration: SiteMigration) -> QuerySet[MappedUrl]:
    rows = migration.addresses.exclude(source_url="").filter(FILTERS.get(request.GET.get("show", ""), Q()))
    rows = filter_contains(rows, request.GET.get("q", "").strip()[:500], "source_url", "target_url", "title")
    return rows.order_by("pk")
