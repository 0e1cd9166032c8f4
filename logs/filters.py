"""The filters of a job's log, report and omissions, for pages, routes and commands."""

from typing import Any

from django.db.models import QuerySet

from logs.models import LogEntry
from pipelines.models import WorkItem
from pipelines.models.job import LOG_LEVELS
from projects.base.filters import ChoiceFilter, ContainsFilter, FilterSet, IdFilter, PatternFilter, TextFilter


class LogFilterSet(FilterSet):
    level = ChoiceFilter(LOG_LEVELS, method="at_least", help_text="At or above.")
    item = IdFilter("item_id")
    search = ContainsFilter(
        "message",
        "uri",
        "step",
        "traceback",
        help_text="A fragment of the message, URI, step or traceback, in any case.",
    )
    ordering = ChoiceFilter(["timestamp", "-timestamp"], method="in_order", help_text="By default, oldest first.")

    def at_least(self, lines: QuerySet[LogEntry], _: str, value: str) -> QuerySet[LogEntry]:
        return lines if value == "debug" else lines.filter(level__gte=LOG_LEVELS[value])

    def in_order(self, lines: QuerySet[LogEntry], _: str, value: str) -> QuerySet[LogEntry]:
        return lines.reverse() if value == "-timestamp" else lines


class ReportFilterSet(FilterSet):
    status = ChoiceFilter(WorkItem.Status.values)
    bin = TextFilter()
    cause = TextFilter(help_text="One of those in `failures/`.")
    step = TextFilter(method="through_step", help_text="Items that passed this step.")
    outcome = TextFilter(method=lambda items, *_: items, help_text="With `step`: those that left it so.")
    search = ContainsFilter("uri", help_text="A fragment of the URI, in any case.")
    uri = PatternFilter(help_text="A regular expression, searched for.")

    def through_step(self, items: Any, _: str, value: str) -> Any:
        return items.through(value, self.form.cleaned_data["outcome"] or None)


class OmissionFilterSet(FilterSet):
    reason = TextFilter(help_text="Exact.")
    search = ContainsFilter("uri", help_text="A fragment of the URI, in any case.")
