"""Pages that answer 200 and yet are not content: a site's "not found" page, a teaser, an empty JavaScript shell."""

from __future__ import annotations

import re
from typing import TypedDict, cast
from urllib.parse import unquote

from turbohtml import Document

WORD = re.compile(r"[^\W\d_]+")
SAYS_NOT_FOUND = re.compile(
    r"(?i)\b404\b|not (?:be )?found|not exist|nicht gefunden|introuvable|no encontrad|non trovat|niet gevonden"
)
MIN_WORDS = 8
WORDS_IN_A_GREETING = 4
WORDS_IN_A_MENU = 25
VISIBLE_TEXT = "//body//text()[not(parent::script or parent::style or ancestor::noscript)]"


class PageFingerprint(TypedDict):
    """What a page says, apart from numbers and its own address. It is JSON, so that workers can share it."""

    url: str
    title: str
    heading: str
    words: list[str]
    images: list[str]


def fingerprint(page: Document, url: str) -> PageFingerprint:
    images = sorted({(image.attr("src") or "").partition("?")[0] for image in page.iter_elements(("img", "frame"))})
    words = sorted(words_of(visible_text(page)))
    return PageFingerprint(
        url=url, title=_text_of(page, "title"), heading=_text_of(page, "h1"), words=words, images=images
    )


def resembles(page: Document, url: str, missing: PageFingerprint) -> bool:
    """Return whether this is the page that the site gives for an address that does not exist.

    Either it says the same, but for numbers and the address asked for; or both are headed "not found" in the same
    words, whatever they go on to suggest.
    """
    addresses = words_of(f"{unquote(url)} {unquote(missing['url'])}")

    def same(ours: str, theirs: str) -> bool:
        return words_of(ours) ^ words_of(theirs) <= addresses

    title, heading = _text_of(page, "title"), _text_of(page, "h1")
    if not (same(title, missing["title"]) and same(heading, missing["heading"])):
        return False
    if SAYS_NOT_FOUND.search(f"{title} {heading}") and SAYS_NOT_FOUND.search(
        f"{missing['title']} {missing['heading']}"
    ):
        return True
    ours = fingerprint(page, url)
    return ours["images"] == missing["images"] and set(ours["words"]) ^ set(missing["words"]) <= addresses


def is_javascript_shell(page: Document) -> bool:
    """Return whether the page has scripts, and next to nothing to show without them."""
    if not page.select_one("script") or page.select_one("frame, iframe, object, embed, video, audio, form, a[href]"):
        return False
    words = len(visible_text(page).split())
    mount = page.select_one("body > :is(div, main)[id]:empty, app-root, [ng-app], [data-reactroot]")
    return words < (MIN_WORDS if mount else 2) and not (page.select_one("img") and not mount)


def visible_text(page: Document) -> str:
    return " ".join(cast("list[str]", page.xpath(VISIBLE_TEXT)))


def withholds(other: Document, page: Document) -> bool:
    """Return whether another view of a page lacks more than a greeting and an account's menu, as a teaser does."""
    if any(words_of(_text_of(page, part)) != words_of(_text_of(other, part)) for part in ("title", "h1")):
        return True
    lacking = words_of(visible_text(page)) - words_of(visible_text(other))
    in_links = words_of(" ".join(link.text for link in page.iter_elements("a")))
    return len(lacking - in_links) > WORDS_IN_A_GREETING or len(lacking) > WORDS_IN_A_MENU


def _text_of(page: Document, selector: str) -> str:
    element = page.select_one(selector)
    return element.text if element else ""


def words_of(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))
