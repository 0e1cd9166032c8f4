"""The admin's lists: their filters, paging and cells."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django import forms
from django.contrib.admin import SimpleListFilter
from django.contrib.admin.templatetags.admin_list import result_headers
from django.contrib.admin.utils import label_for_field, lookup_field
from django.contrib.admin.views import main
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.timezone import localtime

from projects.base.listing import Listing
from projects.base.pages import number_in, paged
from projects.db.storable import storable_text
from projects.models import Project

Choices = Iterable[tuple[Any, Any]]


class Filter(SimpleListFilter):
    """A parameter of a list that one field must equal. With no choices, it takes a number."""

    field: str
    options: Callable[[], Choices] | None

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(str(value), str(label)) for value, label in (self.options() if self.options else ())]

    def has_output(self) -> bool:
        return True

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (value := storable_text(self.value() or "").strip()):
            return queryset
        is_known = value in dict(self.lookup_choices) if self.options else number_in(value) is not None
        return queryset.filter(**{self.field: value}) if is_known else queryset.none()


def by(name: str, choices: Choices | Callable[[], Choices] | None = None, field: str = "") -> type[Filter]:
    """Return a filter for `list_filter`. `name` is its parameter, and by default its field."""
    options = choices if choices is None or callable(choices) else lambda: choices
    attributes = {"parameter_name": name, "title": name.replace("_", " "), "field": field or name}
    return type(f"By{name.title()}", (Filter,), attributes | {"options": options and staticmethod(options)})


def by_project(field: str = "project", name: str = "project") -> type[Filter]:
    return by(name, lambda: Project.objects.values_list("slug", "name"), f"{field}__slug")


YES_OR_NO = [(1, "Yes"), (0, "No")]


class Cell(NamedTuple):
    label: str
    value: Any
    is_number: bool


class SearchForm(forms.Form):
    q = forms.Field(required=False)  # Any text at all, where Django's own would refuse some and list everything.


class ChangeList(main.ChangeList):
    """Pages by `?page=` as the rest of the console does, and counts and skips over ids alone."""

    search_form_class = SearchForm

    def __init__(self, request: HttpRequest, *args: Any) -> None:
        self.request = request
        super().__init__(request, *args)

    def get_filters_params(self, params: dict[str, Any] | None = None) -> dict[str, Any]:
        """Keep only the declared filters. Django would filter by any field, a password's hash too."""
        declared = {each.parameter_name for each in self.model_admin.get_list_filter(self.request)}  # type: ignore[union-attr]
        return {name: value for name, value in super().get_filters_params(params).items() if name in declared}

    def get_ordering(self, request: HttpRequest, queryset: QuerySet[Any]) -> list[Any]:
        if not self.sortable_by:
            self.params.pop(main.ORDER_VAR, None)
        return super().get_ordering(request, queryset)

    def get_results(self, request: HttpRequest) -> None:
        self.is_filtered = bool(self.query.strip() or any(each.value() for each in self.filter_specs))  # type: ignore[attr-defined]
        rows = Listing(self.queryset, self.root_queryset, scanned=bool(self.query.strip()))
        self.page = paged(request, rows, self.list_per_page)
        self.result_list, self.result_count = self.page.object_list, self.page.paginator.count

    def table(self) -> dict[str, Any]:
        """Return the `headers`, and for each of the page's `rows` its cells and what the user may do with it."""
        admin: Any = self.model_admin
        rows = [
            {
                "object": row,
                "cells": list(cells_of(row, admin, self.list_display)),
                "note": admin.note(row),
                **admin.links(self.request, row),
            }
            for row in self.result_list
        ]
        numbers = [cell.is_number for cell in rows[0]["cells"]] if rows else []
        headers = zip(result_headers(self), numbers, strict=False)
        return {
            "headers": [dict(each, text=_spelt(each["text"]), is_number=is_number) for each, is_number in headers],
            "rows": rows,
        }


def cells_of(row: Model, admin: Any, names: Iterable[Any]) -> Iterator[Cell]:
    """Yield the values of these fields, properties or methods of the admin, as people read them."""
    for name in names:
        field, method, value = lookup_field(name, row, admin)
        if choices := getattr(field, "flatchoices", None):
            value = dict(choices).get(value, value)
        is_number = getattr(method, "is_number", type(value) is int)
        yield Cell(_spelt(label_for_field(name, type(row), admin)), _readable(value), is_number)


def _spelt(label: object) -> str:
    return re.sub(r"\bur[il]\b", lambda acronym: acronym[0].upper(), str(label))


def _readable(value: Any) -> Any:
    match value:
        case None:
            return ""
        case bool():
            return "Yes" if value else "No"
        case int():
            return f"{value:,}"
        case datetime():
            return format_html('<span class="nowrap">{}</span>', f"{localtime(value):%-d %b %Y, %H:%M}")
        case dict() | list():
            return preformatted(json.dumps(value, indent=2, ensure_ascii=False)) if value else ""
    return value


def number(column: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a column whose cells are aligned as numbers, though they are text."""
    vars(column)["is_number"] = True
    return column


def link(url: str, text: object, style: str = "") -> str:
    return format_html('<a class="{}" href="{}">{}</a>', style, url, _readable(text))


def badge(text: object, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


def preformatted(text: str) -> str:
    return format_html("<pre>{}</pre>", text[:100_000]) if text else ""
