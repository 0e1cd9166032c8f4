"""What the selectors of rows and records share: a record becomes an item."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django import forms

from pipelines.formats.tables import column_for, column_name
from pipelines.formats.values import PLACEHOLDER, as_text, fill, value_at
from pipelines.sdk import Item, ItemError, Selector
from projects.db.storable import storable_json


class Record(NamedTuple):
    place: str  # Such as "people.csv, row 7".
    fields: Mapping[str, Any]
    whole: tuple[bytes, str] | None = None  # Its content and type, if that is not its fields as JSON.


class RecordOptions(forms.Form):
    uri = forms.CharField(
        label="URI",
        required=False,
        help_text="Such as /articles/{{id}}, where id is a field. By default, the source's name and a running number.",
    )
    content = forms.CharField(required=False, help_text="The field that holds the content. By default, the record.")
    media_type = forms.CharField(initial="text/html", help_text="The type of that field.")

    def clean_uri(self) -> str:
        if (uri := self.cleaned_data["uri"]) and not PLACEHOLDER.search(uri):
            raise forms.ValidationError("Every record would get this URI. Put a field in it, as in /articles/{{id}}.")
        return str(uri)


class RecordSelector(Selector):
    """Makes an item of each record, with its fields as metadata. A record that repeats a URI becomes a failed item."""

    source = "records"  # What numbered URIs start with.

    def records(self) -> Iterator[Record]:
        raise NotImplementedError

    @property
    def named_fields(self) -> list[str]:
        """The fields that the options `uri` and `content` need."""
        in_uri = [found[1].strip() for found in PLACEHOLDER.finditer(self.options["uri"]) if found[2] is None]
        return [*in_uri, *filter(None, [self.options["content"]])]

    def select(self) -> Iterator[Item]:
        places: dict[str, str] = {}
        for number, record in enumerate(self.records(), 1):
            try:
                item = self._item(record, number)
                if item.uri in places:
                    raise ItemError(f"Its URI, {item.uri}, is also that of {places[item.uri]}.")
                places[item.uri] = record.place
            except ItemError as error:
                item = Item(record.place, b"", origin={"fault": str(error)})
            yield item

    def _item(self, record: Record, number: int) -> Item:
        fields = record.fields
        uri = fill(self.options["uri"], lambda name: value_at(fields, _spelling(name, fields)))
        uri = uri or f"/{self.source}/{number}"
        metadata = {name: value for name, value in fields.items() if not isinstance(value, bytes)}
        if not (name := _spelling(self.options["content"], fields)):
            whole, media_type = record.whole or (storable_json(metadata).encode(), "application/json")
            return Item(uri, whole, media_type, metadata)
        if (content := value_at(fields, name)) is None and name not in fields:
            raise ItemError(f"It has no field {name!r}. Its fields are {', '.join(fields)[:200]}.")
        metadata.pop(name, None)
        return Item(
            uri, content if isinstance(content, bytes) else as_text(content), self.options["media_type"], metadata
        )

    def load(self, item: Item) -> None:
        if fault := item.origin.get("fault"):
            raise ItemError(fault)
        if item.is_reference:
            raise ItemError(f"{self.name} cannot look up one record by its URI. Play the pipeline instead.")


def _spelling(name: str, fields: Mapping[str, Any]) -> str:
    """Return the record's own spelling of a field's name."""
    if name in fields or not name or value_at(fields, name) is not None:
        return name
    plain = column_for(name, fields)
    return plain if plain in fields else next((each for each in fields if column_name(each) == plain), name)
