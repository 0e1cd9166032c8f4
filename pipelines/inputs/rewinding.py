"""Starting again from a document's source, with none of the metadata that the last run made of it.

A run that extracts a page stores, as `extracted`, each field that any of its steps changed: a digest of the new value,
and the old value if there was one. A field that has been changed since, by hand or by another pipeline, is kept.
"""

from collections.abc import Iterable
from zlib import crc32

import orjson

from pipelines.sdk import Item
from pipelines.sdk.content_types import XHTML
from projects.db.storable import storable_json

EXTRACTED = "extracted"
# Version 0.1.0 kept no record. Its extraction always set the first of these fields, and may have set the others.
_UNRECORDED = ("kept_share", "left_behind", "template", "title", "date", "modified", "author", "breadcrumb", "fields")


def rewind(item: Item) -> None:
    """Give a stored document its source as its content, and the metadata that it had before it was extracted."""
    if item.source:
        item.replace(*item.source)
        _undo(item)


def is_extracted(item: Item) -> bool:
    return item.media_type == XHTML and (EXTRACTED in item.metadata or _UNRECORDED[0] in item.metadata)


def start_record(item: Item, own_fields: Iterable[str] = ()) -> None:
    """Have `store` record what this run changes. `own_fields` count as its work even if the item came with them."""
    if item.inherited is None:
        _undo(item)
    inherited = orjson.loads(item.inherited or "{}")
    item.inherited = storable_json({name: inherited[name] for name in inherited.keys() - own_fields})
    item.metadata[EXTRACTED] = {}


def complete_record(item: Item) -> None:
    """Record what this run has changed, if it extracted the item."""
    if item.inherited is not None and EXTRACTED in item.metadata:
        before, now = orjson.loads(item.inherited), item.metadata
        now[EXTRACTED] = {
            name: [_digest(now.get(name)), *([before[name]] if name in before else [])]
            for name in {*before, *now} - {EXTRACTED}
            if before.get(name) != now.get(name)
        }


def _undo(item: Item) -> None:
    metadata, record = item.metadata, item.metadata.pop(EXTRACTED, None)
    if not isinstance(record, dict):
        record = {name: [_digest(metadata.get(name))] for name in _UNRECORDED} if _UNRECORDED[0] in metadata else {}
    for name, change in record.items():
        if isinstance(change, list) and change[:1] == [_digest(metadata.get(name))]:
            metadata.pop(name, None)
            metadata.update((name, earlier) for earlier in change[1:])
    item.inherited = storable_json(metadata)


def _digest(value: object) -> int:
    return crc32(storable_json(value).encode())
