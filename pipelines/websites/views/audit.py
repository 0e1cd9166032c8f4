"""The audit's pages: its charts and findings, its URLs, its tree and its families. All take the same filters."""

from collections.abc import Iterator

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
from pipelines.websites.audits.findings.dead_links import DEAD_LINKS
from pipelines.websites.audits.page_views import save_views
from pipelines.websites.audits.starting import start_audit
from pipelines.websites.deciding.verdicts import DECISION_FILTERS
from pipelines.websites.filters import InventoryFilterSet, sorted_urls
from pipelines.websites.forms.new_migration import UploadField
from pipelines.websites.models import Site, SiteUrl
from projects.base.listing import Listing
from projects.base.pages import PAGE_SIZE, dialog, download, errors_on, leave_dialog, number_in, page, paged, render
from projects.db.storable import storable_text
from projects.models import Project
from projects.roles import Role

_TABS = {"Summary": "site-audit", "URLs": "audit-urls", "Tree": "audit-tree", "Families": "audit-families"}
_COLUMNS = {"path": "URL", "type": "Type", "date": "Changed", "words": "Words", "size": "Size", "views": "Views"}
_GROUPS = {"all": "Any type", "pages": "All pages", "articles": "Pages and posts", "files": "Pictures and files"}
_CHOICES = {
    "type": [*_GROUPS.items(), *SiteUrl.Type.choices],
    "finding": [("any", "With a finding"), *((code, each.label) for code, each in FINDINGS.items())],
    "decision": list(DECISION_FILTERS.items()),
    "age": list(summary.AGE_LABELS.items()),
}
_MAX_GROUPS, _MAX_DETAILS = 100, 3


class ViewsForm(forms.Form):
    table = UploadField(
        help_text="As Google Analytics, Matomo, Plausible or any other tool exports it, in CSV, Excel or zip: "
        "a column of addresses or paths, and one of counts. A year's views tell most."
    )


class _Audit:
    """What the pages share: the site, and those of its URLs that pass the request's filters."""

    def __init__(self, request: HttpRequest, slug: str, *, of_content: bool = False) -> None:
        """A page `of_content` passes over the site's machinery, unless a filter names a type."""
        self.request, self.project = request, get_object_or_404(Project, slug=slug)
        self.site = Site.objects.filter(project=self.project).defer("reading", "menus").first() or Site(pk=0)
        self.given = {name: value for name in InventoryFilterSet.base_filters if (value := request.GET.get(name))}
        self.of_content = of_content
        self.filters = {"type": "content"} | self.given if of_content else self.given
        self.rows = InventoryFilterSet.apply(self.filters, summary.audited_urls(self.site))

    def render(self, template: str, **context: object) -> HttpResponse:
        query = urlencode(self.given)
        links = {label: reverse(name, args=[self.project.slug]) for label, name in _TABS.items()}
        context |= {
            "title": "Audit",
            "step": "audit",
            "project": self.project,
            "site": self.site,
            "tabs": [(label, f"{link}?{query}".removesuffix("?")) for label, link in links.items()],
            "tab": next(label for label, link in links.items() if link == self.request.path),
            "query": query,
            "filters": self.filters,
            "choices": _CHOICES,
            "usual_type": "Content" if self.of_content else "Any type",
            "downloads": files.FILES,
            # The filters that the form has no field for, each with the query that lacks it.
            "narrowed": [
                (name, value, urlencode({other: text for other, text in self.given.items() if other != name}))
                for name, value in self.given.items()
                if name not in (*_CHOICES, "search", "max_views")
            ],
        }
        return render(self.request, f"pipelines/websites/audits/{template}.html", context)


@page()
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug)
    return audit.render("summary", summary=summary.Summary(audit.site, audit.rows))


@page()
def urls(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug, of_content=True)
    site, finding = audit.site, FINDINGS.get(audit.filters.get("finding", ""))
    # Sorting whole rows would make the last pages slow.
    ordered = sorted_urls(audit.rows, request.GET.get("order", ""))
    listed = paged(request, Listing(ordered, SiteUrl.objects.all(), scanned="decision" in audit.filters))
    ids = [row.pk for row in listed]
    details = summary.details_by_url(finding.code, ids) if finding else {}
    failed = [row.url for row in listed if row.type == row.Type.FAILED]
    referrers = dict(summary.details_of(site, *DEAD_LINKS).filter(detail__in=failed).values_list("detail", "urls"))
    rows = [
        {
            "row": row,
            "findings": [FINDINGS[code] for code in row.findings.split() if code in FINDINGS],
            "details": details.get(row.pk, [])[:_MAX_DETAILS],
            "more": len(details.get(row.pk, [])[_MAX_DETAILS:]),
            "referrers": referrers.get(row.url),
        }
        for row in listed
    ]
    is_grouped = finding and finding.about and audit.given.keys() == {"finding"}
    groups = summary.details_of(site, finding.code)[:_MAX_GROUPS] if finding and is_grouped else ()
    return audit.render("urls", page=listed, rows=rows, finding=finding, groups=groups, columns=_columns(request, site))


def _columns(request: HttpRequest, site: Site) -> Iterator[tuple[str, str, str]]:
    """Yield each column's label, the order that a click on it asks for, and the order that it has."""
    order = request.GET.get("order", "path")
    directions = {order: "ascending", order[1:]: "descending"}
    for name, label in _COLUMNS.items():
        if name != "views" or site.views_note:
            yield label, f"-{name}" if order == name else name, directions.get(name, "")


@page()
def tree(request: HttpRequest, slug: str) -> HttpResponse:
    """The top of the tree or, with `below`, some branches of one section, which a click puts into it."""
    audit, below = _Audit(request, slug, of_content=True), request.GET.get("below")
    if not audit.site.audited_at:
        return audit.render("tree")
    section = audit.filters.get("section") or summary.root_of(audit.site, audit.rows) if below is None else below
    start = number_in(request.GET.get("from", "")) or 0
    branches = summary.branches(audit.site, audit.rows, storable_text(section))
    found = summary.with_samples(branches[start : start + PAGE_SIZE + 1])
    more = start + PAGE_SIZE if found[PAGE_SIZE:] else None
    shown = sorted(found[:PAGE_SIZE], key=lambda each: each["branch"] != section)
    for each in shown:
        each["is_open"] = len(shown) == 1 or summary.start_folder(audit.site).startswith(each["branch"])
    return audit.render("tree" if below is None else "branches", section=section, page=shown, more=more)


@page()
def families(request: HttpRequest, slug: str) -> HttpResponse:
    audit = _Audit(request, slug, of_content=True)
    listed = paged(request, summary.families(audit.rows))
    listed.object_list = summary.with_samples(listed)
    return audit.render("families", page=listed)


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
    return dialog(request, "Add page views", form, "Add")


@page(None, Role.DESIGNER)
def audit_again(request: HttpRequest, slug: str) -> HttpResponse:
    """Audit the stored crawl, with the templates as they now are."""
    site = get_object_or_404(Site, project__slug=slug)
    actor = migrating.granting_only(Actor.of(request.user), site.project)
    with transaction.atomic():
        pipeline = migrating.remember(site.project, actor, site.start_url)
        start_audit(site.project, pipeline, actor, site.start_url, offline=True)
    return redirect("site-audit", slug)
