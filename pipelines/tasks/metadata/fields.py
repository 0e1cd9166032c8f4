"""Renaming, removing and mapping metadata; collections."""

from fnmatch import fnmatchcase
from unicodedata import normalize

from django import forms

from pipelines.formats.tables import read_lookup
from pipelines.formats.values import PLACEHOLDERS_HELP, facts_of, fill, members, value_at
from pipelines.sdk import Item, ItemError, ListField, ObjectTask, ResourceField

TO_BE_DELETED = "to-be-deleted"


class RenameMetadata(ObjectTask):
    """Move or copy a metadata field to another name."""

    name = "rename-metadata"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The field. A path such as author.name copies a part of one.")
        to = forms.CharField(help_text="Its new name. A field of that name is replaced.")
        keep = forms.BooleanField(initial=False, help_text="Keep the old field too.")

    def process(self, item: Item) -> None:
        if (value := value_at(item.metadata, self.options["name"])) is not None:
            if not self.options["keep"]:
                item.metadata.pop(self.options["name"], None)
            item.metadata[self.options["to"]] = value


class RemoveMetadata(ObjectTask):
    """Remove metadata fields."""

    name = "remove-metadata"
    pure = True

    class Options(forms.Form):
        name = ListField(required=True, help_text="The fields to remove. A name may hold *, as in legacy_*.")

    def process(self, item: Item) -> None:
        for field in list(item.metadata):
            if any(field == name or fnmatchcase(field, name) for name in self.options["name"]):
                del item.metadata[field]


class MapMetadata(ObjectTask):
    """Translate a metadata field through a lookup table: one CMS's authors, groups or permissions into another's.

    Each member of a list is mapped. A value with several rows becomes all of them, and one whose row has an empty cell
    is dropped. By default an unknown value fails the item, so that no permission is carried over or lost unnoticed.
    """

    name = "map-metadata"
    pure = True

    class Options(forms.Form):
        name = forms.CharField(help_text="The field to translate.")
        table = ResourceField(help_text="The resource that holds the table, as CSV or Excel.")
        from_column = forms.CharField(initial="from", help_text="The heading over the old values.")
        to_column = forms.CharField(initial="to", help_text="The heading over the new ones.")
        to = forms.CharField(required=False, help_text="Put the result in this field, and keep the old one.")
        separator = forms.CharField(
            required=False, help_text="Read a text as a list, divided at this, such as a comma."
        )
        match_case = forms.BooleanField(initial=False, help_text="Tell capitals from small letters.")
        unknown = forms.ChoiceField(
            choices=[(each, each) for each in ("fail", "keep", "drop", "default")],
            initial="fail",
            help_text="For a value that the table lacks: fail the item, keep it, drop it, or use the default.",
        )
        default = forms.CharField(required=False, help_text="What an unknown value becomes, with unknown=default.")

        def clean_default(self) -> str:
            default: str = self.cleaned_data["default"]
            if bool(default) != (self.cleaned_data.get("unknown") == "default"):
                raise forms.ValidationError("A default and unknown=default go together.")
            return default

    def open(self) -> None:
        table, columns = self.options["table"], (self.options["from_column"], self.options["to_column"])
        self.lookup = read_lookup(self.project.resource(table), table, *columns, self._fold)

    def _fold(self, value: str) -> str:
        value = normalize("NFC", " ".join(value.split()))
        return value if self.options["match_case"] else value.casefold()

    def process(self, item: Item) -> None:
        name, separator = self.options["name"], self.options["separator"]
        value = value_at(item.metadata, name)
        if not (old := members(value)):
            return
        if separator:
            old = [part.strip() for each in old for part in each.split(separator) if part.strip()]
        new = list(dict.fromkeys(mapped for each in old for mapped in self._mapped(each)))
        if separator or isinstance(value, list) or len(new) > 1:
            item.metadata[self.options["to"] or name] = new
        elif new:
            item.metadata[self.options["to"] or name] = new[0]
        else:
            item.metadata.pop(self.options["to"] or name, None)

    def _mapped(self, value: str) -> list[str]:
        if (found := self.lookup.get(self._fold(value))) is not None:
            return found
        if self.options["unknown"] == "fail":
            raise ItemError(f"{self.options['table']} has no row for the {self.options['name']} {value!r}.")
        return {"keep": [value], "drop": [], "default": [self.options["default"]]}[self.options["unknown"]]


class AddToCollection(ObjectTask):
    """Add the item to collections, or take it out of them."""

    name = "add-to-collection"

    class Options(forms.Form):
        collection = ListField(required=True, help_text=f"Their names. {PLACEHOLDERS_HELP}")
        remove = forms.BooleanField(initial=False, help_text="Take it out instead.")

    def process(self, item: Item) -> None:
        facts = facts_of(item)
        names = {name for each in self.options["collection"] if (name := fill(each, facts))}
        item.collections = item.collections - names if self.options["remove"] else item.collections | names


class MarkForDeletion(ObjectTask):
    """Mark the item as "to be deleted", so that someone can review it first.

    It joins the collection `to-be-deleted`. To delete them all, select that collection with `repository-selector`, and
    follow it with `delete`.
    """

    name = "mark-for-deletion"

    class Options(forms.Form):
        reason = forms.CharField(required=False, help_text=f"Kept in the field deletion_reason. {PLACEHOLDERS_HELP}")

    def process(self, item: Item) -> None:
        item.collections.add(TO_BE_DELETED)
        if self.options["reason"]:
            item.metadata["deletion_reason"] = fill(self.options["reason"], facts_of(item))
