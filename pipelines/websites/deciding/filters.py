"""The filters of a migration's manifest, for its page, its route and `cpf decide`."""

from typing import Any

import django_filters
from django.db.models import Q, QuerySet

from pipelines.websites.deciding.approvals import approval_filters
from pipelines.websites.deciding.links import LINKED
from pipelines.websites.deciding.verdicts import DECISION_FILTERS, filter_decided
from pipelines.websites.models import MappedUrl, Reason, Site
from projects.base.filters import ChoiceFilter, ContainsFilter, FilterSet

Status = MappedUrl.Status
FILTERS = {status: Q(status=status) for status in Status.values} | {
    "pages": Q(status=Status.MIGRATED, kind=MappedUrl.Kind.PAGE),
    "review": ~Q(review=""),
    "changed": ~Q(change=""),
    "stale": Q(status=Status.MIGRATED, reason_code=Reason.EARLIER_COPY),
    "linked": LINKED,
}
SHOWN = {name: name.capitalize() for name in FILTERS} | {
    "pages": "Migrated pages", "review": "To review", "stale": "From an earlier crawl",
    "linked": "Linked, but not migrated",
    "unapproved": "Not approved", "lapsed": "Changed since approval", "approved": "Approved",
}  # fmt: skip


class DecisionFilter(ChoiceFilter):
    """Finds rows by what has been decided. `field_name` holds their old URL, and `site` leads to their site."""

    def __init__(self, field_name: str, site: str) -> None:
        super().__init__(DECISION_FILTERS, field_name=field_name, help_text="What has been decided about it.")
        self.site = site

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        site = value and Site.objects.filter(pk__in=rows.order_by().values(self.site)[:1]).only("pk").first()
        return filter_decided(rows, self.field_name, site, value) if site else rows


class ManifestFilterSet(FilterSet):
    status = ChoiceFilter(Status.values)
    change = ChoiceFilter(MappedUrl.Change.values)
    review = django_filters.BooleanFilter(method="to_review", help_text="Whether somebody should look at it.")
    show = ChoiceFilter(SHOWN, method="to_show", help_text="One of the console's choices.")
    decision = DecisionFilter("source_url", "migration__site")
    search = ContainsFilter("source_url", "target_url", "title", help_text="A fragment of either URL or the title.")

    def to_review(self, rows: QuerySet[MappedUrl], _: str, value: bool) -> QuerySet[MappedUrl]:
        return rows.exclude(review="") if value else rows.filter(review="")

    def to_show(self, rows: QuerySet[MappedUrl], _: str, name: str) -> QuerySet[MappedUrl]:
        if name in FILTERS:
            return rows.filter(FILTERS[name])
        sites = rows.order_by().values_list("migration__site", flat=True)[:1]
        return rows.filter(approval_filters(next(iter(sites), 0))[name])
