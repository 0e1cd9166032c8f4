"""Questions about an item. `matches`, among the core tasks, asks about its URI."""

import re
from fnmatch import fnmatchcase
from math import isnan
from typing import Any

from django import forms

from pipelines.formats.text import text_and_title
from pipelines.formats.values import members, value_at
from pipelines.html.queries import QUERY_HELP, QueryField
from pipelines.sdk import Condition, Item, ListField, PatternField
from pipelines.sdk.content_types import is_text
from pipelines.sdk.fields import MediaTypesField

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def _within(number: float, options: dict[str, Any]) -> bool:
    least, most = options["at_least"], options["at_most"]
    return (least is None or number >= least) and (most is None or number <= most)


class HasMediaType(Condition):
    """Is the item of one of these media types?"""

    name = "has-media-type"
    pure = True

    class Options(forms.Form):
        media_type = MediaTypesField(
            required=True, help_text="Such as application/pdf or image/*. The word page, or html, is HTML and XHTML."
        )

    def holds(self, item: Item) -> bool:
        return any(fnmatchcase(item.media_type, each) for each in self.options["media_type"])


class HasMetadata(Condition):
    """Is a metadata field set, and does it pass the tests that are given? For a list, one member is enough."""

    name = "has-metadata"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The field, or a path such as author.name. Empty and false count as not set.")
        value = ListField(help_text="It is exactly one of these.")
        pattern = PatternField(required=False, help_text="This regular expression is found in it.")
        at_least = forms.FloatField(required=False, help_text="It is a number, and no less than this.")
        at_most = forms.FloatField(required=False, help_text="It is a number, and no more than this.")

    def holds(self, item: Item) -> bool:
        value = value_at(item.metadata, self.options["name"])
        return (value is not False or bool(self.options["value"])) and any(map(self._passes, members(value)))

    def _passes(self, text: str) -> bool:
        values, pattern = self.options["value"], self.options["pattern"]
        if (values and text not in values) or (pattern and not pattern.search(text)):
            return False
        try:
            return _within(float(text), self.options)
        except ValueError:
            return self.options["at_least"] is None and self.options["at_most"] is None


class HasElement(Condition):
    """Does a CSS selector or XPath match in the page or XML document?

    An XPath test, such as `count(//img) > 3`, holds when it is true.
    """

    name = "has-element"
    pure = True

    class Options(forms.Form):
        select = QueryField(help_text=QUERY_HELP)

    def holds(self, item: Item) -> bool:
        found = self.options["select"].find(item.tree) if item.is_markup else []
        if len(found) == 1 and isinstance(found[0], bool | float):
            return bool(found[0]) and not isnan(found[0])
        return bool(found) and (found != [""] or found[0].is_attribute)


class HasText(Condition):
    """Is a regular expression found in the text of a page, an XML or text document, a PDF or a Word file?"""

    name = "has-text"
    pure = True

    class Options(forms.Form):
        pattern = PatternField(
            help_text="Start it with (?i) to ignore case. Line breaks and runs of spaces are one space."
        )
        source = forms.BooleanField(initial=False, help_text="Search the source as it is, markup and all.")

    def holds(self, item: Item) -> bool:
        if self.options["source"]:
            return is_text(item.media_type) and self.options["pattern"].search(item.text) is not None
        found = text_and_title(item)
        return found is not None and self.options["pattern"].search(" ".join(found[0].split())) is not None


class SizeField(forms.CharField):
    def clean(self, value: Any) -> float | None:
        if not (text := super().clean(value)):
            return None
        if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) *((?:[kmg]i?)?)b?", text.lower())):
            raise forms.ValidationError("Write a size such as 800, 20 kB or 1.5 MB.")
        return float(size[1]) * _UNITS[size[2]]


class HasSize(Condition):
    """Is the content's size within these bounds?"""

    name = "has-size"
    pure = True

    class Options(forms.Form):
        at_least = SizeField(required=False, help_text="In bytes, or such as 20 kB.")
        at_most = SizeField(required=False, help_text="In bytes, or such as 1.5 MB.")

        def clean(self) -> dict[str, Any]:
            least, most = self.cleaned_data.get("at_least"), self.cleaned_data.get("at_most")
            if not any(self.data.values()) or (least is not None and most is not None and least > most):
                raise forms.ValidationError("Give at_least, at_most or both, with the smaller one first.")
            return self.cleaned_data

    def holds(self, item: Item) -> bool:
        return _within(item.size, self.options)
