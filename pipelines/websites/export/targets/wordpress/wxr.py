"""The syntax of WXR 1.2, and its division into files that are small enough to upload."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from pipelines.html.trees import xml_text

MAX_UPLOAD = 2_000_000  # PHP's default limit, less room for the rest of the request.
HEAD = """\
<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" \
xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:dc="http://purl.org/dc/elements/1.1/" \
xmlns:wp="http://wordpress.org/export/1.2/">
<channel>
"""
FOOT = "</channel>\n</rss>\n"


@dataclass(eq=False, slots=True)
class Item:
    """A post, page, attachment or menu item. `fields` are all that the importer needs to know it again."""

    fields: dict[str, object]
    meta: Mapping[str, object] = field(default_factory=dict)
    more: str = ""  # Further elements, as XML.
    needs: list["Item"] = field(default_factory=list)  # Those whose ids it names.
    featured_by: list["Item"] = field(default_factory=list)

    @property
    def id(self) -> object:
        return self.fields["wp:post_id"]

    def xml(self, more: str = "", meta: Mapping[str, object] | None = None) -> str:
        pairs = (self.meta if meta is None else meta).items()
        custom = "".join(group("wp:postmeta", {"wp:meta_key": name, "wp:meta_value": value}) for name, value in pairs)
        return f"<item>\n{elements(self.fields)}{self.more}{more}{custom}</item>\n"


class Chunk(NamedTuple):
    """XML that is not divided between parts, with the item that it holds and those that must come before it."""

    xml: str
    item: Item | None = None
    needs: Sequence[Item] = ()


def parts(head: str, runs: Iterable[Iterable[Chunk]]) -> Iterator[list[str]]:
    """Yield whole files, each as large as can be uploaded. An item that an earlier part had is named again."""
    for run in runs:
        body, held, room = list[str](), set[Item | None](), 0
        for chunk in run:
            size = len(chunk.xml.encode()) + sum(len(each.xml(meta={}).encode()) for each in chunk.needs)
            if size > room:
                if body:
                    yield [head, *body, FOOT]
                body, held, room = [], set(), MAX_UPLOAD - len(head.encode())
            body += [*(each.xml(meta={}) for each in chunk.needs if each not in held), chunk.xml]
            held.update([*chunk.needs, chunk.item])
            room -= size
        if body:
            yield [head, *body, FOOT]


def as_html(text: str) -> str:
    """Return a title or a name as WordPress holds it. It loses a backslash when it looks for an item that it has."""
    return escape(text, quote=False).replace("\\", "&#092;")


def group(name: str, values: Mapping[str, object]) -> str:
    return f"<{name}>\n{elements(values)}</{name}>\n"


def elements(values: Mapping[str, object]) -> str:
    return "".join(f"<{name}>{text(str(value))}</{name}>\n" for name, value in values.items())


def text(value: str) -> str:
    value = xml_text(value)
    return f"<![CDATA[{value.replace(']]>', ']]]]><![CDATA[>')}]]>" if re.search("[<>&]", value) else value
