"""The console's list of a migration's URLs."""

from collections.abc import Mapping

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from pipelines.http.urls import origin_of
from pipelines.websites.audits.summary import audited_urls
from pipelines.websites.deciding.filters import SHOWN, ManifestFilterSet
from pipelines.websites.deciding.links import links_line
from pipelines.websites.deciding.verdicts import DECISION_FILTERS
from pipelines.websites.filters import InventoryFilterSet
from pipelines.websites.models import MappedUrl, SiteMigration, SiteUrl
from pipelines.websites.views.deciding import render_tab, site_of
from projects.base.listing import Listing
from projects.base.pages import page, paged
from projects.search import among


@page()
def url_list(request: HttpRequest, slug: str) -> HttpResponse:
    """The rows of the latest export's manifest or, before there is one, the stored URLs of the audit."""
    site, is_links = site_of(slug), request.GET.get("show") == "linked"
    context: dict[str, object] = {"shown": SHOWN.items(), "decided": DECISION_FILTERS.items(), "is_links": is_links}
    if migration := site.migrations.defer("urls", "account").first():
        rows = chosen_urls(request, migration).order_by(*["-links"] * is_links, "pk")
        listed = paged(request, Listing(rows, MappedUrl.objects.defer("anchors", "entry", "measures"), scanned=True))
        approvals = among(site.approvals.order_by("id"), "source", [each.source_url for each in listed])
        latest = {(each.source, each.version): each for each in approvals} | {
            (each.source, ""): each for each in approvals
        }
        context |= {
            "migration": migration,
            "approving": not is_links and migration,
            "origin": origin_of(site.start_url),
            "page": listed,
            "links": is_links and links_line(migration),
            "rows": [
                (row, latest.get((row.source_url, row.version)) or latest.get((row.source_url, ""))) for row in listed
            ],
            "filters": filters_in(request.GET),
        }
    elif not is_links:
        filters = {name: value for name, value in filters_in(request.GET).items() if name != "show"}
        filters["status"] = SiteUrl.Status.STORED.value
        found = InventoryFilterSet.apply(filters, audited_urls(site))
        context |= {
            "filters": filters,
            "page": paged(request, Listing(found.order_by("path"), site.urls.all(), scanned=True)),
        }
    return render_tab(request, site, "Links" if is_links else "URLs", "urls", context)


def filters_in(query: Mapping[str, object]) -> dict[str, str]:
    """Return the manifest's filters that a page's query has."""
    given = {name: str(query.get(name, "")) for name in ("show", "decision")} | {
        "search": str(query.get("q", ""))[:500]
    }
    return {name: value for name, value in given.items() if value}


def chosen_urls(request: HttpRequest, migration: SiteMigration) -> QuerySet[MappedUrl]:
    return ManifestFilterSet.apply(filters_in(request.GET), migration.old_urls()).order_by("pk")
