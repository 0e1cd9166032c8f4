"""Reading back which documents an exported file holds."""

import csv
from collections.abc import Iterator
from pathlib import Path
from string import ascii_letters, digits
from types import SimpleNamespace
from typing import Any

import orjson
from lxml import etree

from pipelines.exports.folder import digest_of

OWN_COLUMNS = ("uri", "media_type", "version", "collections")
PIECE_BYTES = 2**20
_BASE64 = f"{ascii_letters}{digits}+/".encode()


def read_listing(path: Path) -> dict[str, str] | None:
    """Return a digest of each document's content by URI, or None if the file does not have an export's form."""
    if not (path.exists() and path.stat().st_size):
        return {}
    read = {".xml": _xml, ".csv": _csv}.get(path.suffix.lower(), _json_lines)
    try:
        return {uri: digest_of([content]) for uri, content in read(path)}
    except (ValueError, LookupError, TypeError, csv.Error, etree.XMLSyntaxError):
        return None


def _abridged_lines(path: Path) -> Iterator[bytes]:
    """Yield the file's lines without the middle of any long run of Base64, which could be gigabytes."""
    kept, was_base64 = [], False
    with path.open("rb") as file:
        while piece := file.readline(PIECE_BYTES):
            is_base64 = len(piece) == PIECE_BYTES and not piece.translate(None, _BASE64)
            if not (is_base64 and was_base64):
                kept.append(piece)
            was_base64 = is_base64
            if piece.endswith(b"\n") or not file.peek(1):
                yield b"".join(kept)
                kept.clear()


def _json_lines(path: Path) -> Iterator[tuple[str, bytes]]:
    for line in map(orjson.loads, _abridged_lines(path)):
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
    lines = _abridged_lines(path)
    file: Any = SimpleNamespace(read=lambda _: next(lines, b""))
    for _, element in etree.iterparse(file, resolve_entities=False, huge_tree=True):
        if (parent := element.getparent()) is None:
            if element.tag != "documents" or element.keys() != ["project"]:
                raise ValueError
        elif parent.getparent() is None:
            yield element.attrib["uri"], b"".join(map(etree.tostring, element.iterfind("content")))
            element.clear()
