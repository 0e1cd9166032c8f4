"""A page as the rules see it."""

import copy
from collections.abc import Mapping
from functools import cached_property

from turbohtml import Document, Element

from pipelines.html.page import body_of, children_of, part_of, wrap_loose_runs
from pipelines.websites.extraction.meaning.links import read_links
from pipelines.websites.extraction.meaning.pictures import read_pictures
from pipelines.websites.extraction.meaning.text import open_fallback, read_text


class WorkingCopy:
    """A copy of a page that may be changed. Its body has only what a reader sees, in plain markup.

    Scripts stay, emptied, so that those in the content can be counted. Text and links that lie loose between the
    body's blocks are wrapped, each run in a `div`, so that a selector can name a hand-made menu.
    """

    def __init__(self, source: Document, url: str = "") -> None:
        self.source, self.url, self.page = source, url, copy.deepcopy(source)
        self._elements = list(self.page.iter_elements())
        _open_frameset(self.page)
        self.body = body = body_of(self.page)
        for shadow in body.select("template[shadowrootmode]"):
            shadow.insert_adjacent_html("beforebegin", shadow.inner_html)
        open_fallback(body)
        read_links(body)
        # Stand-ins, second copies and line numbers.
        self.repeats = list(dict.fromkeys([*read_pictures(body), *read_text(body)]))
        for element in self.repeats:
            element.extract()
        if (stray := body.select_one("title:not(svg *)")) and (head := part_of(self.page, "head")):
            head.append(stray)
        body.remove("style:not(svg *), template, noscript, noframes, link")
        for script in body.select("script"):
            script.clear()
        wrap_loose_runs(body)

    @cached_property
    def originals(self) -> dict[Element, Element]:
        """Each element's counterpart in the source."""
        return dict(zip(self._elements, self.source.iter_elements(), strict=True))

    def counterparts(self, named: Mapping[Element, str]) -> dict[Element, str]:
        """Return the same names for this copy's elements, given them for the source's."""
        return {each: named[twin] for each, twin in self.originals.items() if twin in named} if named else {}

    def paths_of(self, element: Element) -> list[str]:
        """Return selectors for what the element was in the source. One that was added stands for what it holds."""
        if original := self.originals.get(element):
            return [original.css_path()]
        return [path for child in children_of(element) for path in self.paths_of(child)]


def main_frame(page: Document) -> str:
    """Return the address of the frame that has the most room in a frameset, or nothing for any other page."""
    part = part_of(page, "frameset")
    while part and part.tag == "frameset":
        frames = [each for each in children_of(part) if each.tag in ("frame", "frameset")]
        sizes = max((part.attr("rows") or "", part.attr("cols") or ""), key=lambda each: each.count(",")).split(",")
        rooms = dict(zip(frames, map(_room, sizes), strict=False))
        part = max(reversed(rooms), key=rooms.__getitem__, default=None)
    return (part.attr("src") or "") if part else ""


def _room(size: str) -> float:
    """Return about how many pixels a frame gets. A star takes what is left."""
    number = int("".join(filter(str.isdecimal, size.partition(".")[0]))[:6] or 1)
    return number * (600 if "*" in size else 10 if "%" in size else 1)


def _open_frameset(page: Document) -> None:
    """Give a frameset, which has no body, one that shows its main frame."""
    if (address := main_frame(page)) and (frameset := part_of(page, "frameset")):
        frameset.replace_with(Element("body", None, [Element("iframe", {"src": address})]))
