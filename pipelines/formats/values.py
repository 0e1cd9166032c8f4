"""Metadata values as text, and `{{placeholders}}` for them."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

import orjson

from pipelines.sdk import Item, ItemError
from projects.db.storable import storable_json

PLACEHOLDER = re.compile(r"\{\{([^{}|]+)(?:\|([^{}]*))?\}\}")
PLACEHOLDERS_HELP = "{{NAME}} is a metadata field, {{NAME|text}} has a fallback, and {{uri}} and {{now}} are built in."


def value_at(record: Any, path: str) -> Any:
    """Return the value at a name, or at a path such as `author.name` or `labels.0`. None if there is none."""
    if isinstance(record, Mapping) and path in record:
        return record[path]
    for name in path.split(".") if path else ():
        if isinstance(record, Mapping):
            record = record.get(name)
        elif isinstance(record, list) and name.isdecimal() and int(name) < len(record):
            record = record[int(name)]
        else:
            return None
    return record


def as_text(value: Any) -> str:
    """Return a value as text. Truth values are `true` and `false`, a list has commas, and an object is JSON."""
    match value:
        case str():
            return value
        case None:
            return ""
        case list() | tuple():
            return ", ".join(map(as_text, value))
    plain = orjson.loads(encoded := storable_json(value))
    return encoded if isinstance(plain, bool | int | float | dict) else as_text(plain)


def members(value: Any) -> list[str]:
    """Return each member of a list as text, or else the one value. Empty ones do not count."""
    return [text for each in (value if isinstance(value, list | tuple) else [value]) if (text := as_text(each))]


def fill(template: str, look_up: Callable[[str], Any], escape: Callable[[str], str] = str) -> str:
    """Replace each placeholder. What a value holds is never read as a placeholder."""

    def replace(found: re.Match[str]) -> str:
        name, fallback = found[1].strip(), found[2]
        if text := as_text(look_up(name)):
            return escape(text)
        if fallback is None:
            raise ItemError(f"There is no value for {{{{{name}}}}}. Write {{{{{name}|}}}} if it may be empty.")
        return fallback

    return PLACEHOLDER.sub(replace, template)


def facts_of(item: Item) -> Callable[[str], Any]:
    """Return what an item's placeholders stand for."""
    built_in = {"uri": item.uri, "now": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")}
    return lambda name: built_in.get(name) or value_at(item.metadata, name)
