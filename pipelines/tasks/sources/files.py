"""Rows and records in one file."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.formats.tables import column_name
from pipelines.formats.values import value_at
from pipelines.html.queries import QUERY_HELP, QueryField
from pipelines.html.trees import local_name
from pipelines.inputs.file import FileOptions, TableOptions, given_file, given_table
from pipelines.sdk import ItemError, JobError
from pipelines.sdk.decoding import decode
from pipelines.sdk.markup import parse_xml
from pipelines.tasks.sources.records import Record, RecordOptions, RecordSelector

_SPACE = re.compile(r"\s*")


class TableSelector(RecordSelector):
    """Select the rows of a CSV file or an Excel sheet.

    Cells become metadata, as text. A column headed `Source URL` is the field `source_url`.
    """

    name = "table-selector"

    class Options(RecordOptions, TableOptions):
        pass

    def records(self) -> Iterator[Record]:
        table, self.source = given_table(self, self.named_fields)
        # A fault in a late row may mean that the whole file was misread, so no row goes ahead of it.
        return (Record(f"{self.source}, row {row.number}", row) for row in list(table))


class XmlSelector(RecordSelector):
    """Select records in an XML file.

    Each is an XML document. Its attributes, and the text of its children that have none of their own, become metadata.
    """

    name = "xml-selector"

    class Options(RecordOptions, FileOptions):
        select = QueryField(initial="/*/*", help_text=f"The records; by default, the root's children. {QUERY_HELP}")

    def records(self) -> Iterator[Record]:
        content, self.source = given_file(self)
        try:
            root = parse_xml(content.lstrip() if content.lstrip().startswith(b"<?xml") else content)
        except ItemError as error:
            raise JobError(f"{self.source}: {error}") from None
        query = self.options["select"]
        if not (elements := query.elements(root)) and len(root):
            hint = " Its elements are in a namespace: use CSS, or default:NAME." if root.nsmap.get(None) else ""
            raise JobError(f"{query.text} matches nothing in {self.source}.{hint}")
        for number, element in enumerate(elements, 1):
            whole = etree.tostring(element, encoding="utf-8", with_tail=False), "application/xml"
            yield Record(f"{self.source}, record {number}", self._fields(element), whole)

    def _fields(self, record: _Element) -> dict[str, Any]:
        found = {name.rpartition("}")[2]: [value] for name, value in record.items()}
        for child in record.iterchildren(etree.Element):
            if child.find("*") is None:
                found.setdefault(local_name(child), []).append("".join(child.itertext()).strip())
            elif column_name(local_name(child)) == column_name(self.options["content"]):
                found[local_name(child)] = [self._inner_markup(child)]
        return {name: values[0] if len(values) == 1 else values for name, values in found.items()}

    def _inner_markup(self, holder: _Element) -> str:
        method: Any = "html" if self.options["media_type"].startswith("text/html") else "xml"
        children = (etree.tostring(child, encoding="unicode", method=method) for child in holder)
        return "".join([escape(holder.text or "", quote=False), *children]).strip()


class JsonSelector(RecordSelector):
    """Select records in a JSON or JSON Lines file. Each is a JSON document, and its members become metadata."""

    name = "json-selector"

    class Options(RecordOptions, FileOptions):
        select = forms.CharField(
            required=False, help_text="The path to the list of records, such as data.posts. By default, the top."
        )

    def records(self) -> Iterator[Record]:
        content, self.source = given_file(self)
        records: list[Any] = []
        path = self.options["select"].removeprefix("$").removesuffix("[*]").replace("/", ".").strip(".")
        for document in _json_values(decode(content), self.source):
            if (found := value_at(document, path)) is None:
                has = f" The top has {', '.join(document)[:200]}." if isinstance(document, dict) else ""
                raise JobError(f"{self.source} has nothing at {path or 'its top'}.{has}")
            records += found if isinstance(found, list) else [found]
        for number, record in enumerate(records, 1):
            yield Record(f"{self.source}, record {number}", record if isinstance(record, dict) else {"value": record})


def _json_values(text: str, name: str) -> Iterator[Any]:
    """Yield each JSON value in the text. The standard library's reader keeps every digit of a long identifier."""
    decoder, at = json.JSONDecoder(strict=False), 0
    if not text.strip():
        raise JobError(f"{name} is empty.")
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            yield value
    except json.JSONDecodeError as error:
        raise JobError(f"{name}, line {error.lineno}, column {error.colno}: this is not JSON. {error.msg}.") from None
    except (RecursionError, ValueError):
        raise JobError(f"{name} is nested too deeply, or has a number with thousands of digits.") from None
