"""The filters of a site's inventory, for its pages and its routes."""

from typing import Any

import django_filters
from django import forms
from django.db.models import F

from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.audits.summary import (
    AGE_LABELS,
    CONTENT_TYPES,
    Rows,
    in_section,
    of_age,
    with_finding,
    years_ago,
)
from pipelines.websites.deciding.filters import DecisionFilter
from pipelines.websites.models import Evidence, SiteUrl
from projects.base.filters import ChoiceFilter, ContainsFilter, FilterSet, TextFilter
from projects.search import one_of

GROUPS = {
    "all": SiteUrl.Type.values,
    "content": CONTENT_TYPES,
    "pages": SiteUrl.PAGE_TYPES,
    "articles": SiteUrl.ARTICLE_TYPES,
    "files": SiteUrl.FILE_TYPES,
}
SORTABLE = ("path", "title", "type", "date", "words", "size", "views")


class CountFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, *args: Any, max_value: int = 10**15, **kwargs: Any) -> None:
        super().__init__(*args, min_value=0, max_value=max_value, **kwargs)


class InventoryFilterSet(FilterSet):
    status = ChoiceFilter(SiteUrl.Status.values)
    reason = TextFilter()
    family = TextFilter()
    search = ContainsFilter("url", "title", help_text="A fragment of the URL or the title, in any case.")
    section = TextFilter(method="by_section", help_text="How the path begins, such as `/news/`.")
    type = ChoiceFilter([*SiteUrl.Type.values, *GROUPS], method="by_type")
    template = TextFilter()
    age = ChoiceFilter(AGE_LABELS, method="by_age", help_text="In years since the page last changed.")
    older_than = CountFilter(method="by_years", max_value=1000, help_text="In years.")
    max_views = CountFilter("views", "lte")
    finding = ChoiceFilter([*FINDINGS, "any"], method="by_finding")
    decision = DecisionFilter("url", "site")
    about = TextFilter(method="by_detail", help_text="What the finding is about, such as a dead URL or a host.")

    def by_section(self, rows: Rows, _: str, section: str) -> Rows:
        return rows.filter(in_section(section))

    def by_type(self, rows: Rows, _: str, kind: str) -> Rows:
        return rows.exclude(type="") if kind == "all" else rows.filter(type__in=GROUPS.get(kind, [kind]))

    def by_age(self, rows: Rows, _: str, age: str) -> Rows:
        return rows.filter(of_age(age))

    def by_years(self, rows: Rows, _: str, years: int) -> Rows:
        return rows.filter(date__lte=years_ago(years))

    def by_finding(self, rows: Rows, _: str, code: str) -> Rows:
        return rows.exclude(findings="") if code == "any" else with_finding(rows, code)

    def by_detail(self, rows: Rows, _: str, detail: str) -> Rows:
        evidence = Evidence.objects.filter(
            site__in=list(rows.order_by().values_list("site", flat=True)[:1]), detail=detail
        )
        if (code := self.form.cleaned_data.get("finding")) in FINDINGS:
            evidence = evidence.filter(finding=code)
        return rows.filter(one_of("pk", list(evidence.values_list("url", flat=True))))  # PostgreSQL misjudges a join.


class EvidenceFilterSet(FilterSet):
    finding = ChoiceFilter(FINDINGS)
    about = TextFilter("detail")
    search = ContainsFilter("url__url", help_text="A fragment of the URL that has the finding.")


def sorted_urls(rows: Rows, order: str) -> Rows:
    """Return the rows in the order of a column, downwards if a minus comes first. Unknown values come last."""
    column = F(name if (name := order.removeprefix("-")) in SORTABLE else "path")
    return rows.order_by((column.desc if order.startswith("-") else column.asc)(nulls_last=True), "pk")
