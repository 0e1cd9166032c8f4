"""Deciding which pages to draw, and putting what was drawn in the place of what was fetched."""

from __future__ import annotations

from functools import partial
from html import escape

from pipelines.sdk import Item, Source
from pipelines.websites.crawler.browser.chromium import INSTALL, BrowserEndedError, BrowserError, find_chromium
from pipelines.websites.crawler.browser.comparing import adds_content, kind_of
from pipelines.websites.crawler.browser.gate import Gate
from pipelines.websites.crawler.browser.menus import Menus
from pipelines.websites.crawler.browser.tab import HTML, MAX_UNFOLDINGS, Tab
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.detection import is_javascript_shell, visible_text
from pipelines.websites.crawler.drawing import MENUS_COPIED
from pipelines.websites.crawler.routes import PARAMETER, as_crawled

# Why a page was drawn. In the report, these follow a number of pages.
EMPTY = "empty without scripts"
ADDED = "with content or links that scripts add"
REDIRECTED = "redirected by a script"
ALWAYS = "because scripts is set to always"

SAMPLES = 2  # Of each kind of page.
NEEDED = -1  # In place of a kind's count of idle samples, once one of them has added content.
MAX_IDLE_SAMPLES = 40  # After this many that added nothing, a new kind gets no sample unless its page is empty.
THIN = 30  # A page with fewer words has no content to speak of.
MAX_PAGES_A_BROWSER = 100  # Chromium grows with each page, so it is then started anew.


class Scripts:
    """Draws pages for one worker. The browser starts when it is first needed, and workers share their samples."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._menus = Menus(crawl)
        self._tab: Tab | None = None
        self._pages = 0
        self._needs: dict[str, bool] = {}  # By kind, once that is settled.

    def close(self) -> None:
        if self._tab:
            self._tab.close()
        self._tab, self._pages = None, 0

    def run(self, page: Item, *, as_stranger: bool = False) -> None:
        """Draw a fetched page if it may need that. Its origin then says why it was `drawn`, and any `script_note`."""
        always = self._crawl.options["scripts"] == "always" or as_stranger
        if (kind := kind_of(page)) is None and not always:
            return
        empty = PARAMETER in page.uri or is_javascript_shell(page.html)
        if not (empty or always or self._may_need(kind)):
            return
        is_sample = not (empty or always or self._needs.get(kind or ""))
        if is_sample and self._menus.copy_to(page):
            return
        if not (program := find_chromium()):
            if empty or always:
                page.origin["script_note"] = f"Its scripts were not run. {INSTALL}."
            return
        gate = Gate(self._crawl, page.uri, as_stranger=as_stranger)
        draw = partial(self._draw, program, page, gate, EMPTY if empty else ALWAYS if always else "", is_sample)
        try:
            try:
                reason = draw()
            except BrowserEndedError:  # It may have been killed, so the page gets a second one.
                self.close()
                reason = draw()
        except BrowserError as error:
            self.close()
            reason, gate.refusal = "", f"{error}, so it was taken as the server sent it."
        if reason:
            page.origin["drawn"] = reason
        stayed_empty = empty and reason != REDIRECTED and _word_count(page) < THIN
        if note := gate.refusal or (gate.blocked if stayed_empty else ""):
            page.origin["script_note"] = note
            self._crawl.log.warning("%s: %s", page.uri, note)
        if kind and is_sample and MENUS_COPIED not in page.origin:
            self._count(kind, needed=bool(reason))

    def _draw(self, program: str, page: Item, gate: Gate, reason: str, is_sample: bool) -> str:
        """Return why the page was replaced by its drawing, or nothing if it was not."""
        if self._pages >= MAX_PAGES_A_BROWSER:
            self.close()
        self._tab = self._tab or Tab(program, self._crawl)
        self._pages += 1
        cookies = [] if gate.as_stranger else list(self._crawl.session.cookies)
        drawing = self._tab.draw(page.uri, Source(page.content, page.content_type), gate, cookies)
        if drawing.redirect:
            # A page that has content keeps it: its script may only send some visitors elsewhere.
            if _word_count(page) >= THIN:
                return ""
            target = escape(as_crawled(drawing.redirect))
            drawing.markup, reason = f'<!DOCTYPE html><meta http-equiv="refresh" content="0;url={target}">', REDIRECTED
        source = Source(drawing.markup.encode(), HTML)
        drawn = Item(page.uri, *source)
        if reason == EMPTY and not (drawn.html.select_one("body :is(a, img, iframe)") or _word_count(drawn) > 1):
            return ""
        if not reason and not adds_content(page, drawn):
            return ""
        if drawing.cut_short and not gate.refusal:
            gate.refusal = f"It had more to load, beyond the limit of {MAX_UNFOLDINGS} rounds or of time."
        if is_sample and not (reason or gate.refusal) and self._menus.sample(page, drawn, gate):
            return ""
        page.source = source
        page.replace(*source)
        return reason or ADDED

    def _may_need(self, kind: str | None) -> bool:
        """Return whether this kind of page may need drawing. A CMS that has a reader sends its content whole."""
        if kind is None or self._crawl.reading:
            return False
        if kind not in self._needs:
            idle = self._crawl.shared.get("samples") or {}
            if idle.get(kind) == NEEDED:
                self._needs[kind] = True
            elif idle.get(kind, 0) >= SAMPLES or sum(max(0, count) for count in idle.values()) >= MAX_IDLE_SAMPLES:
                self._needs[kind] = False
        return self._needs.get(kind, True)

    def _count(self, kind: str, *, needed: bool) -> None:
        """Count a sample for all workers. One that added no content is idle."""

        def add(idle: dict[str, int] | None) -> dict[str, int]:
            count = (idle := idle or {}).get(kind, 0)
            return idle | {kind: NEEDED if needed or count == NEEDED else count + 1}

        self._crawl.shared.update("samples", add)


def _word_count(page: Item) -> int:
    return len(visible_text(page.html).split())
