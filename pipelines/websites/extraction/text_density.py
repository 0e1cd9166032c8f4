"""How much text, link text and prose each block of a page holds, as blocks are discarded."""

from collections import defaultdict
from collections.abc import Iterable

from turbohtml import Element, Text

from pipelines.html.page import BLOCKS, lineage, squeeze

_UNREAD = frozenset(["audio", "button", "iframe", "object", "select", "svg", "textarea", "video"])
_SENTENCE = 60


class TextDensity:
    """Counts characters. Prose is text in runs as long as a sentence; shorter runs count less, and links far less."""

    def __init__(self, body: Element) -> None:
        self.text: dict[Element, float] = defaultdict(float)
        self.linked: dict[Element, float] = defaultdict(float)
        self.prose: dict[Element, float] = defaultdict(float)
        self.discarded: dict[Element, None] = {}
        parents = self._count_runs(body)
        for block, size in self.text.items():
            plain = size - self.linked[block]
            self.prose[block] = (
                plain * (1 if plain >= _SENTENCE or block.tag == "pre" else 0.4) + self.linked[block] / 25
            )
        for element, parent in reversed(parents.items()):
            if self.text[element]:
                for counts in (self.text, self.linked, self.prose):
                    counts[parent] += counts[element]

    def _count_runs(self, body: Element) -> dict[Element, Element]:
        """Credit each text to its nearest block. Return every element's parent, outer elements first."""
        parents, waiting = {}, [(body, body, False)]
        while waiting:
            element, block, in_link = waiting.pop()
            for child in element.children:
                if isinstance(child, Text):
                    size = len(squeeze(child.data))
                    self.text[block] += size
                    self.linked[block] += size * in_link
                elif isinstance(child, Element) and (tag := child.tag) not in _UNREAD:
                    parents[child] = element
                    is_block = tag in BLOCKS or "-" in tag
                    is_linked = in_link or (tag == "a" and "href" in child.attrs)
                    waiting.append((child, child if is_block else block, is_linked))
        return parents

    def is_kept(self, element: Element) -> bool:
        return self.discarded.keys().isdisjoint(lineage(element))

    def discard(self, elements: Iterable[Element]) -> None:
        for element in filter(self.is_kept, elements):
            self.discarded[element] = None
            for counts in (self.text, self.linked, self.prose):
                if size := counts[element]:
                    for each in lineage(element):
                        counts[each] -= size

    def discard_if_minor(self, elements: Iterable[Element], root: Element, most: float) -> None:
        """Discard all of them or, if together they hold more than that share of the root's prose, none."""
        standing = list(filter(self.is_kept, elements))
        if sum(self.prose[each] for each in standing) <= most * self.prose[root]:
            self.discard(standing)
