"""The record that a JSON or XML document holds, and the values in it."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any

import orjson
from lxml import etree
from lxml.etree import _Element

from pipelines.formats.values import as_text, facts_of, fill, value_at
from pipelines.html.queries import Query
from pipelines.sdk import Item, ItemError
from pipelines.sdk.content_types import XHTML, is_xml

ENTITY_SERVICES = "http://marklogic.com/entity-services"
# Metadata fields, in which headers and triples wait for the envelope.
HEADERS, TRIPLES = "envelope-headers", "envelope-triples"


def format_of(item: Item) -> str:
    """Return `json` or `xml`, or empty text for an item that holds no record, such as a page."""
    if item.media_type.endswith(("/json", "+json")):
        return "json"
    return "xml" if is_xml(item.media_type) and item.media_type != XHTML else ""


def from_json(text: str) -> Any:
    """Parse JSON, keeping every digit of its numbers."""

    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is no JSON value")

    try:
        return json.loads(text, parse_float=Decimal, parse_int=_integer, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        raise ItemError(f"This is not valid JSON: {error}.") from None


def _integer(digits: str) -> int | Decimal:
    return int(digits) if len(digits) < 19 else Decimal(digits)


def to_json(value: Any) -> bytes:
    def convert(other: Any) -> Any:
        return orjson.Fragment(str(other)) if isinstance(other, Decimal) else as_text(other)

    try:
        return orjson.dumps(value, convert)
    except TypeError as error:
        raise ItemError(f"This cannot be written as JSON: {error}.") from None


def add_xml(parent: _Element, name: str, value: Any) -> None:
    """Add a value under the parent. A list repeats the element, and an object nests."""
    for member in value if isinstance(value, list) else [value]:
        try:
            element = etree.SubElement(parent, name)
            element.text = None if isinstance(member, Mapping) else as_text(member) or None
        except ValueError:
            raise ItemError(f"The field {name!r} has a name or a value that XML does not allow.") from None
        for key, inner in member.items() if isinstance(member, Mapping) else ():
            add_xml(element, key, inner)


class Instance:
    """A document's record: JSON as plain values, or an element. A document that is an envelope gives its instance."""

    def __init__(self, item: Item, options: Mapping[str, Any]) -> None:
        self.item, self.options, self.format = item, options, format_of(item)
        self.value: Any = from_json(item.text) if self.format == "json" else item.tree
        self.holder: _Element | None = None  # An XML envelope's `instance`, which may have more than one child.
        if self.format == "json":
            envelope = self.value.get("envelope") if isinstance(self.value, dict) else None
            self.value = envelope["instance"] if isinstance(envelope, dict) and "instance" in envelope else self.value
        elif self.value.tag == f"{{{ENTITY_SERVICES}}}envelope":
            self.holder = self.value.find(f"{{{ENTITY_SERVICES}}}instance")
            records = () if self.holder is None else self.holder.iterchildren(etree.Element)
            self.value = next((each for each in records if each.tag != f"{{{ENTITY_SERVICES}}}info"), self.value)

    def get(self, expression: str) -> Any:
        """Return the value of a path, a `$` name or quoted text, or None if it has none."""
        if len(expression) > 1 and expression[0] == expression[-1] == '"':
            return self.fill(expression[1:-1])
        if expression.startswith("$"):
            name, _, path = expression[1:].partition(".")
            if name in ("options", "metadata"):
                return _in_json(self.options if name == "options" else self.item.metadata, path)
            if name in ("uri", "now"):
                return facts_of(self.item)(name)
            raise ItemError(f"There is no {expression}. There are $options.NAME, $metadata.NAME, $uri and $now.")
        if self.format == "json":
            return _in_json(self.value, expression)
        found = [_plain(each) for each in _query(expression).find(self.value)]
        return found if len(found) > 1 else next(iter(found), None)

    def fill(self, template: str) -> str:
        return fill(template, self.get)


def _in_json(record: Any, path: str) -> Any:
    """Return the value at a path.

    Names are joined by dots or slashes. A number or `[0]` takes one member of a list, and `*` all.
    """
    if isinstance(record, Mapping) and path in record:
        return record[path]
    before, star, after = re.sub(r"[/\[\].]+", ".", path).partition("*")
    value = value_at(record, before.strip("."))
    if not star or value is None:
        return value
    found = (_in_json(member, after) for member in (value if isinstance(value, list) else [value]))
    return [each for member in found if member is not None for each in (member if "*" in after else [member])]


@lru_cache(maxsize=1024)
def _query(path: str) -> Query:
    return Query(path if re.match(r"[/(@.]|[\w-]+\(", path) else f"./{path}")


def _plain(node: Any) -> Any:
    if isinstance(node, float):
        return None if node != node else int(node) if node.is_integer() else node
    if not isinstance(node, _Element):
        return node if isinstance(node, bool) else str(node)
    fields: dict[str, list[Any]] = {}
    for child in node.iterchildren(etree.Element):
        fields.setdefault(etree.QName(child).localname, []).append(_plain(child))
    if not fields or "".join(node.xpath("text()")).strip():
        return str(node.xpath("string()")).strip()
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}
