"""A MarkLogic file, in XML or JSON, as one tree of elements."""

import json
from typing import Any

from lxml import etree
from lxml.etree import _Element

from pipelines.formats.pipeline_file import check_source_size, parse_source, refuse
from pipelines.sdk.definition import InvalidPipelineError, Problem

_WRAPPERS = ("pipeline-properties", "pipeline", "domain-properties", "domain")
_MAX_DEPTH = 100


def name_of(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def text_of(parent: _Element, name: str) -> str:
    return (parent.findtext(f"{{*}}{name}") or "").strip()


def is_json(source: str | bytes) -> bool:
    start = source[:4096]
    text = start if isinstance(start, str) else start.decode(json.detect_encoding(start), "ignore")
    return text.lstrip("\ufeff \t\r\n").startswith(("{", "["))


def tree_of(source: str | bytes) -> _Element:
    """Return the XML tree of a source in XML or JSON. JSON has the XML's names, with a list for a repeated element."""
    if not is_json(source):
        return parse_source(source)
    check_source_size(source)
    try:
        given = json.loads(source.removeprefix("\ufeff") if isinstance(source, str) else source)
    except json.JSONDecodeError as error:
        raise InvalidPipelineError([Problem(f"This is not valid JSON. {error.msg}.", line=error.lineno)]) from None
    except (ValueError, RecursionError) as error:
        refuse(f"This is not valid JSON: {error}.")
    if isinstance(given, dict) and len(given) == 1 and next(iter(given)) in _WRAPPERS:
        (given,) = given.values()
    if not isinstance(given, dict):
        refuse("A JSON file holds one pipeline or one domain, as an object.")
    return _element("domain" if "domain-name" in given else "pipeline", given, 0)


def _element(name: str, value: Any, depth: int) -> _Element:
    if depth > _MAX_DEPTH:
        refuse(f"The JSON is nested more than {_MAX_DEPTH} deep.")
    try:
        element = etree.Element(name)
        if not isinstance(value, dict):
            element.text = value if isinstance(value, str) else json.dumps(value)
    except ValueError:
        refuse(f"{name!r} cannot be written as XML: its name or its value holds a character that XML forbids.")
    for key, members in value.items() if isinstance(value, dict) else ():
        listed = members if isinstance(members, list) else [members]
        element.extend(_element(key, member, depth + 1) for member in listed if member is not None)
    return element
