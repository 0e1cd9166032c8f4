"""Merging what earlier steps, the CMS and the page itself say into one entry."""

from collections.abc import Collection, Mapping
from typing import Any

from pipelines.websites.entries.reading import PageReading
from pipelines.websites.models import Entry, EntryType
from pipelines.websites.models.entry import CLUES, CMS


def merged_metadata(
    given: Mapping[str, Any],
    declared: Mapping[str, Any],
    extracted: Mapping[str, Any],
    reading: PageReading,
    ruled: Collection[str] = (),
) -> dict[str, Any]:
    """Return a page's new metadata. What an earlier step has `given` holds, then what its CMS knows, then the page.

    A given value that only repeats what the page's head has `declared` was not chosen by a step, and gives way.
    A field that the CMS leaves empty on purpose stays empty. The fields in `ruled` were extracted by a rule that a
    user wrote, which no guess replaces.
    """
    chosen = {name: value for name, value in given.items() if value != declared.get(name)}
    stated = given.get(CMS) or {}
    from_cms = Entry.from_metadata(stated).as_metadata()
    known = {name: value for name, value in from_cms.items() if name in stated}
    shown = {name: value for name, value in reading.entry.as_metadata().items() if name not in ruled}
    if not (reading.entry.type == EntryType.POST and (reading.entry.terms or reading.clues.get("kind"))):
        shown.pop("type", None)  # It is left to planning, which then knows that any type here is certain.
    found = {name: value for name, value in {**extracted, **shown}.items() if name not in stated}
    metadata = {**found, **known, **chosen}
    layers = [each.get("fields") for each in (extracted, from_cms, chosen)]
    if fields := {name: value for layer in layers if isinstance(layer, dict) for name, value in layer.items()}:
        metadata["fields"] = fields
    metadata[CLUES] = reading.clues | ({} if "type" in known else {"guess": reading.entry.type})
    return metadata
