"""Pages whose URLs differ only in their numbers: telling a calendar, which has no end, from an archive, which has.

Similar pages prove nothing, since 5,000 price lists may share every word. So the site is asked for a made-up member
far beyond any real one. The series is endless only if that is a page too, and links to a further one. A page of such a
series is empty if it says no more than the made-up one.
"""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from pipelines.http.urls import origin_of
from pipelines.sdk import Item
from pipelines.websites.crawler.detection import visible_text
from pipelines.websites.crawler.fetcher import Exchange
from pipelines.websites.crawler.scope import names_a_file

CALENDAR = "Trap: an endless calendar"
SERIES = "Trap: an endless series of pages with nothing new"

EMPTY_DATES = 48
EMPTY_RUN = 200
UNREAD_RUN = 20  # Reading a page's words is slow, and most runs end sooner than this by themselves.
DEEPEST = 25_000  # For an endless series that cannot be shown to be so.
MAX_WORDS_REMEMBERED = 200_000
ASK_AT = (1, 8, 64, 512, 4096)  # A refusal may be temporary, so the probe is repeated, ever more rarely.
FAR_NUMBERS = 10_000_000
FAR_DATES = 50_000  # As months from now, this is still a year of four digits.
FIRST_YEAR = 1900

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
INTEGER = re.compile(r"(?:(?<=[=/])-)?\d+")
NUMBER = re.compile(rf"(?i)(?<![a-z]){MONTH}(?![a-z])|{INTEGER.pattern}")
DATED = re.compile(
    r"(?i)(?<!\d)(?:19|2\d)\d\d(?:[-/_.]|%2F)(?:0?[1-9]|1[0-2]|" + MONTH + r")(?!\d)"
    r"|(?<!\d)(?:19|2\d)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?!\d)"
    r"|(?:(?:year|month|week|day|date)[\w%]*[=/]|[?&;](?:y|yr|m|mo|ym)=)-?\d"
    r"|(?:[ck]alend[ae]r|agenda|diary)\D*\d"
)
YEAR = re.compile(r"(?<![\d:])(?<!id=)(?:1[89]|2\d)\d\d(?=(?:[01]\d(?:[0-3]\d)?)?(?!\d))")
SAYS_YEAR = re.compile(r"(?i)year|\byr?=|[ck]alend")
WORD = re.compile(r"(?<!\w)[^\W\d]+(?!\w)")
DATE_WORD = re.compile(rf"(?i){MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?")
FIGURE = re.compile(r"[1-9][\d.,:/-]+\d")  # Longer than the number of a day or a week.

Probe = Callable[[str], Exchange[tuple[str, set[str]]]]
"""Fetches a made-up URL, and gives the text of its page and the unknown URLs that it leads to, if it has one."""


@dataclass
class PageSummary:
    """What a page says. Figures are counted and not compared, since a clock or a hit counter never repeats its own."""

    words: set[str]
    figures: int
    shapes: set[str]  # Of its links.

    @classmethod
    def of(cls, text: str, shapes: set[str]) -> PageSummary:
        return cls(set(WORD.findall(text)), len(FIGURE.findall(text)), shapes)

    def covers(self, other: PageSummary) -> bool:
        same_words = all(map(DATE_WORD.fullmatch, other.words - self.words))
        return same_words and other.figures <= self.figures and other.shapes <= self.shapes

    def absorb(self, other: PageSummary, shapes: set[str]) -> None:
        """Add what a calendar repeats far from the present, such as holidays, so that it is not taken for content."""
        self.words |= other.words
        self.figures = max(self.figures, other.figures)
        self.shapes |= shapes


class Verdict(NamedTuple):
    run: int = 0  # The empty pages that led one to the next, up to this one.
    ends: dict[str, str] = {}  # The URLs not to follow, with reasons.
    trap: str = ""  # The reason, if the page itself is empty.


@lru_cache(maxsize=1024)
def shape_of(url: str) -> str:
    return NUMBER.sub("#", url)


