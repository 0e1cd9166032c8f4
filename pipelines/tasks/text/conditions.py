"""Routing subjects by their form, their flags or their level."""

from functools import lru_cache

from django import forms

from pipelines.sdk import Condition, Item, ListField, PatternField, Router, Subject


class TestForm(Condition):
    """Does a subject's current form match a regular expression? If so, it can be flagged or rewritten too."""

    name = "test-form"

    class Options(forms.Form):
        pattern = PatternField(help_text="Searched for anywhere in the form. Use ^ and $ to anchor it.")
        flag = forms.CharField(required=False, help_text="A flag for the subjects that match.")
        replacement = forms.CharField(required=False, strip=False, help_text=r"Replaces each match; \1 is a group.")

    def open(self) -> None:
        self.rewrite = lru_cache(maxsize=50_000)(self._rewrite)

    def _rewrite(self, form: str) -> str | None:
        pattern, replacement = self.options["pattern"], self.options["replacement"]
        return (pattern.sub(replacement, form) if replacement else form) if pattern.search(form) else None

    def holds(self, item: Item) -> bool:
        if not isinstance(item, Subject):
            return False
        # Words repeat, and longer forms would only fill the cache.
        if (form := (self.rewrite if item.level == "token" else self._rewrite)(item.text)) is None:
            return False
        item.text = form
        if self.options["flag"]:
            item.flags.add(self.options["flag"])
        return True


class HasFlag(Condition):
    """Does a subject have one of these flags?"""

    name = "has-flag"

    class Options(forms.Form):
        flag = ListField(required=True, help_text="Such as word, number, email, capitalised or in-link.")
        every = forms.BooleanField(initial=False, help_text="It must have them all.")

    def open(self) -> None:
        self.flags = set(self.options["flag"])

    def holds(self, item: Item) -> bool:
        if not isinstance(item, Subject):
            return False
        return self.flags <= item.flags if self.options["every"] else not self.flags.isdisjoint(item.flags)


class RouteByLevel(Router):
    """Send pages, blocks, streams, chunks and tokens each their own way."""

    name = "route-by-level"
    outcomes = ("page", "block", "stream", "chunk", "token", "other")

    def route(self, item: Item) -> str:
        return item.level if item.level in self.outcomes else "other"
