"""Telling kinds of page apart by their scripts, and whether drawing a page added content to it."""

from __future__ import annotations

import re
from zlib import crc32

from turbohtml import Document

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
COOKIE_NOTICE = re.compile(r"(?i)\bcookies\b")
WORD = re.compile(r"\w+")
MIN_NEW_WORDS = 4


def kind_of(page: Item) -> str | None:
    """Return a name for the page's scripts and for the places that they could fill, or None if it has no script."""
    if not SCRIPT_TAG.search(page.content):
        return None
    parts = {
        (script.attr("src") or "").partition("?")[0].rpartition("/")[2] or LITERAL.sub("", script.text[:2000])
        for script in page.html.iter_elements("script")
        if RUNNABLE.fullmatch(script.attr("type") or "")
    }
    if not parts:
        return None
    for slot in page.html.select(SLOTS):
        parts.add(LITERAL.sub("", f"{slot.tag} {slot.attr('id')} {slot.attr('class')} {' '.join(slot.attrs)}"))
    parts.update(name.decode() for name in set(CUSTOM_ELEMENT.findall(page.content)))
    return f"{crc32(' '.join(sorted(parts)).encode(errors='replace')):x}"


def adds_content(plain: Item, drawn: Item) -> bool:
    """Return whether the drawn page has words, links or pictures that the plain one lacks. Banners do not count."""
    before = plain.html
    after = parse_html(drawn.content, "utf-8")
    for element in after.select(NO_CONTENT):
        element.extract()
    known = _words(before)
    for element in after.select("body > *"):
        if len(text := element.text) < 600 and COOKIE_NOTICE.search(text) and "cookies" not in known:
            element.extract()
    new_words = _words(after) - known
    return len(new_words) >= MIN_NEW_WORDS or any(
        _is_own(address, plain.uri) and address not in plain.text for address in _addresses(after) - _addresses(before)
    )


def _words(page: Document) -> set[str]:

    texts = [str(text) for text in page.xpath("//body//text()[not(parent::script or parent::style)]")]  # type: ignore[union-attr]
    return set(WORD.findall(" ".join(texts).casefold()))


def _addresses(page: Document) -> set[str]:
    elements = page.select("body :is(a[href], img[src]:not([height='1'])), link[rel=related]")
    return {(each.attr("href") or each.attr("src") or "").partition("#")[0] for each in elements} - {""}


def _is_own(address: str, url: str) -> bool:
    """Return whether an address is on the site, other than the page's own, or is a way to write to someone."""
    if address.startswith(("http://", "https://", "//")):
        return address != url and address.split("/")[2] == url.split("/")[2]
    return not address.startswith(("javascript:", "data:", "blob:", "about:"))
