"""Learning what to remove: blocks are pooled across pages by selector, and each pool is judged as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from turbohtml import Element

from pipelines.tasks.content.furniture import Hint, hint_of
from pipelines.tasks.content.naming import by_opening, selectors_for
from pipelines.tasks.content.page import ANY_HEADING, BLOCKS, HEADINGS, MAIN, children_of, holds, length, lineage
from pipelines.tasks.content.rules import select
from pipelines.tasks.content.specimen import CONTAINERS, Place, Specimen, phrases_in

_AT_EACH_END = 10
_LINKS_IN_A_PAGER = 12


@dataclass
class Pool:
    """Everything that one selector matches on the sample pages."""

    blocks: list[tuple[Specimen, Element]]
    sample_size: int

    def share(self, test: Callable[[Specimen, Element], object]) -> float:
        return fmean(bool(test(page, block)) for page, block in self.blocks)

    def placed(self, *places: Place) -> float:
        """The share of the pool's pages on which one of its blocks stands so."""
        return len({page for page, block in self.blocks if page.place(block) in places}) / self.pages

    @property
    def pages(self) -> int:
        return len({page for page, _ in self.blocks})

    def is_furniture(self) -> bool:
        is_visible = self.share(lambda _, block: block.text.strip() or block.select_one("img, svg, form, a[href]"))
        if is_visible < 0.2 or self.share(Specimen.is_vital) > 0.03:
            return False
        hint = min(hint_of(block) for _, block in self.blocks)
        weight = sum(page.share(block) for page, block in self.blocks) / self.pages
        says_nothing = self.share(lambda page, block: page.own[block] <= max(10, length(block) / 10)) >= 0.95
        support = self.pages / self.sample_size
        if weight > (0.6 if hint else 0.35):
            return False
        if self.share(lambda page, block: page.place(block) is Place.OUTSIDE) >= 0.85:
            return bool(hint) or (says_nothing and support >= 0.2)
        is_aside = self.placed(Place.OUTSIDE, Place.BESIDE) >= 0.85 and not self.is_declared_content()
        if is_aside and says_nothing and support >= 0.1 and self.is_menu():
            return True
        if support < 0.4:
            return False
        at_an_end = self.placed(Place.OUTSIDE, Place.BESIDE, Place.EDGE) >= 0.85
        if hint is Hint.EXTRA and self.blocks[0][1].tag in BLOCKS:
            return says_nothing or at_an_end
        if hint and is_aside:
            return True
        if not says_nothing or not at_an_end:
            return False
        return (hint is Hint.NAVIGATION and self.leads_away()) or self.is_fixed(hint)

    def is_declared_content(self) -> bool:
        return self.share(lambda _, block: block.closest(MAIN)) > 0.5

    def leads_away(self) -> bool:
        """A list of the page's own sections is part of it."""
        return (
            self.share(lambda _, block: block.select_one('a[href]:not([href^="#"])') or not block.select_one("a")) > 0.5
        )

    def is_menu(self) -> bool:
        """Whether it is several links that other pages have too."""
        return self.share(lambda page, block: len(block.select("a[href]")) > 3 and page.is_repeated(block)) >= 0.85

    def is_fixed(self, hint: Hint) -> bool:
        """Whether it is a bar of links under the same label everywhere, or a line that every page has."""
        among_text = self.placed(Place.OUTSIDE, Place.BESIDE) < 0.85 or self.is_declared_content()
        if among_text and self.share(lambda _, block: _is_section(block)) > 0.5:
            return False
        if self.is_declared_content() and not hint:
            return False
        said = [frozenset(phrases_in(block)) for _, block in self.blocks]
        labels = Counter(phrase for phrases in said for phrase in phrases)
        has_label = not labels or max(labels.values()) >= 0.7 * len(said)
        if self.share(lambda _, block: len(block.select("a[href]")) > 1) > 0.7:
            is_short = self.share(lambda _, block: len(block.select("a[href]")) <= _LINKS_IN_A_PAGER) >= 0.95
            return has_label and (is_short or self.is_menu() or not among_text)
        is_last = self.share(lambda page, block: page.own_after(block) == 0) >= 0.9
        return is_last and bool(labels) and max(Counter(said).values()) >= 0.7 * max(len(said), self.sample_size)


def _is_section(block: Element) -> bool:
    """Whether it is a heading, has one, or is what a subheading introduces."""
    previous = next((each for each in block.previous_siblings if isinstance(each, Element)), None)
    is_last = not any(each.text.strip() for each in block.next_siblings)
    is_introduced = previous is not None and previous.tag in HEADINGS[1:] and is_last
    return block.tag in HEADINGS or is_introduced or block.select_one(ANY_HEADING) is not None


def learn_removal(sample: Sequence[Specimen]) -> tuple[list[str], set[Element]]:
    """The selectors of the furniture, outermost first, and the elements that they remove from the sample."""
    nominees: dict[str, list[tuple[Specimen, Element]]] = {}
    ranks: dict[str, list[tuple[int, int]]] = {}
    for page in sample:
        for block, depth in _suspects(page, page.body):
            for preference, selector in enumerate(selectors_for(block) + by_opening(block)):
                nominees.setdefault(selector, []).append((page, block))
                ranks.setdefault(selector, []).append((depth, preference))
    rules: list[str] = []
    removed: set[Element] = set()
    enough = max(2, len(sample) // 20)
    for selector in sorted(nominees, key=lambda each: (sorted(ranks[each])[len(ranks[each]) // 2], each)):
        if len({page for page, block in nominees[selector] if removed.isdisjoint(lineage(block))}) < enough:
            continue
        blocks = [(page, block) for page in sample for block in select(page.page, selector) if block in page.mass]
        if blocks and selector not in HEADINGS and Pool(blocks, len(sample)).is_furniture():
            rules.append(selector)
            removed.update(block for _, block in blocks)
    return rules, removed


def _suspects(page: Specimen, parent: Element, depth: int = 0, reach: int = 2) -> Iterator[tuple[Element, int]]:
    """The blocks around the way from the body to the title and the text, and `reach` levels into them."""
    children = [child for child in children_of(parent) if child.tag not in ("script", "br", "hr", "meta")]
    for index, child in enumerate(children):
        if holds(child, page.flow) or holds(child, page.title):
            if child is not page.title:
                yield from _suspects(page, child, depth + 1)
            continue
        is_near_an_end = min(index, len(children) - 1 - index) < _AT_EACH_END
        if hint_of(child) or (is_near_an_end and page.place(child) is not Place.INSIDE):
            yield child, depth
            if reach and child.tag in CONTAINERS and page.place(child) in (Place.OUTSIDE, Place.BESIDE):
                yield from _suspects(page, child, depth + 1, reach - 1)
