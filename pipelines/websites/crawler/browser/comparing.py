"""Telling kinds of page apart by their scripts, and whether drawing a page added content to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

from turbohtml import Document

from pipelines.html.page import head_title
from pipelines.sdk import Item
from pipelines.sdk.markup import parse_html

SCRIPT_TAG = re.compile(rb"(?i)<script")
RUNNABLE = re.compile(r"(?i)|module|.*(?:java|ecma)script.*")
LITERAL = re.compile(r"""\d+|"[^"\n]*"|'[^'\n]*'""")
CUSTOM_ELEMENT = re.compile(rb"<([a-z]+-[a-z-]+)")
SLOTS = ":is(div, section, main, article, ul, ol, table, tbody):empty, button"
# What scripts add that is not the page's content. Formulas and diagrams are better kept as they were written.
NO_CONTENT = (
    "script, style, noscript, template, button, select, label, time, svg, dialog, mjx-container, .katex, "
    "[class*=MathJax], [role=dialog], [role=alertdialog], [role=tooltip], [role=search], "
    ":is(div, aside, section, p, ul):is([id*=cookie i], [class*=cookie i], [id*=consent i], [class*=consent i], "
    "[class*=share i], [id*=gdpr i])"
)
PLAYERS = "iframe[src^=http], video, audio, object, embed"
NO_ADDRESS = re.compile(r"(?:javascript|data|blob|about):")
COOKIE_NOTICE = re.compile(r"(?i)\bcookies\b")
WORD = re.compile(r"\w+")
MIN_NEW_WORDS = 4


def digest(parts: Iterable[str]) -> str:
    """Return a short name for these strings, whatever their order."""
    return f"{crc32(' '.join(sorted(parts)).encode(errors='replace')):x}"


def scripts_of(page: Item) -> set[str]:
    """Return the names of the page's script files, and the code of its other scripts without numbers and strings."""
    return {
        (script.attr("src") or "").partition("?")[0].rpartition("/")[2] or LITERAL.sub("", script.text[:2000])
        for script in page.html.iter_elements("script")
        if RUNNABLE.fullmatch(script.attr("type") or "")
    }


def kind_of(page: Item) -> str | None:
    """Return a name for the page's scripts and for the places that they could fill, or None if it has no script."""
    if not (SCRIPT_TAG.search(page.content) and (parts := scripts_of(page))):
        return None
    for slot in page.html.select(SLOTS):
        parts.add(LITERAL.sub("", f"{slot.tag} {slot.attr('id')} {slot.attr('class')} {' '.join(slot.attrs)}"))
    parts.update(name.decode() for name in set(CUSTOM_ELEMENT.findall(page.content)))
    return digest(parts)


def adds_content(plain: Item, drawn: Item) -> bool:
    """Return whether the drawn page has several words, or a link or picture of the site, that the plain one lacks."""
    words, addresses = _added(plain, parse_html(drawn.content, "utf-8"))
    new_words = words.keys() - _words(plain.html).keys()
    return len(new_words) >= MIN_NEW_WORDS or any(_is_own(address, plain.uri) for address in addresses)


def adds_anything(plain: Item, drawn: Document) -> bool:
    """Return whether the drawn page has another title, or a single word, link, picture or player more."""
    has_more_players = len(drawn.select(PLAYERS)) > len(plain.html.select(PLAYERS))
    return has_more_players or head_title(drawn) != head_title(plain.html) or any(_added(plain, drawn))


def _added(plain: Item, drawn: Document) -> tuple[Counter[str], set[str]]:
    """Return the words that the drawn page has more often, and its new addresses. Banners are first taken out."""
    for element in drawn.select(NO_CONTENT):
        element.extract()
    known = _words(plain.html)
    for element in drawn.select("body > *"):
        if len(text := element.text) < 600 and COOKIE_NOTICE.search(text) and "cookies" not in known:
            element.extract()
    addresses = _addresses(drawn) - _addresses(plain.html)
    return _words(drawn) - known, {each for each in addresses if not NO_ADDRESS.match(each) and each not in plain.text}


def _words(page: Document) -> Counter[str]:
    texts = [str(text) for text in page.xpath("//body//text()[not(parent::script or parent::style)]")]  # type: ignore[union-attr]
    return Counter(WORD.findall(" ".join(texts).casefold()))


def _addresses(page: Document) -> set[str]:
    elements = page.select("body :is(a[href], img[src]:not([height='1'])), link[rel=related]")
    return {(each.attr("href") or each.attr("src") or "").partition("#")[0] for each in elements} - {""}


def _is_own(address: str, url: str) -> bool:
    """Return whether an address is on the site, other than the page's own, or is a way to write to someone."""
    if address.startswith(("http://", "https://", "//")):
        return address != url and address.split("/")[2] == url.split("/")[2]
    return True
