"""A stored page made fit for a sandboxed frame: one file, with nothing in it that runs, fetches or leads elsewhere.

Such a frame sends no cookie, so the project's stylesheets and pictures are embedded in the page.
"""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from html import escape
from typing import Protocol
from urllib.parse import urldefrag, urljoin

import nh3
from turbohtml import Document, Element, Text, parse

from pipelines.html.page import body_of
from pipelines.http.urls import resolve
from pipelines.sdk import Item

MAX_BYTES, MAX_FILES = 20_000_000, 5000
PLAIN_STYLE = """
body { max-width: 52rem; margin: 1.5rem auto; padding: 0 1.25rem; font: 15px/1.55 system-ui, sans-serif; color: #222 }
img { max-width: 100%; height: auto } pre { white-space: pre-wrap } a { color: #2459cf }
table { border-collapse: collapse } td, th { padding: .2rem .5rem; vertical-align: top }
"""
# In the page itself, since one that is given to a frame as `srcdoc` has no headers.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
_NOTHING = "data:,"
_SHEETS = "style, link[rel~=stylesheet i]:not([rel~=alternate i])"
_REMOVED = """script, style, link, title, base, meta, template, iframe, frame, object, embed, applet, audio, video,
    source, track, foreignObject, animate, set"""
_REMOVED_ATTRIBUTES = re.compile(r"on.*|srcset|autofocus|target|download|ping|(form)?action")
_IMPORT = re.compile(r"""@import\s+(?:url\(\s*)?["']?([^"')\s;]+)[^;]*;?""", re.IGNORECASE)
_NOT_EMBEDDED = re.compile(r"@font-face\s*\{[^}]*\}|(?:-webkit-)?image-set\((?:[^()]|\([^()]*\))*\)", re.IGNORECASE)


class Files(Protocol):
    """Where a page's stylesheets and pictures are, such as a project."""

    def load(self, uris: Iterable[str]) -> Iterator[Item]: ...


class Preview:
    """Makes one page, and embeds stored files in it until `room` bytes or `MAX_FILES` references are used up."""

    def __init__(self, files: Files, uri: str, room: int = MAX_BYTES) -> None:
        self._stored = cache(lambda *uris: next(files.load(uris), None))
        self.uri, self.room, self.references_left = uri, room, MAX_FILES

    def plain(self, markup: str) -> str:
        """Return the page's text, structure and pictures in a plain style, in place of its own."""
        page = parse(markup)
        for name, selector in (("style", "[style]"), ("href", "a[href]")):
            for element in page.select(selector):
                del element.attrs[name]
        page.remove(_SHEETS)
        return self.styled(page.html, PLAIN_STYLE)

    def styled(self, markup: str, css: str = "") -> str:
        """Return the page as its own stylesheets show it, with `css` after them."""
        page = parse(markup)
        stated = page.select_one("base[href]")
        base = _absolute(self.uri, (stated.attr("href") or "") if stated else "")
        sheets = [
            (element.attr("media") or "all", *sheet)
            for element in page.select(_SHEETS)
            for sheet in self._with_imports(_rules_of(element), base, [])
        ]
        body = self._body(page, base)  # The content's pictures get room before the stylesheets' backgrounds do.
        styles = [_style(self._with_pictures(rules, origin), media) for media, rules, origin in sheets]
        doctype = "<!DOCTYPE html>" if "<!doctype" in markup[:1000].lower() else ""  # Old layouts need quirks mode.
        head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        head += "".join(["<title>Preview</title>", *styles, _style(css)])
        return f"{doctype}{_start_tag(page.select_one('html') or Element('html'))}<head>{head}</head>{body}"

    def lead(self, link: Element, reference: str, url: str) -> None:
        """Give a link somewhere to go, in place of the URL that it had. Here, none leads anywhere."""

    def _body(self, page: Document, base: str) -> str:
        page.remove(_REMOVED)
        for element in page.select("*"):
            for name in list(filter(_REMOVED_ATTRIBUTES.fullmatch, element.attrs)):
                del element.attrs[name]
        links = [(link, link.attr("href") or "") for link in page.select("a[href], area[href]")]
        for link, _ in links:
            link.attrs["href"] = "#"
        page.rewrite_links(lambda reference: self._picture(base, reference))
        for link, reference in links:
            self.lead(link, reference, _absolute(base, reference))
        body = body_of(page)
        elements = list(body.iter_elements())
        # Read back as a browser would, since markup can turn into other elements when it is parsed again.
        markup = nh3.clean(
            body.inner_html,
            tags={element.tag for element in elements} - {"noscript"},
            attributes={"*": {name for element in elements for name in element.attrs}},
            url_schemes={"data"},
            link_rel=None,
        )
        return _start_tag(body) + markup

    def _with_imports(self, css: str, base: str, importers: list[str]) -> Iterator[tuple[str, str]]:
        """Yield the rules of each stylesheet that these import, and then these, each with its own address."""
        for reference in _IMPORT.findall(css) if len(importers) < 10 else ():
            if (sheet := self._take(base, reference, "text/css")) and sheet.uri not in importers:
                yield from self._with_imports(sheet.text, sheet.uri, [*importers, sheet.uri])
        if rules := _IMPORT.sub("", css).strip():
            yield rules, base

    def _with_pictures(self, css: str, base: str) -> str:
        style = Element("style", None, [Text(_NOT_EMBEDDED.sub("", css))])
        style.rewrite_links(lambda reference: self._picture(base, reference))
        return style.text

    def _picture(self, base: str, reference: str) -> str:
        if reference.startswith(("data:image/", "#")):
            return reference
        picture = self._take(base, reference, r"image/[\w.+-]+")
        return f"data:{picture.media_type};base64,{b64encode(picture.content).decode()}" if picture else _NOTHING

    def _take(self, base: str, reference: str, media_types: str) -> Item | None:
        self.references_left -= 1
        if self.references_left < 0:
            return None
        uri = _absolute(base, reference.strip())
        item = self._stored(uri, resolve(base, reference.strip()) or uri)
        if not (item and re.fullmatch(media_types, item.media_type) and item.size <= self.room):
            return None
        self.room -= item.size
        return item


def _absolute(base: str, reference: str) -> str:
    """Resolve a reference against any URI, since a stored page need not have come from the web."""
    with suppress(ValueError):
        return urldefrag(urljoin(base, reference)).url
    return reference


def _rules_of(sheet: Element) -> str:
    return sheet.text if sheet.tag == "style" else f'@import "{(sheet.attr("href") or "").replace(" ", "%20")}";'


def _style(css: str, media: str = "all") -> str:
    return f'<style media="{escape(media)}">' + css.replace("</", "<\\/") + "</style>"


def _start_tag(element: Element) -> str:
    return Element(element.tag, {name: element.attr(name) or "" for name in element.attrs}).html.rpartition("</")[0]
