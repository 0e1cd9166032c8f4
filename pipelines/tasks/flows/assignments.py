"""Options of the form `NAME = VALUE`, which build a record from an instance."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms

from pipelines.formats.values import as_text
from pipelines.sdk import ItemError
from pipelines.tasks.flows.instance import Instance

VALUES_HELP = (
    "A value is a path in JSON (customer.name, lines.*.sku), XPath from the root in XML (customer/name, @id), "
    '$options.NAME, $metadata.NAME, $uri, $now, or "quoted text" with {{VALUE}} in it.'
)
TYPES = ("text", "number", "boolean", "list")
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Assignment(NamedTuple):
    names: list[str]  # From the outermost.
    type: str
    expression: str


class AssignmentField(forms.CharField):
    def clean(self, value: Any) -> Assignment:
        left, _, expression = (part.strip() for part in super().clean(value).partition("="))
        name, _, kind = (part.strip() for part in left.partition(":"))
        if not (expression and all(name.split("."))):
            raise forms.ValidationError(f"Write NAME = VALUE or NAME:TYPE = VALUE, not {value!r}.")
        if kind and kind.lower() not in TYPES:
            raise forms.ValidationError(f"There is no type {kind!r}. There are {', '.join(TYPES)}.")
        return Assignment(name.split("."), kind.lower(), expression)


def assign(record: dict[str, Any], assignments: Iterable[Assignment], instance: Instance) -> None:
    """Set the record's fields.

    One with no value is left out, and a later line for the same name counts only if it has one.
    """
    for names, kind, expression in assignments:
        if (value := _typed(instance.get(expression), kind, ".".join(names))) is None:
            continue
        holder = record
        for name in names[:-1]:
            if not isinstance(holder := holder.setdefault(name, {}), dict):
                raise ItemError(f"{'.'.join(names)} cannot be set, since {name} holds a value of its own.")
        holder[names[-1]] = value


def _typed(value: Any, kind: str, name: str) -> Any:
    if kind == "list":
        return value if isinstance(value, list) else [] if value is None else [value]
    if not kind or value is None:
        return value
    if isinstance(value, list):
        return [_typed(member, kind, name) for member in value]
    if kind == "text":
        return as_text(value)
    if not (text := as_text(value).strip().lower()):
        return None
    if kind == "boolean" and text in _TRUTHS:
        return _TRUTHS[text]
    if kind == "number" and re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]{1,4})?", text):
        return Decimal(text)
    example = "true or false" if kind == "boolean" else "a number such as 1234.5"
    raise ItemError(f"{name} must be {example}, and is {as_text(value)[:80]!r}.")
