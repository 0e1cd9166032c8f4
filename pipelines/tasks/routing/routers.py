"""Sending items more than two ways."""

from collections.abc import Mapping, Sequence

from django import forms

from pipelines.formats.values import members, value_at
from pipelines.sdk import Item, ListField, Router

OTHER = "other"


class RouteByMetadata(Router):
    """Send each item by the value of a metadata field.

    Every listed value is an outcome, and `other` takes the rest. A list goes by the first listed value that it has.
    An outcome that is not wired leads to the trash.
    """

    name = "route-by-metadata"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The field, or a path such as author.name.")
        value = ListField(required=True, help_text="The values that have an outcome of their own. Case is ignored.")

        def clean_value(self) -> list[str]:
            values: list[str] = self.cleaned_data["value"]
            if "failed" in values:
                raise forms.ValidationError("The outcome failed is for errors. Write Failed to route that value.")
            return values

    @classmethod
    def outcomes_for(cls, options: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [*map(str.strip, options.get("value", ())), OTHER])))

    def route(self, item: Item) -> str:
        has = {each.strip().casefold() for each in members(value_at(item.metadata, self.options["name"]))}
        return next((value for value in self.options["value"] if value.casefold() in has), OTHER)
