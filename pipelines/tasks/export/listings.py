"""Reading back which documents an exported file holds."""

import csv
from collections.abc import Iterator
from pathlib import Path

import orjson
from lxml import etree

from pipelines.exports.folder import digest_of

OWN_COLUMNS = ("uri", "media_type", "version", "collections")


def read_listing(path: Path) -> dict[str, str] | None:
    """Return a digest of each document's content by URI, or None if the file does not have an export's form."""
    if not (path.exists() and path.stat().st_size):
        return {}
    read = {".xml": _xml, ".csv": _csv}.get(path.suffix.lower(), _json_lines)
    try:
        return {uri: digest_of([content]) for uri, content in read(path)}
    except (ValueError, LookupError, TypeError, csv.Error, etree.XMLSyntaxError):
        return None


def _json_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    with path.open("rb") as file:
        for line in map(orjson.loads, file):
            if not {*OWN_COLUMNS, "metadata"} <= set(line) <= {*OWN_COLUMNS, "metadata", "content", "content_base64"}:
                raise ValueError
            yield line["uri"], orjson.dumps(line.get("content") or line.get("content_base64"))


def _csv(path: Path) -> Iterator[tuple[str, bytes]]:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file)
        if tuple((header := next(rows, []))[:4]) != OWN_COLUMNS:
            raise ValueError
        for row in rows:
            yield row[0].removeprefix("'"), row[-1].encode() if header[-1] == "content" else b""


def _xml(path: Path) -> Iterator[tuple[str, bytes]]:
    for _, element in etree.iterparse(path, resolve_entities=False, huge_tree=True):
        if (parent := element.getparent()) is None:
            if element.tag != "documents" or element.keys() != ["project"]:
                raise ValueError
        elif parent.getparent() is None:
            yield element.attrib["uri"], b"".join(map(etree.tostring, element.iterfind("content")))
            element.clear()
