"""What a page's content has that a static page cannot keep, or that still depends on another server."""

import re
from collections.abc import Iterator
from enum import StrEnum

from turbohtml import Element

from pipelines.html.page import squeeze
from pipelines.websites.extraction.pieces import key_of

_CONTROLS = """select:not([onchange]), textarea:not([readonly]), input:not([type=hidden], [type=submit], [type=button],
    [type=image], [type=reset], [disabled])"""
_MORE = ":is(a, button):is([class*=load-more i], [class*=loadmore i], [class*=load_more i])"
_RUNNING = ("", "module", "text/javascript", "application/javascript")
_WRITES = re.compile(r"document\.write|\.innerHTML\s*\+?=|insertAdjacent|\.html\(\s*[^\s)]")


class Concern(StrEnum):
    FORM = "form"
    POSTBACK = "postback"
    SCRIPT = "script"
    SHOWN_FILE = "shown file"  # A picture or a recording on another host.
    LINKED_FILE = "linked file"
    FRAME = "frame"
    OLD_LINK = "old link"


def concerns_in(content: Element, url: str) -> Iterator[tuple[Concern, str, str]]:
    """Yield each concern with a few words that tell it, and a key that is equal for the same one on two pages."""
    for element in content.iter_elements(("form", "script", "canvas")):
        if element.tag == "canvas":
            yield Concern.SCRIPT, "a drawing on a canvas", ""
        elif element.tag == "script":
            yield from _script(element)
        elif controls := element.select(_CONTROLS):
            names = dict.fromkeys(each.attr("name") or each.attr("id") or each.tag for each in controls)
            yield Concern.FORM, (text := ", ".join(names)), key_of(re.sub(r"\d+", "", text))
    for control in content.select(f"a[href^='javascript:'][href*=PostBack], {_MORE}")[:20]:
        # What lies behind a pager is this page's own, however many pages have one.
        is_pager = "Page$" in (href := control.attr("href") or "") or "PostBack" not in href
        yield Concern.POSTBACK, squeeze(control.text), key_of(url if is_pager else href)


def _script(script: Element) -> Iterator[tuple[Concern, str, str]]:
    """Yield a concern if the script writes into the page, or is fetched from among its paragraphs, like a widget."""
    if (script.attr("type") or "").lower() not in _RUNNING:
        return
    if address := script.attr("src"):
        if "//" in address and any(node.text.strip() for node in script.next_siblings if not _is_script(node)):
            yield Concern.SCRIPT, address, ""
    elif _WRITES.search(code := script.text):
        yield Concern.SCRIPT, squeeze(code[:200]), key_of(re.sub(r"\d+|(?:\.\./)+", "", code))


def _is_script(node: object) -> bool:
    return isinstance(node, Element) and node.tag in ("script", "noscript", "style")
