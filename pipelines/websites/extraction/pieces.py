"""The pieces that a page is made of: passages, pictures, links and embeds, and which of them only lead elsewhere."""

import re
import zlib
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from turbohtml import Axis, Document, Element

from pipelines.html.page import ANY_BLOCK, ANY_HEADING, HEADINGS, holds, length, lineage, matches_in, squeeze, words
from pipelines.http.urls import folder_of, resolve
from pipelines.websites.extraction.boilerplate import Hint, hint_of, is_navigation
from pipelines.websites.extraction.meaning.pictures import is_tracker, source_of

EMBEDS = "audio, embed, iframe, object, video"
_UNREAD = "a[href], button, select, textarea, script, style, noscript, template, svg, iframe, object, audio, video"
_TEXTS = ".//text()[not(ancestor::a[@href])][normalize-space()]"
_ENDINGS = """pdf docx? xlsx? pptx? od[tsp] rtf csv txt epub ics zip [gx7]z bz2 tgz tar rar exe msi dmg mp[34] m4[av]
    wav ogg webm mov avi wmv jpe?g png gif webp svg tiff? e?ps gpx km[lz]"""
_FILE = re.compile(rf"[^?#]*[^/?#]\.(?:{'|'.join(_ENDINGS.split())})(?:$|[?#])", re.IGNORECASE)
_DATED = re.compile(r"\b(?:19|20)\d\d|\d:\d\d|\d[.,]\d+ ?(?:m?s\b|sec)")
# A month in any language is the word between two numbers, or ahead of a day and a year.
_DATE_PARTS = re.compile(r"(?:\w+day,? )?(?:\d+\w*\W+\w+|[^\W\d]+\.? \d+\w*),? \d{4}|\d+|\b[apAP][mM]\b")
_ICON_WIDTH = re.compile(r"[12]?\d|3[0-2]")  # Up to 32 pixels.
_LISTS = "ul, ol, dl, table"
_SENTENCE = 8  # Words.
_DATELINE, _CARD = 250, 700  # The most characters of a line that dates a page, and of a teaser.


class Kind(StrEnum):
    PASSAGE = "passage"
    PICTURE = "picture"
    LINK = "link"
    EMBED = "embed"


class Piece(NamedTuple):
    kind: Kind
    text: str  # A passage's words outside links, or else an absolute address.
    key: str  # Equal for the same piece on two pages.
    element: Element


