"""Turning the addresses that a crawl finds into items to fetch, or into omissions to report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipelines.html import references
from pipelines.http.messages import FetchError
from pipelines.http.urls import folder_of, origin_of, resolve, resolve_plain
from pipelines.sdk import Item, Skip
from pipelines.sdk.markup import parse_html
from pipelines.websites.crawler import traps
from pipelines.websites.crawler.crawl import LOGOUT, Crawl
from pipelines.websites.crawler.cues import Cues, cues_of, marked_links, note_bases
from pipelines.websites.crawler.detection import is_javascript_shell, visible_text
from pipelines.websites.crawler.endless_series import Series
from pipelines.websites.crawler.extras import extras_in, icons_in
from pipelines.websites.crawler.family_judge import FamilyJudge
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.login_form import logout_links
from pipelines.websites.crawler.other_hosts import media_among
from pipelines.websites.crawler.redirects import probe
from pipelines.websites.crawler.scope import names_a_file

TOO_DEEP = "Deeper than max_depth"
MAX_FOLDERS_REMEMBERED = 2000
FEW_LINKS = 3


class Frontier:
    """Finds the URLs that items lead to. It drops those that this worker has seen, far faster than the engine would."""

    def __init__(self, crawl: Crawl) -> None:
        self._crawl, self._series = crawl, crawl.memory(Series)
        self._offered: set[str] = set()
        self.judge = FamilyJudge(crawl)
        # References as they are written that need no second look: by folder or origin, and whether they are embedded.
        self._settled: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)

    def admit(self, url: str, origin: dict[str, Any]) -> Item | None:
        """Return an item for an address from a list, unless it is known or left out."""
        url = self._crawl.clean(url)
        if url in self._offered or self._refuses(url, origin.get("referrer", ""), anywhere="listed" in origin):
            return None
        self._offered.add(url)
        return Item(url, origin=origin)

    def expand(self, item: Item) -> list[Item]:
        """Return the new items that a loaded one leads to."""
        self._offered.add(item.uri)
        if (found := self._references(item)) is None:
            return []
        encoding = item.html.encoding if item.is_page else None
        base = found.base_url(item.uri, encoding)
        if found.refresh and (url := resolve(base, found.refresh, encoding)):
            item.origin["refresh"] = {"seconds": found.refresh_seconds, "url": self._crawl.clean(url)}
        if self._crawl.credentials.given and item.is_page:
            for reference in logout_links(item.html) & found.linked:
                found.linked.remove(reference)
                if url := resolve(base, reference, encoding):
                    self._offered.add(url := self._crawl.clean(url))
                    self._crawl.job.omit(url, LOGOUT, item.uri)
        if self._crawl.site_info.get("migrating"):
            self._drop_extras(item, found, base, encoding)

        assets = dict.fromkeys(self._new(found.embedded, base, encoding, item.uri, embedded=True))
        onward = assets | dict.fromkeys(self._new(found.linked, base, encoding, item.uri, embedded=False))
        origin = {"referrer": item.uri, "depth": item.origin.get("depth", 0) + 1}
        for url, reason in self._dead_ends(item, found, onward, assets, origin).items():
            self._withdraw(url, reason, item)
            del onward[url]
        self._offered.update(onward)
        items = [Item(url, origin=origin | {"embedded": True} if url in assets else origin.copy()) for url in onward]
        if item.is_page and self._crawl.site_info.get("migrating") and self._crawl.site_info.get("other_hosts"):
            items += self._borrowed(item, found, base, origin)
        if len(onward) > len(assets) and item.is_page and self._crawl.options["detect_traps"]:
            return self._without_closed_families(item, items, base, encoding)
        return items

    def cues(self, item: Item) -> Cues | None:
        return cues_of(item.uri, item.origin) if self._crawl.options["detect_traps"] else None

    def follow(self, item: Item) -> Exchange[None]:
        """Put a loaded item's new links into its `found`, except the rest of an endless series.

        Raises `Skip` for a view or action of a page. On a recrawl, it also does for an empty page of an endless series
        that earlier crawls did not reach.
        """
        crawl, cues = self._crawl, self.cues(item)
        if crawl.options["detect_traps"] and (reason := (yield from self.judge.weigh(item, cues))):
            self._pass_through(item, cues, reason)
            raise Skip(reason)
        if cues:
            self.judge.count(cues, None)
        onward = self.expand(item)
        if not (item.is_page and crawl.options["detect_traps"] and "referrer" in item.origin):
            item.found.extend(onward)
            return
        run, ends, trap = yield from self._series.judge(item, onward, self._probe)
        for url, reason in ends.items():
            self._withdraw(url, reason, item)
        item.found.extend([each for each in onward if each.uri not in ends] if ends else onward)
        for each in item.found if run else ():
            each.origin["empty_run"] = run
        if trap and run > 1 and crawl.site_info["recrawl"] and not any(crawl.job.project.load([item.uri], hidden=True)):
            raise Skip(trap)

    def _pass_through(self, item: Item, cues: Cues | None, reason: str) -> None:
        """Follow the links of a page that is left out. Those to views are followed only if others lead to new pages."""
        onward = {each.uri: (each, self.cues(each)) for each in self.expand(item)}
        own = cues and cues.family
        siblings = {url for url, (_, theirs) in onward.items() if theirs and theirs.family == own}
        machinery = {url for url, (_, theirs) in onward.items() if theirs and (theirs.is_strong or theirs.combines)}
        assets = {url for url, (each, _) in onward.items() if "embedded" in each.origin}
        fruitful = bool(self._crawl.job.unmet(onward.keys() - siblings - machinery - assets))
        for url, (each, _) in onward.items():
            if url in assets or (url in machinery and url not in siblings and not fruitful):
                self._withdraw(url, reason, item)
            else:
                item.found.append(each)
        if cues:
            self.judge.count(cues, reason, fruitful=fruitful)

    def _without_closed_families(self, page: Item, onward: list[Item], base: str, encoding: str | None) -> list[Item]:
        """Note how each link was found, and leave out those whose families have been judged."""
        note_bases(page, onward)
        written = marked_links(page.html).items()
        marks = {self._crawl.clean(url): mark for link, mark in written if (url := resolve(base, link, encoding))}
        kept = []
        for each in onward:
            if each.uri in marks:
                each.origin["link"] = marks[each.uri]
            if not (cues := self.cues(each)) or not (reason := self.judge.verdict(cues)):
                kept.append(each)
            elif cues.rests_on_the_link:
                self._withdraw(each.uri, reason, page)
            else:
                self._crawl.job.omit(each.uri, reason, cues.base)
        return kept

    def _borrowed(self, page: Item, found: references.References, base: str, origin: dict[str, Any]) -> Iterator[Item]:
        """Yield the pictures and files that a page embeds from other hosts."""
        crawl = self._crawl
        for url in sorted(
            filter(None, (resolve(base, reference) for reference in media_among(found.embedded, page.html)))
        ):
            if url not in self._offered and crawl.scope.is_foreign(url):
                self._offered.add(url)
                if not crawl.skip_reason(url, anywhere=True, borrowed=True):
                    yield Item(url, origin=origin | {"embedded": True, "borrowed": True})

    def _drop_extras(self, page: Item, found: references.References, base: str, encoding: str | None) -> None:
        is_start = page.uri == self._crawl.scope.landing
        extras = extras_in(page.html, keep_feed=is_start) if page.is_page else icons_in(found.embedded)
        for reference, reason in extras.items():
            found.linked.discard(reference)
            found.embedded.discard(reference)
            url = resolve(base, reference, encoding)
            if url and (url := self._crawl.clean(url)) not in self._offered and not self._crawl.scope.is_foreign(url):
                self._crawl.job.omit(url, reason, page.uri)

    def _withdraw(self, url: str, reason: str, referrer: Item) -> None:
        """Leave a URL out, but forget it, since a link from another page may still be followed."""
        self._crawl.job.omit(url, reason, referrer.uri)
        self._offered.discard(url)
        self._settled.clear()

    def _probe(self, url: str) -> Exchange[tuple[str, set[str]]]:
        crawl = self._crawl
        with suppress(FetchError):
            if crawl.robots_allow(url) and (page := (yield from probe(crawl, url))):
                found = references.in_page(page.html)
                base = found.base_url(page.uri, encoding := page.html.encoding)
                targets = (resolve(base, link, encoding) for link in found.linked | found.embedded)
                unknown = {crawl.clean(target) for target in targets if target} - {page.uri} - self._offered
                return visible_text(page.html), unknown
        return "", set()

    def _references(self, item: Item) -> references.References | None:
        if item.is_page:
            found = references.in_page(item.html, item.content)
            if refresh := item.origin.get("headers", {}).get("refresh"):
                found.add_refresh(refresh)
            if len(found.linked) <= FEW_LINKS and not found.refresh:
                found.linked |= references.in_scripts(item.html)
                if "javascript_shell" not in item.metadata and is_javascript_shell(item.html):
                    item.metadata["javascript_shell"] = True
                    self._crawl.log.warning("%s is an empty shell, which only its scripts would fill.", item.uri)
            return found
        if not isinstance(item.raw, bytes):
            return None
        if item.media_type == "text/css" or (item.media_type == "text/plain" and item.uri.endswith(".css")):
            return references.in_stylesheet(item.text)
        return references.in_page(parse_html(item.content)) if item.media_type == "image/svg+xml" else None

    def _new(
        self, written: set[str], base: str, encoding: str | None, referrer: str, *, embedded: bool
    ) -> Iterator[str]:
        """Yield the new URLs in a fixed order, so that a crawl with a budget takes the same pages each time."""
        if len(self._settled) > MAX_FOLDERS_REMEMBERED:
            self._settled.clear()
        folder = folder_of(base)
        in_folder, on_site = self._settled[folder, embedded], self._settled[origin_of(base), embedded]
        for reference in sorted(written - in_folder - on_site):
            if reference.startswith("data:") or (not reference and base == referrer):
                continue
            # The page itself decides what a bare query means, and its encoding what other queries do.
            if reference and reference[0] != "?" and (reference.isascii() or "?" not in reference):
                (on_site if reference.startswith(("/", "http://", "https://")) else in_folder).add(reference)
            url = resolve_plain(folder, reference) or resolve(base, reference, encoding)
            if url is None or url in self._offered:
                continue
            url = self._crawl.clean(url)
            if url not in self._offered and not self._refuses(url, referrer, anywhere=embedded):
                yield url

    def _refuses(self, url: str, referrer: str, *, anywhere: bool) -> bool:
        if reason := self._crawl.skip_reason(url, anywhere=anywhere or names_a_file(url)):
            self._crawl.job.omit(url, reason, referrer)
        return reason is not None

    def _dead_ends(
        self,
        item: Item,
        found: references.References,
        onward: dict[str, None],
        assets: dict[str, None],
        origin: dict[str, Any],
    ) -> dict[str, str]:
        """Return the URLs not to follow from this page, with reasons. What its links must know goes into `origin`."""
        options = self._crawl.options
        ends: dict[str, str] = {}
        if options["detect_traps"] and item.is_page:
            referrer = item.origin.get("referrer") or item.uri
            origin["referrer_checksum"] = item.origin.get("checksum", 0)
            if referrer != item.uri and traps.echoes(item.uri, referrer, found.linked):
                origin["echoes"] = item.origin.get("echoes", 0) + 1
                is_copy = item.origin.get("referrer_checksum") == origin["referrer_checksum"]
                if is_copy or origin["echoes"] >= traps.MAX_ECHOES:
                    folder = folder_of(item.uri)
                    ends |= {url: traps.REPEATING_PATH for url in onward if url.startswith(folder)}
        if options["max_depth"] is not None and origin["depth"] > options["max_depth"]:
            ends |= {url: TOO_DEEP for url in onward if url not in assets and not names_a_file(url)}
        return ends
