"""The new site's pages as a tree, from which every target builds its navigation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import parent_of

MENU_LENGTH = 7
IN_TREE = "in_tree"  # Among its measures, this marks a listing that stands in the tree as a page does.
_NUMBER = re.compile(r"(\d+)")


def is_in_tree(page: MappedUrl) -> bool:
    """Return whether its parent lists it. Posts are found through listings, and a term's listing through its posts."""
    is_of_topic = page.kind == MappedUrl.Kind.LISTING and (page.entry.terms or page.entry.part_of)
    return IN_TREE in page.measures or not (page.is_post or is_of_topic)


class PageTree:
    def __init__(self, addresses: Iterable[MappedUrl]) -> None:
        self.pages = {each.target_url: each for each in addresses if each.target_path and each.is_page}
        self.home = self.pages["/"]
        self._children = defaultdict[str, list[MappedUrl]](list)
        self._places: dict[str, int] = {}
        listed = filter(is_in_tree, self.pages.values())
        for page in sorted(listed, key=lambda each: (each.position, _naturally(each.target_url))):
            siblings = self._children[parent_of(page.target_url)]
            self._places[page.target_url] = len(siblings)
            siblings.append(page)

    def top(self) -> list[MappedUrl]:
        """Return the home page's children for a menu. Where there are too many, sections come before single pages."""
        top = sorted(self.children(self.home), key=lambda each: not self.children(each))
        return sorted(top[:MENU_LENGTH], key=self.place)

    def children(self, page: MappedUrl) -> list[MappedUrl]:
        return self._children.get(page.target_url, [])

    def place(self, page: MappedUrl) -> int:
        """Return its place among its siblings, from 0."""
        return self._places.get(page.target_url, 0)

    def ancestors(self, page: MappedUrl) -> list[MappedUrl]:
        """Return the pages above it, from the home page down."""
        above, url = [], page.target_url
        while url := parent_of(url):
            if url in self.pages:
                above.append(self.pages[url])
        return above[::-1]

    def neighbours(self, page: MappedUrl) -> tuple[MappedUrl | None, MappedUrl | None]:
        siblings = self._children[parent_of(page.target_url)] if page.target_url in self._places else []
        place = self.place(page)
        return siblings[place - 1] if place else None, siblings[place + 1] if place + 1 < len(siblings) else None

    def walk(self) -> Iterator[MappedUrl]:
        """Yield every page, post and listing, each before its children."""
        return iter(self._in_order)

    @cached_property
    def _in_order(self) -> list[MappedUrl]:
        outside = (each for each in self.pages.values() if each is not self.home and not is_in_tree(each))
        waiting = [self.home, *sorted(outside, key=lambda each: (each.entry.date, each.target_url))][::-1]
        ordered = []
        while waiting:
            ordered.append(page := waiting.pop())
            waiting += reversed(self.children(page))
        return ordered


def _naturally(url: str) -> list[str]:
    """Return a key that sorts `2` before `10`."""
    parts = _NUMBER.split(url)
    parts[1::2] = [number.zfill(12) for number in parts[1::2]]
    return parts