class Series:
    """Judges the pages of a site's series. Each worker has its own."""

    def __init__(self) -> None:
        self._words: set[int] = set()
        self._empty_dates = Counter[str]()
        self._blanks: dict[str, PageSummary] = {}
        self._doubts = Counter[str]()

    def judge(self, page: Item, onward: list[Item], probe: Probe) -> Exchange[Verdict]:
        """Judge whether the page is an empty one of a series. `onward` holds the new items that it links to."""
        url, referrer, run = page.uri, page.origin["referrer"], page.origin.get("empty_run", 0)
        if not NUMBER.search(url, len(origin_of(url))):
            return Verdict()
        shape, dated = shape_of(url), DATED.search(url) is not None
        if not dated and shape != shape_of(referrer):
            return Verdict()
        if not dated and run < UNREAD_RUN:
            return Verdict(run + 1)
        if dated and not run and shape not in self._empty_dates:  # Such as a dated article, alone in its series.
            self._empty_dates[shape] = 0
            return Verdict()

        reason, shapes = CALENDAR if dated else SERIES, {item.uri: shape_of(item.uri) for item in onward}
        said = PageSummary.of(visible_text(page.html), set(shapes.values()) - {shape})
        has_news = self._learn(shape, said.words)
        if not has_news and page.origin["depth"] >= DEEPEST:
            return Verdict(run + 1, dict.fromkeys(shapes, reason))
        # To a worker that joins in the middle of a series, the words of an empty page are news too.
        suspect = run > (0 if dated else UNREAD_RUN)
        blank = None if has_news and not suspect else (yield from self._blank(page, shape, dated, suspect, probe))
        timeless = dated and not FIRST_YEAR <= (_year_of(url) or FIRST_YEAR) <= time.gmtime().tm_year + 1
        if blank and timeless and not has_news:
            blank.absorb(said, {shapes[to] for to in shapes if DATED.search(to)})
        if blank and blank.covers(said) and (timeless or not _has_files(onward, dated)):
            self._empty_dates[shape] += dated
            spent = (to for to in shapes if run >= EMPTY_RUN or self._empty_dates[shapes[to]] > EMPTY_DATES)
            return Verdict(run + 1, dict.fromkeys(spent, reason), reason)
        if dated:
            self._empty_dates[shape] = 0
            if has_news and (above := shape_of(referrer)) in self._empty_dates:  # A bare month may have busy days.
                self._empty_dates[above] = 0
        return Verdict()

    def _learn(self, shape: str, words: set[str]) -> bool:
        """Remember the words, and say whether any was new to its series."""
        keyed = {hash((shape, word)): word for word in words}
        new = keyed.keys() - self._words
        if len(self._words) > MAX_WORDS_REMEMBERED:
            self._words.clear()
        self._words |= new
        return any(not DATE_WORD.fullmatch(keyed[key]) for key in new)

    def _blank(self, page: Item, shape: str, dated: bool, suspect: bool, probe: Probe) -> Exchange[PageSummary | None]:
        """Return the summary of the series' made-up member, or None unless the series is known to be endless."""
        self._doubts[shape] += 1
        if shape in self._blanks or not (self._doubts[shape] in ASK_AT or (suspect and self._doubts[shape] < 8)):
            return self._blanks.get(shape)
        for url, leads_on in _far_members(page.uri, page.origin["referrer"], dated):
            text, targets = yield from probe(url)
            if any(leads_on(to) for to in targets if shape_of(to) == shape or (dated and DATED.search(to))):
                self._blanks.setdefault(shape, PageSummary.of(text, set(map(shape_of, targets))))
                break
        return self._blanks.get(shape)


def _far_members(url: str, referrer: str, dated: bool) -> Iterator[tuple[str, Callable[[str], bool]]]:
    """Yield made-up URLs of the series, each with a test of whether a link from there is as far out."""
    if dated and (year := _year_of(url)):
        for far in (time.gmtime().tm_year + 10, FIRST_YEAR + 7):
            far -= (far - year) % 4  # 29 February must remain a date.
            yield YEAR.sub(str(far), url), partial(_is_of_year, far)
        return
    ours, theirs = list(INTEGER.finditer(url)), INTEGER.findall(referrer)
    place = next((n for n in range(len(ours)) if ours[n][0] not in theirs[n : n + 1]), len(ours) - 1)
    if place < 0 or shape_of(url) != shape_of(referrer):
        return
    number = ours[place]
    step = (FAR_DATES if dated else FAR_NUMBERS) * (-1 if number[0].startswith("-") else 1)
    far = int(number[0]) + step
    yield (
        f"{url[: number.start()]}{far}{url[number.end() :]}",
        lambda link: any((int(other) - far) * step > 0 for other in INTEGER.findall(link)[place : place + 1]),
    )


def _is_of_year(year: int, url: str) -> bool:
    return any(abs(int(other) - year) <= 1 for other in YEAR.findall(url))


def _year_of(url: str) -> int | None:
    """Return the year in the URL, if any. A number that stands alone may as well be that of a record."""
    year, path = YEAR.search(url), url[len(origin_of(url)) :]
    return int(year[0]) if year and (NUMBER.findall(path) != [year[0]] or SAYS_YEAR.search(path)) else None


def _has_files(onward: list[Item], dated: bool) -> bool:
    """Return whether a page leads to a picture or a file of its own. A calendar's downloads do not count."""
    return any("embedded" in item.origin or (not dated and names_a_file(item.uri)) for item in onward)
