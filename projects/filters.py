"""The filters of a project's history, for its page and its route."""

from projects.base.filters import ContainsFilter, FilterSet, TextFilter


class EventFilterSet(FilterSet):
    user = TextFilter()
    kind = TextFilter(help_text="Such as document, job, secret or member.")
    search = ContainsFilter("name", "action", help_text="A fragment of the name or the action, in any case.")
