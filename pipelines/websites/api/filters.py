"""The filters of a site's manifest."""

from typing import Any

import django_filters

from pipelines.websites.models import MappedUrl
from projects.base.filters import ChoiceFilter, ContainsFilter, FilterSet


class ManifestFilterSet(FilterSet):
    status = ChoiceFilter(MappedUrl.Status.values)
    change = ChoiceFilter(MappedUrl.Change.values)
    review = django_filters.BooleanFilter(method="to_review", help_text="Whether somebody should look at it.")
    search = ContainsFilter("source_url", "target_url", "title", help_text="A fragment of either URL or the title.")

    def to_review(self, rows: Any, _: str, value: bool) -> Any:
        return rows.exclude(review="") if value else rows.filter(review="")
