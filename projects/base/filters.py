"""The filters that lists are made of, on pages, in the API and in commands."""

from collections.abc import Iterable, Mapping
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet

from projects.errors import CpfError
from projects.models import Project
from projects.search import filter_contains, matching

MAX_ID = 2**63 - 1


class FilterSet(django_filters.FilterSet):  # type: ignore[misc]
    """Applies its filters in the order of their declaration."""

    @classmethod
    def apply(cls, given: Mapping[str, Any], rows: QuerySet[Any]) -> QuerySet[Any]:
        """Return the rows that pass the given filters. A value that cannot be used is a `CpfError`."""
        filters = cls(given, rows)
        if not filters.is_valid():
            raise CpfError(" ".join(f"{name}: {messages[0]}" for name, messages in filters.errors.items()))
        return filters.qs  # type: ignore[no-any-return]


class TextFilter(django_filters.CharFilter):  # type: ignore[misc]
    """Matches text exactly, with any spaces around it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, strip=False, **kwargs)


class ContainsFilter(TextFilter):
    """Finds a fragment, in any case, in one of the fields."""

    def __init__(self, *fields: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.searched = fields

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        return filter_contains(rows, value, *self.searched)


class PatternFilter(TextFilter):
    """Searches for a regular expression. It reads each row that is left, so declare it last."""

    def filter(self, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        return matching(rows, value, self.field_name)


class ChoiceFilter(django_filters.ChoiceFilter):  # type: ignore[misc]
    """Takes one of some words, and lists them when it is given another."""

    def __init__(self, words: Iterable[str], **kwargs: Any) -> None:
        refusal = {"invalid_choice": f"Give one of {', '.join(words)}."}
        super().__init__(choices=[(word, word) for word in words], error_messages=refusal, **kwargs)


class IdFilter(django_filters.NumberFilter):  # type: ignore[misc]
    field_class = forms.IntegerField

    def __init__(self, field_name: str) -> None:
        super().__init__(field_name, min_value=1, max_value=MAX_ID)


class NameFilter(django_filters.CharFilter):  # type: ignore[misc]
    """Takes a related row by its name, or by another `key`, and refuses one that does not exist."""

    field_class = forms.ModelChoiceField

    def __init__(self, rows: QuerySet[Any], key: str = "name", **kwargs: Any) -> None:
        refusal = {"invalid_choice": f"There is no {rows.model._meta.verbose_name} with the {key} %(value).200r."}
        super().__init__(queryset=rows, to_field_name=key, error_messages=refusal, help_text=f"A {key}.", **kwargs)


class ProjectFilterSet(FilterSet):
    project = NameFilter(Project.objects.all(), "slug")
