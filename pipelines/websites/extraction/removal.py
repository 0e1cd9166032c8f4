"""Learning what to remove: all that a selector matches on the sample pages is judged together."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from turbohtml import Element, Text

from pipelines.html.page import (
    ANY_BLOCK,
    ANY_HEADING,
    BLOCKS,
    HEADINGS,
    MAIN,
    children_of,
    has_text,
    holds,
    length,
    lineage,
)
from pipelines.websites.extraction.boilerplate import Hint, hint_of
from pipelines.websites.extraction.pieces import dateline_wording, mentions_time
from pipelines.websites.extraction.rules import select
from pipelines.websites.extraction.sample_page import CONTAINERS, Place, SamplePage, phrases_in
from pipelines.websites.extraction.selectors import by_opening, names_of, no_longer_than, selectors_for

_AT_EACH_END = 10
_LINKS_IN_A_PAGER = 12
_COPYRIGHT = re.compile(r"\s*(?:©|\(c\)|copyright\b)", re.IGNORECASE)


@dataclass
class _Matches:
    """Everything that one selector matches on the sample pages."""

    blocks: list[tuple[SamplePage, Element]]
    sample_size: int

    def is_boilerplate(self) -> bool:
        """Return whether the blocks are boilerplate. The nearer they are to the text, the more evidence that takes."""
        if not self.is_dispensable:
            return False
        if self.share(lambda page, block: page.place(block) is Place.OUTSIDE) >= 0.85:
            is_repeated = self.lacks_own_text and (self.has_links or self.is_verbatim)
            if self.is_named or (is_repeated and self.support >= 0.2):
                return True
        if self.is_beside and self.lacks_own_text and self.support >= 0.1 and self.is_menu:
            return True
        if self.support < 0.4:
            return False
        at_an_end = self.placed(Place.OUTSIDE, Place.BESIDE, Place.EDGE) >= 0.85
        if self.hint is Hint.EXTRA and self.blocks[0][1].tag in BLOCKS:
            return self.lacks_own_text or at_an_end
        if (self.is_named and self.is_beside) or self.is_copyright_line or self.is_dateline:
            return True
        return self.lacks_own_text and (self.is_navigation or (at_an_end and self.is_fixed))

    def share(self, test: Callable[[SamplePage, Element], object]) -> float:
        return fmean(bool(test(page, block)) for page, block in self.blocks)

    def placed(self, *places: Place) -> float:
        """Return the share of the matched pages that have a match in one of these places."""
        return len({page for page, block in self.blocks if page.place(block) in places}) / self.pages

    @cached_property
    def pages(self) -> int:
        return len({page for page, _ in self.blocks})

    @property
    def support(self) -> float:
        return self.pages / self.sample_size

    @cached_property
    def hint(self) -> Hint:
        return min(hint_of(block) for _, block in self.blocks)

    @cached_property
    def phrases(self) -> list[frozenset[str]]:
        return [frozenset(phrases_in(block)) for _, block in self.blocks]

    @property
    def is_dispensable(self) -> bool:
        """Whether there is something to remove, and it is not the title, a subheading or the bulk of its pages."""
        bulk = sum(page.share(block) for page, block in self.blocks if holds(page.stated_content, block))
        return (
            self.share(lambda _, block: block.text.strip() or block.select_one("img, svg, form, a[href]")) >= 0.2
            and self.share(lambda page, block: holds(block, page.title)) <= 0.08
            and self.share(lambda page, block: block.tag in HEADINGS and not page.is_above_title(block)) <= 0.5
            and self.share(lambda page, block: holds(block, page.text_block) and page.own[block]) <= 0.03
            and bulk / self.pages <= (0.6 if self.hint else 0.35)
        )

    @cached_property
    def lacks_own_text(self) -> bool:
        """Whether its text is nearly all links, repeats and names of pages. A page that adds to it keeps that."""
        return self.share(lambda page, block: page.own[block] <= max(10, length(block) / 10)) >= 0.8

    @property
    def is_named(self) -> bool:
        """Whether it is named as boilerplate. A sidebar or a header with much text of its own does not count."""
        if self.hint is not Hint.FRAME:
            return bool(self.hint)
        return self.share(lambda page, block: page.own[block] <= max(30, length(block) / 3)) >= 0.7

    @cached_property
    def is_in_main(self) -> bool:
        return self.share(lambda _, block: block.closest(MAIN)) > 0.5

    @cached_property
    def is_beside(self) -> bool:
        return self.placed(Place.OUTSIDE, Place.BESIDE) >= 0.85 and not self.is_in_main

    @property
    def has_links(self) -> bool:
        """Whether it has several links, or little but a link or a picture."""
        bars = self.share(
            lambda _, block: len(links := _links(block)) > 1 or 4 * sum(map(length, links)) >= length(block)
        )
        return bars >= 0.7

    @property
    def is_verbatim(self) -> bool:
        return max(Counter(self.phrases).values()) >= 0.5 * len(self.blocks)

    @property
    def is_menu(self) -> bool:
        """Whether it is several links that other pages have too."""
        return self.share(lambda page, block: len(_links(block)) > 3 and page.is_repeated(block)) >= 0.85

    @property
    def is_table_of_contents(self) -> bool:
        def stays_on_its_page(_: SamplePage, block: Element) -> bool:
            return {(link.attr("href") or "").startswith("#") for link in _links(block)} == {True}

        return self.share(stays_on_its_page) >= 0.5

    @property
    def is_navigation(self) -> bool:
        is_placed = self.has_links or self.placed(Place.INSIDE) < 0.15
        return self.hint is Hint.NAVIGATION and is_placed and not self.is_table_of_contents

    @property
    def is_copyright_line(self) -> bool:
        def fits(page: SamplePage, block: Element) -> bool:
            return bool(_COPYRIGHT.match(block.text)) and length(block) < 400 and page.own_after(block) == 0

        return not self.is_in_main and self.share(fits) >= 0.9

    @property
    def is_dateline(self) -> bool:
        """Whether it closes every page with the same few words and a date, such as that of the last change."""
        is_last = self.share(lambda page, block: page.own_after(block) <= page.own_after(page.text_block)) >= 0.9
        if not is_last or self.share(lambda _, block: block.select_one(ANY_BLOCK)):
            return False
        wording, count = Counter(
            dateline_wording(list(block.stripped_strings)) for _, block in self.blocks
        ).most_common(1)[0]
        return " " in wording and count >= 0.7 * self.sample_size

    @property
    def is_fixed(self) -> bool:
        """Whether it is a bar of links with the same label everywhere, or a line that opens or closes every page."""
        is_section = self.share(lambda _, block: _is_section(block)) > 0.5
        if ((is_section or self.is_table_of_contents) and not self.is_beside) or (self.is_in_main and not self.hint):
            return False
        labels = Counter(phrase for phrases in self.phrases for phrase in phrases)
        if self.share(lambda _, block: len(_links(block)) > 1) > 0.7:
            is_pager = self.share(lambda _, block: len(_links(block)) <= _LINKS_IN_A_PAGER) >= 0.95
            has_label = not labels or max(labels.values()) >= 0.7 * len(self.blocks)
            return has_label and (is_pager or self.is_menu or self.is_beside)
        is_everywhere = max(Counter(self.phrases).values()) >= 0.7 * max(len(self.blocks), self.sample_size)
        is_last = self.share(lambda page, block: page.own_after(block) == 0) >= 0.9
        # A closing line that stands with the text in the content's own wrapper is content, unless it only dates it.
        is_content = self.share(lambda page, block: page.ends_content(block) and not mentions_time(block.text)) > 0.5
        return bool(labels) and is_everywhere and not is_section and ((is_last and not is_content) or self.has_links)


def _links(block: Element) -> list[Element]:
    return [block] if block.tag == "a" else block.select("a[href]")


def _is_section(block: Element) -> bool:
    """Return whether it is a heading, has one, or is all that a subheading introduces."""
    if block.tag in HEADINGS or block.select_one(ANY_HEADING):
        return True
    for each in lineage(block):
        if has_text(each.next_siblings):
            return False
        if previous := next((node for node in each.previous_siblings if node.text.strip()), None):
            return isinstance(previous, Element) and previous.tag in HEADINGS[1:]
    return False


def learn_removal(sample: Sequence[SamplePage]) -> tuple[list[str], set[Element]]:
    """Return the selectors of the boilerplate, outermost first, and the elements that they remove from the sample."""
    named: dict[str, list[tuple[SamplePage, Element]]] = {}
    ranks: dict[str, list[tuple[int, int]]] = {}
    for page in sample:
        for block, depth in _candidates(page, page.body):
            for preference, selector in enumerate(selectors_for(block) + by_opening(block)):
                named.setdefault(selector, []).append((page, block))
                ranks.setdefault(selector, []).append((depth, preference))
    rules: list[str] = []
    removed: set[Element] = set()
    enough = max(2, len(sample) // 20)
    for selector in sorted(named, key=lambda each: (sorted(ranks[each])[len(ranks[each]) // 2], each)):
        if len({page for page, block in named[selector] if removed.isdisjoint(lineage(block))}) < enough:
            continue
        blocks = [(page, block) for page in sample for block in select(page.page, selector) if block in page.weight]
        if blocks and selector not in HEADINGS and _Matches(blocks, len(sample)).is_boilerplate():
            rules.append(no_longer_than(selector, max(len(block.text) for _, block in blocks)))
            removed.update(block for _, block in blocks)
    return rules, removed


def _named_inside(block: Element) -> Element:
    """Return the block or, for a nameless row with one named cell, that cell."""
    inner = children_of(block)
    is_mere_wrapper = not names_of(block) and len(inner) == 1 and length(inner[0]) == length(block)
    return inner[0] if is_mere_wrapper and inner[0].tag in CONTAINERS and names_of(inner[0]) else block


def _candidates(page: SamplePage, parent: Element, depth: int = 0, reach: int = 2) -> Iterator[tuple[Element, int]]:
    """Yield the blocks around the way from the body to the title and the text, and `reach` levels into them."""
    children = [child for child in children_of(parent) if child.tag not in ("script", "br", "hr", "meta")]
    if any(isinstance(node, Text) and node.data.strip() for node in parent.children):
        # A link in a line of text cannot go without the line.
        children = [child for child in children if child.tag != "a" or hint_of(child)]
    for index, child in enumerate(children):
        if holds(child, page.text_block) or holds(child, page.title):
            if child is not page.title:
                yield from _candidates(page, child, depth + 1)
            continue
        is_near_an_end = min(index, len(children) - 1 - index) < _AT_EACH_END
        if hint_of(child) or (is_near_an_end and page.place(child) is not Place.INSIDE):
            yield _named_inside(child), depth
            is_wrapper = child.tag in CONTAINERS and not (child.tag == "table" and child.select_one("th"))
            if reach and is_wrapper and page.place(child) in (Place.OUTSIDE, Place.BESIDE):
                yield from _candidates(page, child, depth + 1, reach - 1)
