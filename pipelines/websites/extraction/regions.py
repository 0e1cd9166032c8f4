"""Finding which parts of a page are kept, and which are removed and why.

A learnt rule or a guess takes only what is the template's. What the page alone has stays, wherever it stands.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from turbohtml import Element

from pipelines.html.page import (
    ANY_BLOCK,
    ANY_HEADING,
    BLOCKS,
    HEADINGS,
    WRAPPERS,
    children_of,
    holds,
    length,
    lineage,
    outermost,
    wrap_loose_runs,
    wrappers_of,
)
from pipelines.websites.extraction.fields import FINDERS, read_field
from pipelines.websites.extraction.pieces import Piece, Pieces, is_mostly_links
from pipelines.websites.extraction.rules import Rules, select, select_all, select_first
from pipelines.websites.extraction.selectors import lasting_name
from pipelines.websites.extraction.single_page import find_content
from pipelines.websites.extraction.titles import find_title, stated_titles, title_text, without_subtitle
from pipelines.websites.extraction.working_copy import WorkingCopy

_LABEL = 40  # Characters.


class Why(StrEnum):
    FIELD = "field"  # It became a field, a term or a comment.
    OWN = "own"  # A rule that was written, and not learnt.
    LEARNT = "learnt"
    OUTSIDE = "outside"  # It lies outside what the template keeps.
    GUESSED = "guessed"  # The page has no template.
    REPEAT = "repeat"  # A stand-in, a second copy or line numbers.


_DELIBERATE = (Why.FIELD, Why.OWN)  # These take even what one page alone has.


class Removal(NamedTuple):
    element: Element
    why: Why
    rule: str  # A selector for the block on every page, or a field's name.


@dataclass
class Regions:
    """The content is what lies in `kept` and not in `removed`. Together they cover the whole body."""

    kept: list[Element]
    removed: list[Removal]
    fields: dict[str, Element]
    title: Element | None
    stated_titles: list[str]


def locate(copy: WorkingCopy, rules: Rules, moved: Mapping[Element, str] = {}) -> Regions:
    """Find the regions of a page. `moved` has the source's elements that became fields, which leave the content."""
    page, body = copy.page, copy.body
    fields = {name: found for name, selectors in rules.fields.items() if (found := select_first(page, selectors))}
    kept = outermost(body if each.tag == "html" else each for each in select_all(page, rules.content))
    removed = [
        Removal(each, Why.LEARNT if selector in rules.learnt + rules.frame else Why.OWN, selector)
        for selector in rules.remove + ([] if kept else rules.frame)
        for each in select(page, selector)
        if holds(body, each) and each is not body
    ]
    gone = {each.element for each in removed}
    stated = stated_titles(page, rules.site_names)
    title = fields.pop("title", None) or find_title(
        kept[0] if kept else body, stated, lambda element, _: not gone.isdisjoint(lineage(element))
    )
    title = title and without_subtitle(title, stated)
    why = Why.OWN if set(rules.content).isdisjoint(rules.learnt) else Why.OUTSIDE
    if not kept:
        fields = {name: shown for name, find in FINDERS.items() if (shown := find(body))} | fields
        content, discarded = find_content(body, title)
        kept = outermost(content)
        removed += (Removal(each, Why.GUESSED, lasting_name(each)) for each in discarded)
        why = Why.GUESSED
    removed += (Removal(each, why, lasting_name(each)) for each in _outside(kept))
    regions = Regions(kept, removed, fields, title, stated)
    _name_fields(regions, copy.counterparts(moved))
    _narrow_removals(regions, copy, rules)
    taken = {each.element for each in regions.removed}
    regions.removed = [
        each for each in regions.removed if each.why in _DELIBERATE or taken.isdisjoint(each.element.ancestors)
    ]
    if len(regions.kept) > 1:
        regions.kept = list(filter(set(outermost(regions.kept)).__contains__, page.iter_elements()))
    return regions


