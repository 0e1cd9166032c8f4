"""The new site's pages as a tree, from which every target builds its navigation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import parent_of

MENU_LENGTH = 7


class PageTree:
    def __init__(self, addresses: Iterable[MappedUrl]) -> None:
        self.pages = {each.target_url: each for each in addresses if each.is_written and each.is_page}
        self.home = self.pages["/"]
        self._children = defaultdict[str, list[MappedUrl]](list)
        self._places: dict[str, int] = {}
        for page in sorted(self.pages.values(), key=lambda each: (each.position, _naturally(each.target_url))):
            siblings = self._children[parent_of(page.target_url)]
            self._places[page.target_url] = len(siblings)
            siblings.append(page)
        # Where there are too many for a menu, sections come before single pages.
        top = sorted(self.children(self.home), key=lambda each: not self.children(each))
        self.menu = sorted(top[:MENU_LENGTH], key=self.place)

    def children(self, page: MappedUrl) -> list[MappedUrl]:
        return self._children.get(page.target_url, [])

    def place(self, page: MappedUrl) -> int:
        """Among its siblings, from 0."""
        return self._places[page.target_url]

    def ancestors(self, page: MappedUrl) -> list[MappedUrl]:
        """From the home page down to the parent."""
        parent = self.pages.get(parent_of(page.target_url))
        return [*self.ancestors(parent), parent] if parent else []

    def neighbours(self, page: MappedUrl) -> tuple[MappedUrl | None, MappedUrl | None]:
        siblings, place = self._children[parent_of(page.target_url)], self.place(page)
        return siblings[place - 1] if place else None, siblings[place + 1] if place + 1 < len(siblings) else None

    def walk(self, page: MappedUrl | None = None) -> Iterator[MappedUrl]:
        """Every page, each before its children."""
        page = page or self.home
        yield page
        for child in self.children(page):
            yield from self.walk(child)


def _naturally(url: str) -> list[str]:
    """Sorts `2` before `10`."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", url)]
