"""What a URL, and the link to it, suggest before it is fetched: that it is a view of a page, and no page of its own.

A cue only means that the page is examined after it is fetched. A URL with none, such as `?id=7`, is always kept.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from turbohtml import Document

from pipelines.sdk import Item
from pipelines.websites.crawler.endless_series import DATED
from pipelines.websites.crawler.families import VERB, family_of, split_url

_ACTIONS = (
    r"edit|editor|revisions?|diffs?|annotate|blame|raw|print(?:able|er|view|page)?|pdf|export\w*|reply|backlinks?|refcount"
    r"|log[-_]?(?:in|on|out)|sign[-_]?(?:in|up|out)|(?:lost|reset|resend|forgot)[-_]?(?:password|pwd|pass)"
    r"|recent[-_]?changes|purge|delete|rename|prefs|mailto|sendmail|feed|rss2?|atom|rdf|backend|trackback"
)
# Real pages have these names too.
_WORDS = (
    r"history|compare|info|source|quote|register|search|recherche|suche|recent|changes|subscribe|create|upload|share"
)
ACTION = re.compile(rf"(?i){_ACTIONS}|component|json|xml|txt")
COMMAND_NAME = re.compile(r"(?i)action|act|do|op|cmd|task")
COMMAND = re.compile(rf"(?i){_WORDS}|index|media|admin|profile|comment|watch|attr|rc")
ACTION_NAME = re.compile(
    r"(?i)replytocom|reply_?to|oldid|diff|rev|revision|print(?:able|er)?|share|like_comment|feed"
    r"|redirect(?:_?to)?|return_?(?:to|url)|add[-_]to[-_]\w+|mobileaction"
)
WORD_NAME = re.compile(r"(?i)s|search\w*|recherche|keywords?|version|destination|return")
ORDER_NAME = re.compile(r"(?i)(?:\w+[-_])?(?:sort|order)(?:[-_]?(?:by|dir|order|field|key))?|dir|direction|tri\w*")
PAGER_NAME = re.compile(
    r"(?i).*(?:page|paged|seite|pagina|start|offset)(?:[-_]?(?:n[or]|num\w*|\d+))?|p|pg|debut\w*|from"
)
ID_OR_SIZE = re.compile(r"(?i)p|from|.*per[-_]?page")
LANGUAGE_NAME = re.compile(r"(?i)l|hl|lng|lang|language|locale")
ACTION_SEGMENT = re.compile(rf"(?i)(?:^|/)(?:wp-|user[-_]?)?({_ACTIONS}|{_WORDS})(?:\.[a-z]{{2,5}})?/?$")
TO_MISSING_PAGE = "a:is(.wikilink2, .missing, .nonexistent, .createlink, .createlinktext, .wikicreatelink, .redlink)"
SPECIAL_PAGE = re.compile(
    r"(?i)[/=](?:Special|Spezial|Spécial|Especial|Speciale|Speciaal|Specjalna|Speciální|Spesial|Speciel|Toiminnot|Özel"
    r"|Служебная|Спеціальна|特別|特殊|특수):([^/&?]+)"
)


@dataclass(slots=True)
class Cues:
    base: str  # The page that it may be a view of.
    family: str = ""  # The URLs that are judged together with it.
    action: bool = False  # Its query names an action, such as `do=edit`.
    special: bool = False  # It is one of a wiki's special pages.
    action_word: bool = False  # Its path ends in one, as a real page's may: `/about/history/`.
    missing: bool = False  # The link is marked as leading to a page that nobody has written.
    nofollow: bool = False
    added: frozenset[str] = frozenset()  # The parameters that it has beyond its base's.
    mentions: bool = False  # It names its base, as `/WhatLinksHere/Base` does.
    pagers: frozenset[str] = frozenset()  # Those of `added` that count pages.
    combines: tuple[str, ...] = ()  # Two or more filters or pagers that its base offers singly.
    among_pagers: bool = False  # Its base has several pagers.

    @property
    def is_strong(self) -> bool:
        return self.action or self.missing

    @property
    def weight(self) -> int:
        return 2 * self.is_strong + (self.action_word and not self.action) + self.nofollow + self.is_variant

    @property
    def is_variant(self) -> bool:
        return bool(self.added) or self.mentions

    @property
    def rests_on_the_link(self) -> bool:
        """Whether the cues come from the link alone, so that another link to the same URL may have none."""
        return not (self.is_strong or self.action_word or self.added)


def cues_of(url: str, origin: Mapping[str, Any]) -> Cues | None:
    """Return the cues of a linked URL, or None if it has none. `origin` tells how it was found."""
    if "embedded" in origin or "listed" in origin or "vouched" in origin or not (referrer := origin.get("referrer")):
        return None
    mark = origin.get("link")
    is_odd = mark or "?" in url or ":" in url[url.index("/", 8) :] or "%3A" in url
    if not (is_odd or ACTION_SEGMENT.match(url, url.rfind("/", 0, -1))):
        return None
    path, pairs = split_url(url)
    cues = Cues(
        origin.get("view_of", referrer), missing=mark == "missing" or "redlink=1" in url, nofollow=mark is not None
    )
    offered = origin.get("offers", ())
    # However such a URL was found, its base is the page with none of its pagers.
    if (
        len(counters := [name for name, value in pairs if _is_pager(name, value) and not ID_OR_SIZE.fullmatch(name)])
        > 1
    ):
        cues.base, offered = _without(url, lambda name, _: name in counters), counters
    cues.added = added_parameters(url, cues.base)
    cues.pagers = frozenset(name for name, value in pairs if name in cues.added and _is_pager(name, value))
    special = SPECIAL_PAGE.search(unquote(url))
    word = ACTION_SEGMENT.search(path) or next(filter(None, (ACTION_SEGMENT.search(value) for _, value in pairs)), None)
    orders = sorted(filter(ORDER_NAME.fullmatch, cues.added))
    actions = [f"Special:{special[1]}"] if special else sorted(filter(None, (_action(*pair) for pair in pairs)))
    actions = actions or ([] if cues.pagers else orders)
    cues.action, cues.special = bool(actions), bool(special)
    cues.action_word = word is not None or any(WORD_NAME.fullmatch(name) for name, _ in pairs)
    is_below = (
        (cues.nofollow or cues.action_word) and url.startswith(f"{cues.base.rstrip('/')}/") and cues.base.count("/") > 3
    )
    cues.mentions = not cues.added and (is_below or _mentions(path, pairs, cues.base))
    cues.combines = _combined(url, cues.base, [*offered, *orders, *cues.pagers] if orders else offered)
    cues.among_pagers = sum(PAGER_NAME.fullmatch(name) is not None for name in offered) > 1
    is_dated = any(DATED.search(f"?{name}={value}") for name, value in pairs if name in cues.added)
    if not cues.weight or (is_dated and not (cues.is_strong or cues.combines)):
        return None  # Calendars are judged in `endless_series`, which allows a run of empty months.
    cues.family = _family(url, cues, actions, word[1] if word else "")
    return cues


def added_parameters(url: str, base: str) -> frozenset[str]:
    """Return the names of the parameters by which the URL extends `base`: none, if it differs in any other way."""
    if "?" not in url or url.partition("?")[0] != base.partition("?")[0]:
        return frozenset()
    ours, theirs = set(split_url(url)[1]), set(split_url(base)[1])
    names = frozenset(name for name, _ in ours - theirs)
    return names if theirs <= ours and not any(map(LANGUAGE_NAME.fullmatch, names)) else frozenset()


def note_bases(page: Item, onward: Sequence[Item]) -> None:
    """Put into each link's origin the page whose URL it extends, and the filters and pagers which that offers."""
    queries = [each for each in onward if "?" in each.uri and "embedded" not in each.origin]
    added = {each.uri: added_parameters(each.uri, page.uri) for each in queries}
    offers = sorted({_stem(min(names)) for names in added.values() if len(names) == 1})
    base, its_offers = page.origin.get("view_of") or _without_actions(page.uri), page.origin.get("offers", ())
    for each in queries:
        beyond = added_parameters(each.uri, base) if base else frozenset()
        if base and beyond and (not added[each.uri] or _combined(each.uri, base, its_offers)):
            each.origin.update(view_of=base, offers=its_offers)
        elif added[each.uri]:
            each.origin.update(view_of=page.uri, offers=offers)


