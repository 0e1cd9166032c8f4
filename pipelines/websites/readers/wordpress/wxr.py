"""Reading a WordPress export file (WXR) a node at a time, so that its size does not matter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import IO

from lxml import etree

from pipelines.http.urls import absolute
from projects.errors import CpfError

# WordPress copies these from posts into the file, where XML forbids them.
_CONTROL_CHARACTERS = bytes(set(range(32)) - set(b"\t\n\r"))
_START = re.compile(rb"<\?xml|<rss")  # A plug-in's warnings or blank lines may come first.
_CHUNK = 2**16


@dataclass(slots=True)
class WxrNode:
    """A child of the file's channel, such as an `item`, `author` or `title`. Names have no prefix."""

    tag: str
    text: str = ""
    values: dict[str, str] = field(default_factory=dict)  # An item's body is `content`, and its summary `excerpt`.
    meta: dict[str, str] = field(default_factory=dict)
    terms: list[list[str]] = field(default_factory=list)  # Each is a taxonomy, a slug and a name.
    comments: list[dict[str, str]] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.values.get(name, "")

    def number(self, name: str) -> int:
        """Return a value or a custom field that holds an id, or else 0."""
        text = self[name] or self.meta.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 19 else 0

    def as_term(self) -> tuple[str, str, str, str, str] | None:
        """Return the taxonomy, slug, name, parent's slug and description of a node that declares a term."""
        match self.tag:
            case "category":
                names = "category_nicename", "cat_name", "category_parent", "category_description"
            case "tag":
                names = "tag_slug", "tag_name", "", "tag_description"
            case "term":
                names = "term_slug", "term_name", "term_parent", "term_description"
            case _:
                return None
        slug, name, parent, description = (self[each] for each in names)
        taxonomy = self["term_taxonomy"] or {"tag": "post_tag"}.get(self.tag, self.tag)
        return (taxonomy, slug, name, parent, description) if slug else None


def lineage(terms: Mapping[tuple[str, str], tuple[str, str, str]], taxonomy: str, slug: str) -> list[str]:
    """Return the slugs of a term's ancestors, and then its own. `terms` has the parts of each `as_term`."""
    line = [slug]
    while (above := terms[taxonomy, line[0]][1]) not in line and (taxonomy, above) in terms:
        line.insert(0, above)
    return line


def read_nodes(export: Path | bytes, name: str) -> Iterator[WxrNode]:
    """Yield the channel's children in order. Raise `CpfError` if the file is no whole export."""
    try:
        with BytesIO(export) if isinstance(export, bytes) else export.open("rb") as file:
            yield from _nodes_in(file, name)
    except OSError as error:
        raise CpfError(f"{name} cannot be read: {error.strerror}.") from None


def home_in(export: Path | bytes, name: str) -> str:
    """Return the address of the site that an export is of."""
    for node in read_nodes(export, name):
        if node.tag == "link" and (home := absolute(f"{node.text.rstrip('/')}/")):
            return home
    raise CpfError(f"{name} does not give its site's address. Export it again from WordPress.")


def _nodes_in(file: IO[bytes], name: str) -> Iterator[WxrNode]:
    parser = etree.XMLPullParser(("end",), resolve_entities=False, no_network=True, huge_tree=True)
    first, is_export = file.read(_CHUNK), False
    if not (start := _START.search(first)) or b"<!DOCTYPE" in first[start.start() :].partition(b"<rss")[0]:
        raise _not_an_export(name)
    chunk = first[start.start() :]
    try:
        while chunk:
            parser.feed(chunk.translate(None, _CONTROL_CHARACTERS))
            for _, element in parser.read_events():
                if (channel := element.getparent()) is None:
                    if not is_export:
                        raise _not_an_export(name)
                    return
                if channel.tag == "channel":
                    is_export |= (node := _node_of(element)).tag == "wxr_version"
                    yield node
                    element.clear()
                    del channel[: channel.index(element)]
            chunk = file.read(_CHUNK)
    except etree.XMLSyntaxError as error:
        raise CpfError(f"{name} is damaged: {error.msg}. Export it again from WordPress.") from None
    raise CpfError(f"{name} breaks off before its end. Export it again from WordPress, in parts if need be.")


def _not_an_export(name: str) -> CpfError:
    return CpfError(f"{name} is not a WordPress export. Make one in WordPress, under Tools, Export.")


def _node_of(element: etree._Element) -> WxrNode:
    node = WxrNode(_name_of(element), (element.text or "").strip())
    for child in element.iterchildren("{*}*"):
        match name := _name_of(child):
            case "postmeta":
                node.meta[child.findtext("{*}meta_key") or ""] = child.findtext("{*}meta_value") or ""
            case "comment":
                node.comments.append(_node_of(child).values)
            case "category":
                node.terms.append([child.get("domain", ""), child.get("nicename", ""), child.text or ""])
            case _:
                node.values[name] = (child.text or "").strip()
    return node


def _name_of(element: etree._Element) -> str:
    namespace, _, name = str(element.tag).rpartition("}")
    if name == "encoded":
        return "excerpt" if "excerpt" in namespace else "content"
    return name
