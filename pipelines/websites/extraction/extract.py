"""Taking a page apart, by a template's rules or on its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from turbohtml import Document, Element, Text

from pipelines.html.page import (
    ANY_HEADING,
    anchor,
    body_of,
    head_title,
    holds,
    length_before,
    lineage,
    words,
    working_copy,
)
from pipelines.html.sanitising import sanitise
from pipelines.websites.extraction.cleaning import anchors_in, clean, drop, left_behind
from pipelines.websites.extraction.fields import FINDERS, read_field
from pipelines.websites.extraction.rules import Rules, outermost, select_all, select_first
from pipelines.websites.extraction.single_page import find_content
from pipelines.websites.extraction.titles import find_title, stated_titles, title_text

STANDARD_FIELDS = ("title", "date", "modified", "author", "breadcrumb")


@dataclass(frozen=True)
class Regions:
    """Where things are on a page: its content is what lies in `kept` and not in `removed`."""

    kept: list[Element]
    removed: list[Element]
    fields: dict[str, Element]
    title: Element | None
    stated_titles: list[str]


@dataclass(frozen=True)
class Extract:
    html: str
    """The content, without its title."""
    metadata: dict[str, Any]


def locate(page: Document, rules: Rules) -> Regions:
    """Find the regions of a working copy, and change nothing."""
    body = body_of(page)
    fields = {name: found for name, selectors in rules.fields.items() if (found := select_first(page, selectors))}
    removed = [each for each in select_all(page, rules.remove) if holds(body, each) and each is not body]
    kept = outermost(body if each.tag == "html" else each for each in select_all(page, rules.content))
    if len(rules.content) > 1:
        kept = list(filter(set(kept).__contains__, page.iter_elements()))
    gone = set(removed)

    def is_furniture(element: Element, _: str) -> bool:
        return not gone.isdisjoint(lineage(element))

    stated = stated_titles(page, rules.site_names)
    title = fields.pop("title", None) or find_title(kept[0] if kept else body, stated, is_furniture)
    if not kept:
        fields = {name: found for name, find in FINDERS.items() if (found := find(body))} | fields
        kept, furniture = find_content(body, title)
        removed += furniture
    return Regions(kept, removed, fields, title, stated)


def extract(source: Document, rules: Rules, declared: Mapping[str, Any] = {}) -> Extract:
    """The page's content and fields. Empty rules treat it as a page with no siblings. The source is not changed.

    `declared` is the metadata from the page's head, which gives way to a rule but not to a guess.
    """
    page = working_copy(source)
    regions = locate(page, rules)
    shown = title_text(regions.title) if regions.title else ""
    title = shown or next(iter(regions.stated_titles), None) or declared.get("title") or head_title(page)
    metadata = {**declared, "title": title, "fields": {}}
    for name, element in regions.fields.items():
        if (name in rules.fields or name not in declared) and (value := read_field(name, element)):
            (metadata if name in STANDARD_FIELDS else metadata["fields"])[name] = value
    whole = _letters(body_of(page).text) - _letters(shown)

    content = _cut_out(regions)
    _drop_repeated_title(content, title)
    metadata["left_behind"] = left_behind(content)
    clean(content)
    metadata = {name: value for name, value in metadata.items() if value}
    metadata["kept_share"] = round(min(1.0, _letters(content.text) / whole), 3) if whole > 0 else 1.0
    return Extract(sanitise(content), metadata)


def _cut_out(regions: Regions) -> Element:
    """Move the kept regions, less the title and the furniture, into an element of their own."""
    wrappers = dict.fromkeys(each for root in regions.kept for each in list(lineage(root))[1:])
    names = [name for wrapper in wrappers if (name := wrapper.attr("id"))]
    if title := regions.title:
        names += [] if any(holds(root, title) for root in regions.kept) else anchors_in(title)
        drop(title)
    for element in regions.removed:
        if element.parent is not None:
            element.replace_with(Text(" "))
    content = Element("div", None, map(anchor, names))
    for root in regions.kept:
        if root is not regions.title and root not in regions.removed:
            if root.tag in ("body", "td", "th", "li", "dd"):
                root.tag = "div"
            content.append(root)
    return content


def _drop_repeated_title(content: Element, title: str) -> None:
    first = content.select_one(ANY_HEADING)
    if first and words(title_text(first)) == words(title) and length_before(first, content) == 0:
        drop(first)


def _letters(text: str) -> int:
    return len(text) - sum(map(text.count, " \n\t\r"))