def key_of(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def is_file(reference: str) -> bool:
    """Return whether an address names a document, a picture or a recording, and not a page."""
    return _FILE.match(reference) is not None


def mentions_time(text: str) -> bool:
    """Return whether it has a year, a time of day or a duration."""
    return _DATED.search(text) is not None


class Pieces:
    """Finds the pieces in the blocks of one page, other than its navigation and its title."""

    def __init__(self, page: Document, url: str, title: str, passed_over: Collection[Element] = ()) -> None:
        self.page, self.url, self.title = page, resolve(url, url) or "http://page.invalid/", title
        self.passed_over = {each for outer in passed_over for each in outer.iter_elements(include_self=True)}

    @cached_property
    def _base(self) -> str:
        base = self.page.select_one("base[href]")
        return (base and resolve(self.url, base.attr("href") or "")) or self.url

    @cached_property
    def _names(self) -> set[str]:
        """The letters of the page's title, and of the names that its links give to other pages."""
        tooltips = {each.attr("title") or "" for each in self.page.select("a[title], link[title]")[:200]}
        return {"".join(words(name)) for name in (self.title, *tooltips)}

    def address(self, reference: str) -> str:
        """Return the absolute address, or nothing if it is not on the web."""
        reference = reference.strip().partition("#")[0]
        return resolve(self._base if reference[:1] in ("", "?") else folder_of(self._base), reference) or ""

    def of(self, block: Element) -> list[Piece]:
        # What is found of a wrapper holds for all its pieces, but only until the caller changes the page.
        self._large, self._mostly_links = set[Element](), dict[Element, bool]()
        return [] if block in self.passed_over else [*self._passages(block), *self._addressed(block)]

    def _passages(self, block: Element) -> Iterator[Piece]:
        runs: dict[Element, list[str]] = {}
        texts: Any = block.xpath(_TEXTS, smart_strings=True)
        for text in texts:
            if (parent := text.getparent()) not in self.passed_over and not parent.closest(_UNREAD):
                holder = parent.closest(ANY_BLOCK)
                runs.setdefault(holder if holds(block, holder) else block, []).append(text)
        for holder, run in runs.items():
            text = squeeze(" ".join(run))
            said = words(text.replace(self.title, " ") if self.title else text)
            if not said or (len(said) < _SENTENCE and self._is_label(holder, block)):
                continue
            if "".join(words(text)) not in self._names and not self._is_in_teaser(holder, block):
                yield Piece(Kind.PASSAGE, text, key_of(dateline_wording(run) or text), holder)

    def _addressed(self, block: Element) -> Iterator[Piece]:
        selector = f"img, a[href*='.']:not([href*='.htm'], [href$='/']), {EMBEDS}"
        for element in matches_in(block, selector):
            kind = {"img": Kind.PICTURE, "a": Kind.LINK}.get(element.tag, Kind.EMBED)
            reference = (element.attr("href") if kind is Kind.LINK else source_of(element)) or ""
            if element in self.passed_over or (not is_file(reference) if kind is Kind.LINK else is_tracker(element)):
                continue
            if (url := self.address(reference)) and not self._leads_elsewhere(element, block):
                yield Piece(kind, url, key_of(url.split("/", 3)[3]), element)

    def _leads_elsewhere(self, element: Element, block: Element) -> bool:
        """Return whether a picture or a link to a file is part of a menu, a button or a teaser."""
        if element.tag not in ("a", "img"):
            return False
        if element.tag == "img" and not self._is_to_another_page(element.closest("a[href]")):
            is_control = element.closest("button") is not None or _is_idle_control(element, block)
            return is_control or self._is_in_teaser(element, block)
        around = _within(element, block)
        is_extra = element.tag == "img" and any(hint_of(each) is Hint.EXTRA for each in around)
        return is_extra or any(map(is_navigation, around)) or self._is_in_teaser(element, block)

    def _is_in_teaser(self, element: Element, block: Element) -> bool:
        """Return whether it stands on a small card whose heading leads to another page."""
        for card in _within(element, block)[:4]:
            if card in self._large or len(card.text) > 4 * _CARD or length(card) > _CARD:
                self._large.add(card)
                break
            if link := card.select_one(f":is({ANY_HEADING}) a[href], a[href] :is({ANY_HEADING})"):
                is_site_name = link.closest("[rel~=home], [href='/'], h1")
                return not is_site_name and self._is_to_another_page(link.closest("a[href]"))
        return False

    def _is_to_another_page(self, link: Element | None) -> bool:
        reference = (link.attr("href") or "") if link else ""
        return not is_file(reference) and self.address(reference) not in ("", self.url, self._base)

    def _is_label(self, holder: Element, block: Element) -> bool:
        """Return whether a few words only belong to the links around them."""
        is_a_bar = not holder.select_one(ANY_BLOCK) and len(holder.select("a[href]")) > 1
        if is_a_bar or any(map(is_navigation, _within(holder, block))):
            return True
        if holder.tag in HEADINGS:
            around = holder.find(axis=Axis.NEXT_SIBLINGS)
        else:
            around = holder.closest(_LISTS) if holder.tag in ("li", "dt", "dd", "td", "th") else holder
        if around is not None and around not in self._mostly_links:
            self._mostly_links[around] = is_mostly_links(around)
        return around is not None and self._mostly_links[around]


def is_mostly_links(element: Element) -> bool:
    """Return whether links to pages make up more than half of its text. A short link counts as a word or two."""
    sizes = [length(link) for link in element.select("a[href]") if not is_file(link.attr("href") or "")]
    return sum(size + max(size, 10) for size in sizes if size) > length(element)


def dateline_wording(run: list[str]) -> str:
    """Return the wording of a line that dates its page, without the date: "Last changed 3 May 2020" is on all."""
    if sum(map(len, run)) > _DATELINE or not (dated := list(filter(mentions_time, run))):
        return ""
    wordings = (" ".join(words(_DATE_PARTS.sub(" ", " ".join(texts)))) for texts in (dated, run))
    return next(filter(None, wordings), "")


def _is_idle_control(picture: Element, block: Element) -> bool:
    """Return whether it is a part of a menu that leads nowhere from here: the home page's logo, or a greyed arrow."""
    link, width = picture.closest("a[href]"), picture.attr("width") or ""
    is_control = not is_file(link.attr("href") or "") if link else _ICON_WIDTH.fullmatch(width) is not None
    return is_control and any(map(is_navigation, _within(picture, block)))


def _within(element: Element, block: Element) -> list[Element]:
    """Return the element, and its ancestors as far as the block."""
    line = lineage(element)
    return line[: line.index(block) + 1] if block in line else line
