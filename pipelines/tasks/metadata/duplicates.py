"""Items that repeat another."""

from hashlib import blake2b

from django import forms

from pipelines.formats.text import text_and_title
from pipelines.formats.values import as_text, value_at
from pipelines.sdk import Item, ObjectTask


class FindDuplicates(ObjectTask):
    """Note which items repeat another of the same job.

    The first to arrive is the original, and the others get its URI in `duplicate_of`. With several workers, which one
    is first may differ between jobs. Follow this with `has-metadata` to act on the duplicates.
    """

    name = "find-duplicates"

    class Options(forms.Form):
        compare = forms.ChoiceField(
            choices=[(each, each) for each in ("content", "text")],
            initial="content",
            help_text="The exact content, or the words alone, whatever their markup, spacing and letter case.",
        )
        field = forms.CharField(required=False, help_text="Compare this metadata field instead, such as title.")
        name = forms.CharField(initial="duplicate_of", help_text="The field that gets the original's URI.")

    def process(self, item: Item) -> None:
        name, shared = self.options["name"], self.job.shared
        item.metadata.pop(name, None)
        space = f"duplicates {name} {self.options['field'] or self.options['compare']}"
        digest = blake2b(compared, digest_size=20).hexdigest() if (compared := self._compared(item)) else ""
        if item.stored:
            # Triggered work sees a document again when it changes, and then it is no longer the original of its past.
            shared.set(f"{space} of {item.uri}", digest)

        def claim(first: str | None) -> str:
            return first if first and shared.get(f"{space} of {first}") in (None, digest) else item.uri

        if digest and (original := shared.update(f"{space} {digest}", claim)) != item.uri:
            item.metadata[name] = original

    def _compared(self, item: Item) -> bytes:
        """Return what the item is compared by.

        An empty result matches nothing, since two scans with no text are not the same.
        """
        if field := self.options["field"]:
            text = as_text(value_at(item.metadata, field))
        elif self.options["compare"] == "text" and (found := text_and_title(item)):
            text = found[0]
        else:
            return item.raw if isinstance(item.raw, bytes) else item.raw.sums[0].encode()
        return " ".join(text.casefold().split()).encode(errors="replace")
