"""Parts of the content, kept as metadata."""

from collections.abc import Iterator
from itertools import islice
from math import isfinite
from typing import Any

from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.html.queries import QUERY_HELP, QueryField
from pipelines.html.trees import readable_text
from pipelines.sdk import Item, ItemError, ObjectTask, PatternField
from pipelines.sdk.content_types import HTML, is_text


class ExtractFragment(ObjectTask):
    """Keep a part of the content in a metadata field, found by CSS, XPath or a regular expression.

    With both `select` and `pattern`, the pattern is searched for in what was selected.
    """

    name = "extract-fragment"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The metadata field to set.")
        select = QueryField(required=False, help_text=f"Where it is. {QUERY_HELP}")
        attribute = forms.CharField(required=False, help_text="Take this attribute of each element, such as href.")
        markup = forms.BooleanField(initial=False, help_text="Take each element with its tags, rather than its text.")
        pattern = PatternField(
            required=False,
            help_text="Take this regular expression's first group, or its match. Alone, it searches the source.",
        )
        all = forms.BooleanField(initial=False, help_text="Keep a list of every match, rather than the first.")
        required = forms.BooleanField(initial=False, help_text="Fail an item in which nothing is found.")

        def clean(self) -> dict[str, Any]:
            if not (self.data.get("select") or self.data.get("pattern")):
                raise forms.ValidationError("Say what to take, with select, pattern or both.")
            return self.cleaned_data

    def process(self, item: Item) -> None:
        name, query, pattern = self.options["name"], self.options["select"], self.options["pattern"]
        if not (item.is_markup if query else is_text(item.media_type)):
            return
        values: Iterator[Any] = (
            (self._value(each, item) for each in query.find(item.tree)) if query else iter([item.text])
        )
        if pattern:
            matches = (match for value in values if value is not None for match in pattern.finditer(str(value)))
            values = (match[1 if pattern.groups else 0] for match in matches)
        found = list(islice((value for value in values if value not in (None, "")), None if self.options["all"] else 1))
        if found:
            item.metadata[name] = found if self.options["all"] else found[0]
        elif self.options["required"]:
            raise ItemError(f"Nothing was found for {name}.")

    def _value(self, found: Any, item: Item) -> Any:
        match found:
            case _Element() if self.options["attribute"]:
                return found.get(self.options["attribute"])
            case _Element() if self.options["markup"]:
                method: Any = "html" if item.media_type == HTML else "xml"
                return etree.tostring(found, encoding="unicode", method=method, with_tail=False)
            case _Element():
                return readable_text(found)
            case float():
                return (int(found) if found.is_integer() else found) if isfinite(found) else None
        return found if isinstance(found, bool) else str(found).strip()