def marked_links(page: Document) -> dict[str, str]:
    """Return the links, as they are written, that are marked `nofollow` or as leading to a `missing` page."""
    return {
        (link.attr("href") or "").partition("#")[0]: "missing" if link.matches(TO_MISSING_PAGE) else "nofollow"
        for link in page.select(f"a[rel~=nofollow i], {TO_MISSING_PAGE}")
    }


def _combined(url: str, base: str, offers: Sequence[str]) -> tuple[str, ...]:
    """Return the base's filters and pagers that the URL uses, if it uses several, or one several times."""
    if not (offers and added_parameters(url, base)):
        return ()
    added = set(split_url(url)[1]) - set(split_url(base)[1])
    used = sorted(stem for name, _ in added if (stem := _stem(name)) in offers)
    return tuple(used) if len(used) > 1 else ()


def _stem(name: str) -> str:
    """Return a parameter's name without an index, since `f[0]` and `f[1]` are one filter."""
    return re.sub(r"\[\d*\]$", "", name)


def _is_pager(name: str, value: str) -> bool:
    return value.isdigit() and PAGER_NAME.fullmatch(name) is not None


def _action(name: str, value: str) -> str | None:
    if (VERB.fullmatch(name) and ACTION.fullmatch(value)) or (
        COMMAND_NAME.fullmatch(name) and COMMAND.fullmatch(value)
    ):
        return f"{name}={value}"
    return name if ACTION_NAME.fullmatch(name) else None


def _without_actions(url: str) -> str | None:
    """Return the URL of the page that this one acts on, if its query names both."""
    page = _without(url, _action)
    return page if page != url and "?" in page else None


def _without(url: str, is_dropped: Callable[[str, str], object]) -> str:
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_dropped(*pair.partition("=")[::2]))
    return f"{address}?{kept}" if kept else address


def _mentions(path: str, pairs: list[tuple[str, str]], base: str) -> bool:
    base_path, base_pairs = split_url(base)
    names = {value for _, value in base_pairs} or {unquote(base_path).rstrip("/").rpartition("/")[2], base_path, base}
    ours = {value.replace(" ", "_") for _, value in pairs} | {unquote(path).rstrip("/").rpartition("/")[2]}
    return path != base_path and any(len(name) > 2 and name.replace(" ", "_") in ours for name in names)


def _family(url: str, cues: Cues, actions: list[str], word: str) -> str:
    """Return the name of the URLs that are judged together: those with the same cues, or the same action."""
    if cues.combines and not actions:
        return f"{family_of(cues.base.partition('?')[0])} with {cues.combines if len(cues.combines) == 2 else 'many'}"
    family = " ".join(actions) or family_of(url)
    if word and not actions and "?" not in url:
        family = family_of(url[: url.rindex(word)].rpartition("/")[0] + "/")
    flags = ("missing",) if actions else ("missing", "nofollow", "is_variant")
    return " ".join((family, "" if actions else word, *(flag for flag in flags if getattr(cues, flag))))
