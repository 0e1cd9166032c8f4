"""Leaving out what a CMS makes besides content: views and actions of pages, combined filters, unwritten pages.

A URL with cues is fetched as a sample, and weighed by what its page says and adds. No one sign is enough: a wiki marks
its new pages `noindex`, and many sites give every page of an article the first one's canonical link. Once several
samples of a family in a row were neither content nor the way to any, its other members are left out unfetched.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pipelines.http.messages import FetchError
from pipelines.sdk import Item
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.cues import Cues
from pipelines.websites.crawler.detection import words_of
from pipelines.websites.crawler.evidence import Contents, Seen, canonical_of, robots_of, says_unwritten
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.redirects import RedirectChain

VIEW = "A view or action of a page, such as edit, history, print, login or search"
COMBINATION = "A combination of filters or pagers that shows nothing new"
INNER_LIST = "A further page of a list within a page"
REPEAT = "The same page under another query"
UNWRITTEN = "A page that does not exist yet"
FEED = "A feed"

STRONG_SAMPLES = 3
WEAK_SAMPLES = 12
TRUSTED_AFTER = 25  # A family with this many real pages is not counted any more.
ENOUGH = 3  # The weight of cues and signs at which a page is left out.
FEW_WORDS = 12
WORDS_IN_A_TEASER = 60
RECOUNT_EVERY = 0.5
NOINDEX = "meta[name=robots i][content*=noindex i]"
FEED_START = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
COMMENT_PAGER = re.compile(r"(?i)comment|^cpage$")


class Tally(NamedTuple):
    real: int = 0
    barren: int = 0  # The latest samples in a row that were no content and led to none.
    reason: str = ""


class FamilyJudge:
    """Judges pages and their families for one worker. All the job's workers share the tallies."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl, self._seen = crawl, crawl.memory(Seen)
        self._tallies: dict[str, tuple[float, Tally]] = {}
        self._bases: dict[str, Contents] = {}

    def verdict(self, cues: Cues) -> str | None:
        """Return why the URL's family is left out, if it is. Each real page in it calls for more samples."""
        real, barren, reason = self._tally(cues.family)
        samples = STRONG_SAMPLES if cues.is_strong or reason in (COMBINATION, INNER_LIST) else WEAK_SAMPLES
        return reason if barren >= samples * (1 + real) and real < TRUSTED_AFTER else None

    def count(self, cues: Cues, reason: str | None, *, fruitful: bool = False) -> None:
        """Count a sample: real if there is no `reason` to leave it out, and `fruitful` if it led to unknown pages."""

        def add(saved: tuple[int, int, str] | None) -> list[object]:
            real, barren, earlier = saved or Tally()
            return [real + (not reason), barren + 1 if reason and not fruitful else 0, reason or earlier]

        if self._tally(cues.family).real < TRUSTED_AFTER:
            saved = self._crawl.shared.update(f"family {cues.family}", add)
            self._tallies[cues.family] = time.monotonic(), Tally(*saved)

    def weigh(self, item: Item, cues: Cues | None) -> Exchange[str | None]:
        """Return why a fetched item is no content, or None if it may be."""
        if not item.is_page:
            return self._weigh_file(item, cues) if cues else None
        if (cues or item.html.select_one(NOINDEX)) and "referrer" in item.origin and self._is_unwritten(item, cues):
            return UNWRITTEN
        if not cues or (self._tally(cues.family).real >= TRUSTED_AFTER and not (cues.is_strong or cues.combines)):
            return None
        if cues.combines and len({re.sub(r"\d", "", name) for name in cues.combines}) == 1 and len(cues.pagers) > 1:
            return COMBINATION  # Such as `list-1-page` with `list-2-page`: each list's pages are reached singly.
        if (base := (yield from self._base(cues.base))) is None:
            return None
        page = Contents.of(item, cues.base)
        news = self._seen.news(item.uri, page, cues.base, base)
        is_further_page = not cues.is_strong and (cues.combines or cues.pagers)
        reason = (self._weigh_further_page if is_further_page else self._weigh_view)(item, cues, page, base, news)
        if not reason:
            self._seen.remember(item.uri, cues.base, news)
        return reason

    def _tally(self, family: str) -> Tally:
        counted_at, tally = self._tallies.get(family, (-RECOUNT_EVERY, Tally()))
        if time.monotonic() - counted_at >= RECOUNT_EVERY:
            tally = Tally(*self._crawl.shared.get(f"family {family}") or ())
            self._tallies[family] = time.monotonic(), tally
        return tally

    def _is_unwritten(self, page: Item, cues: Cues | None) -> bool:
        marked = (cues and cues.nofollow) or "noindex" in robots_of(page)
        return bool(marked) and says_unwritten(page.html) and canonical_of(page) != page.uri

    def _weigh_file(self, file: Item, cues: Cues) -> str | None:
        if not (cues.action or cues.action_word):
            return None
        if FEED_START.search(file.raw[:1000]):
            is_main = file.origin["referrer"] == self._crawl.scope.landing and "comment" not in file.uri
            return FEED if self._crawl.site_info.get("migrating") and not is_main else None
        offered = "attachment" in file.origin["headers"].get("content-disposition", "")
        signs = cues.nofollow + ("noindex" in robots_of(file)) + (file.media_type == "text/plain") - offered
        return VIEW if cues.action and signs > 0 and (cues.is_variant or file.media_type == "text/plain") else None

    def _weigh_further_page(
        self, item: Item, cues: Cues, page: Contents, base: Contents, news: list[str]
    ) -> str | None:
        """Return why a pager's or a combination's page is no content. One with new text is usually content."""
        is_list = base.title <= page.title and _lists_links(page, base, news)
        if cues.combines:
            is_marked = cues.nofollow or self._defers(item) or len(cues.combines) > 2
            return COMBINATION if is_list or not news or (is_marked and base.title == page.title) else None
        keeps_the_rest = _length(base.lines & page.lines) > _length(base.lines) / 2
        inner = cues.among_pagers and not any(map(COMMENT_PAGER.search, cues.pagers)) and self._defers(item)
        return INNER_LIST if inner and (not news or (is_list and keeps_the_rest)) else None

    def _weigh_view(self, item: Item, cues: Cues, page: Contents, base: Contents, news: list[str]) -> str | None:
        usual = self._crawl.site_info.get("usual", {})
        canonical = canonical_of(item)
        is_copy = not news and page.lines <= base.lines | {line for line in page.lines if not words_of(line)}
        form = (page.has_password and not base.has_password) or (page.has_editor and not base.has_editor)
        signs = len(robots_of(item).difference(usual.get("robots", ()))) + self._defers(item)
        if cues.is_strong:
            name = base.title.difference(usual.get("title", ()))
            signs += form + (not news) + (cues.is_variant and bool(name) and name <= page.title)
            signs += canonical is None and bool(usual.get("canonical"))
            if signs and cues.weight + signs - (canonical == item.uri) >= ENOUGH:
                return cues_reason(cues)
            return None
        if cues.added and is_copy and page.links <= base.links:
            return REPEAT if signs or cues.nofollow else None
        if cues.action_word and page.has_password and not base.has_password:
            return VIEW
        signs += cues.action_word and (form or (is_copy and bool(page.lines) and page.links <= base.links))
        # New content outweighs nearly all, above all where a parameter may well be what chooses it.
        has_content = _length(news) > FEW_WORDS or not page.media <= base.media
        doubts = has_content * (3 if cues.added else 2) + (canonical == item.uri)
        return (
            VIEW if signs and (cues.action_word or cues.is_variant) and cues.weight + signs - doubts >= ENOUGH else None
        )

    def _defers(self, page: Item) -> bool:
        """Return whether its canonical link names another page. Some sites name their home page on every page."""
        canonical = canonical_of(page)
        if canonical is None or canonical == self._crawl.scope.landing:
            return False
        return self._crawl.scope.at_home(self._crawl.clean(canonical)) != page.uri

    def _base(self, url: str) -> Exchange[Contents | None]:
        """Return the page to compare with. It is fetched again only if the pipeline has not stored it."""
        if url not in self._bases:
            stored = next(self._crawl.job.project.load([url]), None)
            source = stored and stored.source
            if not source:
                with suppress(FetchError):
                    chain = RedirectChain(self._crawl, url)
                    yield from chain.make(lambda hop: True)
                    source = chain.source() if chain.response and chain.response.ok else None
            if not source or not (page := Item(url, *source)).is_page:
                return None
            if len(self._bases) > 100:
                self._bases.clear()
            self._bases[url] = Contents.of(page, url)
        return self._bases[url]


def cues_reason(cues: Cues) -> str:
    """Return the reason for leaving out what has strong cues."""
    return UNWRITTEN if cues.missing else VIEW


def _lists_links(page: Contents, base: Contents, news: list[str]) -> bool:
    """Return whether what the page adds to its base is a list of other pages."""
    links = page.links - base.links
    return bool(page.headlines - base.headlines) or (len(links) > 2 and _length(news) < WORDS_IN_A_TEASER * len(links))


def _length(lines: Iterable[str]) -> int:
    return sum(len(line.split()) for line in lines)
