"""What a fetched page says of itself, and what it adds to the page that it may be a view of."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import unquote_plus

from turbohtml import Document

from pipelines.http.urls import resolve
from pipelines.sdk import Item
from pipelines.websites.crawler.detection import words_of

PROSE = (
    "//body//text()[not(parent::script or parent::style or ancestor::noscript or ancestor::a or ancestor::label"
    " or ancestor::select or ancestor::button or ancestor::legend or parent::textarea)]"
)
MEDIA = "img[src]:not([height='1'], [height='0']), iframe[src], video[src], audio[src], source[src], embed[src]"
SAYS_UNWRITTEN = re.compile(
    r"(?i)(?:not|n't) exist yet|not yet exist|existiert noch nicht|n.existe pas encore|(?:no existe|non esiste) "
    r"(?:todavía|aún|ancora)|bestaat nog niet|ainda não existe|ещ[её] не (?:существует|создан)"
)
MAX_ECHOES = 3
MAX_WORDS_IN_AN_ECHO = 8


def robots_of(item: Item) -> set[str]:
    """Return what the item asks of robots, such as `noindex`."""
    said = [item.origin.get("headers", {}).get("x-robots-tag", "")]
    if item.is_page:
        said += [meta.attr("content") or "" for meta in item.html.select("meta[name=robots i]")]
    return words_of(" ".join(said)) & {"noindex", "nofollow"}


def canonical_of(page: Item) -> str | None:
    link = page.html.select_one("link[rel~=canonical i][href]")
    return resolve(page.uri, link.attr("href") or "") if link else None


def title_words(page: Document) -> set[str]:
    return words_of(" ".join(each.text for each in map(page.select_one, ("title", "h1")) if each))


def usual_signs(start: Item) -> dict[str, Any]:
    """Return what the start page says of itself. A site that is being built says `noindex` on every page."""
    return {
        "robots": sorted(robots_of(start)),
        "title": sorted(title_words(start.html)),
        "canonical": canonical_of(start),
    }


def says_unwritten(page: Document) -> bool:
    """Return whether a heading says that nobody has written this page yet."""
    return any(SAYS_UNWRITTEN.search(heading.text) for heading in page.select("h1, h2"))


@dataclass
class Contents:
    """The parts of a page that are compared with another's."""

    title: set[str]
    lines: set[str]  # Its text, apart from links and controls.
    media: set[str]
    links: set[str]  # To other paths or records than its own.
    headlines: set[str]  # Links that are headings, and the headings of list items, as in a list of posts.
    has_editor: bool
    has_password: bool

    @classmethod
    def of(cls, page: Item, base: str) -> Contents:
        html, own = page.html, base + ("&" if "?" in base else "?")

        def targets(selector: str) -> set[str]:
            written = {(link.attr("href") or "").partition("#")[0] for link in html.select(selector)}
            urls = filter(None, (resolve(page.uri, each) for each in written if each))
            return {url for url in urls if url != base and not url.startswith(own)}

        return cls(
            title=title_words(html),
            lines={line for text in cast("list[str]", html.xpath(PROSE)) if (line := " ".join(text.split()))},
            media={element.attr("src") or "" for element in html.select(MEDIA)},
            links=targets("a[href]"),
            headlines=targets(":is(h1, h2, h3, h4) a[href]")
            | {each.text for each in html.select("li :is(h2, h3, h4)")},
            has_editor=html.select_one("textarea") is not None,
            has_password=html.select_one("input[type=password i]") is not None,
        )


class Seen:
    """The text and pictures of the kept pages that had cues, by their base, with the URL that had each first."""

    MAX_PARTS = 500_000

    def __init__(self) -> None:
        self._firsts: dict[int, str] = {}

    def news(self, url: str, page: Contents, base_url: str, base: Contents) -> list[str]:
        """Return the page's lines and pictures that neither its base nor another kept view of that has.

        A few lines that differ only in numbers or in the URL's own words, such as "12 results for red", are no news.
        """
        new, pictures = (
            [part for part in parts if self._firsts.get(hash((base_url, part)), url) == url]
            for parts in (page.lines - base.lines, page.media - base.media)
        )
        known = words_of(unquote_plus(url.partition("?")[2])).union(*map(words_of, base.lines))
        worded = [line for line in new if not words_of(line) <= known or len(line.split()) > MAX_WORDS_IN_AN_ECHO]
        return (new if len(new) - len(worded) > MAX_ECHOES else worded) + pictures

    def remember(self, url: str, base_url: str, news: list[str]) -> None:
        if len(self._firsts) > self.MAX_PARTS:
            self._firsts.clear()
        self._firsts.update((hash((base_url, part)), url) for part in news)
