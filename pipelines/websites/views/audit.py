"""The audit's pages: its charts and findings, its URLs, its tree and its families. All take the same filters."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode

from pipelines.formats.media_types import media_type_of
from pipelines.grants import Actor
from pipelines.websites import migrating
from pipelines.websites.audits import files, summary
from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.audits.findings.dead_links import broken_link, dead
from pipelines.websites.audits.page_views import save_views
from pipelines.websites.audits.starting import start_audit
from pipelines.websites.deciding.verdicts import DECISION_FILTERS
from pipelines.websites.filters import GROUPS, InventoryFilterSet, sorted_urls
from pipelines.websites.forms.new_migration import UploadField
from pipelines.websites.models import Site, SiteUrl
from projects.base.pages import download, errors_on, leave_dialog, page, paged, render
from projects.models import Project
from projects.roles import Role

_TABS = {"Summary": "site-audit", "URLs": "audit-urls", "Tree": "audit-tree", "Families": "audit-families"}
_COLUMNS = {"path": "URL", "type": "Type", "date": "Changed", "words": "Words", "size": "Size", "views": "Views"}
_CHOICES = {
    "type": [*((name, f"All {name}") for name in GROUPS), *SiteUrl.Type.choices],
    "finding": [("any", "With a finding"), *((code, each.label) for code, each in FINDINGS.items())],
    "decision": list(DECISION_FILTERS.items()),
    "age": [(age, label) for age, (label, *_) in summary.AGES.items()] + [(summary.UNDATED, "Undated")],
}
_MAX_GROUPS, _MAX_DETAILS = 8, 3


class ViewsForm(forms.Form):
    table = UploadField(
        help_text="As Google Analytics, Matomo, Plausible or any other tool exports it, in CSV or Excel: "
        "a column of addresses or paths, and one of counts. A year's views tell most."
    )


class _Audit:
    """What the pages share: the site, and those of its URLs that pass the request's filters."""

    def __init__(self, request: HttpRequest, slug: str) -> None:
        self.request, self.project = request, get_object_or_404(Project, slug=slug)
        self.site = Site.objects.filter(project=self.project).defer("reading", "menus").first() or Site(pk=0)
        self.filters = {name: value for name in InventoryFilterSet.base_filters if (value := request.GET.get(name))}
        self.rows = InventoryFilterSet.apply(self.filters, summary.audited_urls(self.site))

    def render(self, template: str, context: dict[str, Any]) -> HttpResponse:
        query = urlencode(self.filters)
        shown = {*_CHOICES, "search", "max_views"}
        context |= {
            "title": "Audit",
            "step": "audit",
            "project": self.project,
            "site": self.site,
            "tabs": [
                (label, f"{reverse(name, args=[self.project.slug])}{query and '?'}{query}")
                for label, name in _TABS.items()
            ],
            "tab": next(label for label, name in _TABS.items() if name == context["page_name"]),
            "query": query,
            "filters": self.filters,
            "choices": _CHOICES,
            "downloads": files.FILES,
            "narrowed": [
                (name, value, urlencode({other: text for other, text in self.filters.items() if other != name}))
                for name, value in self.filters.items()
                if name not in shown
            ],
        }
        return render(self.request, f"pipelines/websites/audits/{template}.html", context)


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug)
    counts = summary.finding_counts(audit.rows)
    context = {
        "page_name": "site-audit",
        "totals": summary.totals(audit.rows),
        "charts": summary.charts(audit.rows),
        "findings": [(each, counts[code]) for code, each in FINDINGS.items() if counts[code]],
        "clean": summary.not_found(audit.site, counts),
    }
    return audit.render("summary", context)


@page()
def urls(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug)
    finding = FINDINGS.get(audit.filters.get("finding", ""))
    listed = paged(request, sorted_urls(audit.rows, request.GET.get("order", "")))
    evidence = audit.site.evidence.filter(url__in=[row.pk for row in listed]).order_by("pk")
    details = defaultdict[int, list[str]](list)
    for pk, detail in evidence.filter(finding=finding.code).values_list("url", "detail") if finding else ():
        details[pk].append(detail)
    failed = [row.url for row in listed if dead.code in row.findings.split()]
    linking = summary.details_of(audit.site, broken_link.code).filter(detail__in=failed)
    referrers = {each["detail"]: each["urls"] for each in linking}
    rows = [
        {
            "row": row,
            "findings": [FINDINGS[code] for code in row.findings.split() if code in FINDINGS],
            "details": details[row.pk][:_MAX_DETAILS],
            "more": len(details[row.pk][_MAX_DETAILS:]),
            "referrers": referrers.get(row.url),
        }
        for row in listed
    ]
    is_grouped = finding and finding.about and "about" not in audit.filters
    context = {
        "page_name": "audit-urls",
        "page": listed,
        "rows": rows,
        "finding": finding,
        "columns": _columns(request, audit.site),
    }
    groups = summary.details_of(audit.site, finding.code)[:_MAX_GROUPS] if finding and is_grouped else ()
    return audit.render("urls", context | {"groups": [each for each in groups if each["urls"] > 1]})


def _columns(request: HttpRequest, site: Site) -> Iterator[tuple[str, str, str, str]]:
    """Yield each column's name and label, the order that a click on it asks for, and the order that it has."""
    order = request.GET.get("order", "path")
    directions = {order: "ascending", order[1:]: "descending"}
    for name, label in _COLUMNS.items():
        if name != "views" or site.views_note:
            yield name, label, f"-{name}" if order == name else name, directions.get(name, "")


@page()
def tree(request: HttpRequest, slug: str) -> HttpResponse:
    """The top of the tree, or with `below` the branches of one section, which a click puts into it."""
    audit = _Audit(request, slug)
    below = request.GET.get("below")
    section = below if below is not None else audit.filters.get("section") or summary.root_of(audit.rows)
    listed = paged(request, summary.branches(audit.rows, section.replace("\0", "")))
    context = {"page_name": "audit-tree", "section": section, "page": listed}
    return audit.render("tree" if below is None else "branches", context)


@page()
def families(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug)
    return audit.render(
        "families", {"page_name": "audit-families", "page": paged(request, summary.families(audit.rows))}
    )


@page()
def download_file(request: HttpRequest, slug: str, name: str) -> HttpResponseBase:
    audit = _Audit(request, slug)
    if name not in files.FILES or not audit.site.audited_at:
        raise Http404
    is_filtered = files.FILES[name] is files.inventory_csv
    rows = sorted_urls(audit.rows, request.GET.get("order", ""))
    pieces = files.inventory_csv(audit.site, rows) if is_filtered else files.FILES[name](audit.site)
    return download(f"{slug}-{name}", media_type_of(name), pieces)


@page(Role.DESIGNER, Role.DESIGNER)
def add_views(request: HttpRequest, slug: str) -> HttpResponse:
    site = get_object_or_404(Site, project__slug=slug)
    form = ViewsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            name, content = form.cleaned_data["table"]
            messages.success(request, save_views(site.project, content, name))
            return leave_dialog(request, "site-audit", slug)
    return render(request, "projects/base/dialog.html", {"title": "Add page views", "form": form, "submit": "Add"})


@page(None, Role.DESIGNER)
def audit_again(request: HttpRequest, slug: str) -> HttpResponse:
    """Audit the stored crawl, with the templates as they now are."""
    site, actor = get_object_or_404(Site, project__slug=slug), Actor.of(request.user)
    with transaction.atomic():
        pipeline = migrating.remember(site.project, actor, site.start_url)
        start_audit(site.project, pipeline, actor, site.start_url, offline=True)
    return redirect("site-audit", slug)