def pieces_of(regions: Regions, copy: WorkingCopy) -> Iterator[tuple[Removal, list[Piece]]]:
    """Yield each outermost block that a learnt rule or a guess takes, with what it says besides navigation."""
    settled = [each.element for each in regions.removed if each.why in _DELIBERATE]
    pieces = Pieces(copy.page, copy.url, title_text(regions.title) if regions.title else "", settled)
    blocks = {each.element: each for each in reversed(regions.removed) if each.why not in _DELIBERATE}
    return ((blocks[element], pieces.of(element)) for element in outermost(blocks))


def _outside(kept: list[Element]) -> Iterator[Element]:
    around = dict.fromkeys(wrapper for root in kept for wrapper in wrappers_of(root))
    inner = {*around, *kept}
    for wrapper in around:
        if wrapper.tag != "body" and wrapper.xpath("text()[normalize-space()]"):
            wrap_loose_runs(wrapper, besides=inner)
        for child in children_of(wrapper):
            if child not in inner and child.tag not in ("br", "hr"):
                yield child


def _name_fields(regions: Regions, moved: Mapping[Element, str]) -> None:
    """Add what became a field to the removals. A field that a rule finds within the content also stays there."""
    gone = {each.element for each in regions.removed}
    named = {
        element: name
        for name, element in regions.fields.items()
        if not gone.isdisjoint(lineage(element)) and read_field(name, element)
    }
    named |= {each: name for each, name in moved.items() if not any(holds(each, root) for root in regions.kept)}
    named |= {regions.title: "title"} if regions.title else {}
    regions.removed[:0] = (Removal(element, Why.FIELD, name) for element, name in named.items())


def _narrow_removals(regions: Regions, copy: WorkingCopy, rules: Rules) -> None:
    """Narrow the removals, so that they leave what this page alone has, and the blocks that the user keeps."""
    whole = {each for each in select_all(copy.page, rules.keep) if holds(copy.body, each)}
    lines: set[Element] = set()
    if rules.shared is not None:
        found = (piece for _, pieces in pieces_of(regions, copy) for piece in pieces)
        lines = {piece.element for piece in found if piece.key not in rules.shared_keys}
    if not (needed := {each for element in whole | lines for each in lineage(element)}):
        return
    roots, narrowed = set(regions.kept), []
    for removal in regions.removed:
        block = removal.element
        if removal.why is Why.FIELD or (block not in needed and whole.isdisjoint(block.ancestors)):
            narrowed.append(removal)
        elif block in needed:
            narrowed += (removal._replace(element=part) for part in _removable_parts(block, needed, whole, lines))
            if roots.isdisjoint(lineage(block)):
                regions.kept.append(block)
    regions.removed = narrowed


def _removable_parts(
    block: Element, needed: set[Element], whole: set[Element], lines: set[Element]
) -> Iterable[Element]:
    """Yield the parts of a block that can go without what is needed, or the label above it."""
    if block not in needed:
        yield block
    elif block not in whole and _is_divisible(block):
        children = children_of(block)
        for child, following in zip(children, [*children[1:], None], strict=False):
            is_in_the_line = block in lines and child.tag not in BLOCKS and not child.select_one(ANY_BLOCK)
            if not is_in_the_line and not (following in needed and _is_label(child)):
                yield from _removable_parts(child, needed, whole, lines)


def _is_divisible(block: Element) -> bool:
    """Return whether it may be taken apart. A list, table or figure may only if it arranges boxes and menus."""
    if block.tag in WRAPPERS or block.select_one(f"table, nav, {ANY_HEADING}"):
        return True
    return block.tag != "p" and any(map(_is_menu, block.select("td, li")))


def _is_menu(block: Element) -> bool:
    return len(block.select("a[href]")) > 3 and is_mostly_links(block)


def _is_label(element: Element) -> bool:
    is_short = element.tag in HEADINGS or (0 < length(element) < _LABEL and element.text.rstrip()[-1] not in ".!")
    return is_short and not element.select_one("a[href], img, button, input") and element.tag not in ("a", "button")
