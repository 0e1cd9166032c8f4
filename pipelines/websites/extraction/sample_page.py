"""A sample page, measured against its siblings: which of its text is its own, and where each block stands."""

import re
from collections import Counter
from collections.abc import Collection
from enum import Enum
from functools import cached_property

from turbohtml import Document, Element, Text

from pipelines.html.page import MAIN, WRAPPERS, body_of, children_of, holds, length, lineage, squeeze
from pipelines.websites.extraction.boilerplate import LANDMARKS, hint_of

CONTAINERS = WRAPPERS | {"table", "tbody", "tr", "td", "font", "span"}
_SEPARATORS = " >»›→|/·:-"
_DIGITS = re.compile(r"\d+")


class Place(Enum):
    OUTSIDE = "outside the block that holds the title and the text, or above the title"
    BESIDE = "within that block, but apart from the text"
    EDGE = "among the text's own blocks, before the first or after the last"
    INSIDE = "in the midst of the text"


def phrase(text: str) -> str:
    """Return a text node as it is compared between pages: dates and counters that differ are the same phrase."""
    return _DIGITS.sub("0", squeeze(text))


def phrases_in(element: Element) -> set[str]:
    return set(map(phrase, set(element.stripped_strings)))


class SamplePage:
    """A page with two measures of each element's text.

    `own` counts the characters that are not links, repeats or names of pages. `weight` counts those too, but for less.
    """

    def __init__(self, page: Document, title: Element | None, repeats: Collection[str], names: Collection[str]) -> None:
        self.page, self.body, self.title = page, body_of(page), title
        self.own: Counter[Element] = Counter()
        self.weight: dict[Element, float] = {}
        self._own_before: dict[Element, int] = {}
        self._order: dict[Element, int] = {}
        self._measure(repeats, names)

    def _measure(self, repeats: Collection[str], names: Collection[str]) -> None:
        links = set(self.body.select("a[href], a[href] *"))
        navigation = set(self.body.select('a[href^="#"], a[href^="#"] *'))
        half = len(self.body.text) / 2
        landmarks = [each for each in self.body.select(LANDMARKS) if len(each.text) < half]
        for element in filter(None, [self.title, *landmarks]):
            navigation.update(element.iter_elements(include_self=True))
        tooltips = {squeeze(each.attr("title") or "") for each in self.page.select("a[title], link[title]")}
        tooltips.add(squeeze(self.title.text) if self.title else "")
        own, weight, total = self.own, self.weight, 0
        weight[self.body] = self._own_before[self.body] = self._order[self.body] = 0
        for order, node in enumerate(self.body.descendants, 1):
            if isinstance(node, Element):
                weight[node], self._own_before[node], self._order[node] = 0, total, order
            elif isinstance(node, Text) and (text := squeeze(node.data)) and isinstance(parent := node.parent, Element):
                if parent in navigation or _DIGITS.sub("0", text) in repeats:
                    weight[parent] += len(text) / 200
                elif parent in links or (bare := text.strip(_SEPARATORS)) in names or bare in tooltips:
                    weight[parent] += len(text) / 5
                else:
                    weight[parent] += len(text)
                    own[parent] += len(text)
                    total += len(text)
        for element in reversed(weight):
            if element is not self.body and isinstance(parent := element.parent, Element):
                weight[parent] += weight[element]
                own[parent] += own[element]

    def share(self, element: Element) -> float:
        return self.weight.get(element, 0) / (self.weight[self.body] or 1)

    def is_repeated(self, element: Element) -> bool:
        return self.weight[element] < length(element) / 20

    @cached_property
    def stated_content(self) -> Element:
        """A `main` that has the title and all own text, or else the body. A short page's sidebar may outweigh it."""
        main = self.title.closest(MAIN) if self.title else None
        return main if main and main in self.weight and self.own[main] == self.own[self.body] else self.body

    @cached_property
    def text_block(self) -> Element:
        """The innermost container that holds most of the page's weight."""
        element = self.stated_content
        while inner := [each for each in children_of(element) if each.tag in CONTAINERS and self.share(each) > 0.75]:
            element = inner[0]
        return element

    @cached_property
    def article(self) -> Element:
        """The innermost element that holds both the text block and the title."""
        return next(each for each in lineage(self.text_block) if self.title is None or holds(each, self.title))

    def own_after(self, element: Element) -> int:
        return self.own[self.body] - self._own_before[element] - self.own[element]

    def ends_content(self, element: Element) -> bool:
        """Return whether it lies among the text's blocks, in a wrapper that the template's text stands outside."""
        return holds(self.text_block, element) and length(self.text_block) < length(self.body) and not hint_of(element)

    def is_above_title(self, element: Element) -> bool:
        return self.title is not None and self._order[element] < self._order[self.title]

    def place(self, element: Element) -> Place:
        declared = element.closest(MAIN) is not None
        if not declared and (self.is_above_title(element) or not holds(self.article, element)):
            return Place.OUTSIDE
        if not holds(self.text_block, element):
            return Place.BESIDE
        beyond = min(self._own_before[element], self.own_after(element))
        return Place.EDGE if beyond <= min(100, self.own[self.body] / 10) else Place.INSIDE
