"""Parts of a site that have no end: paths that repeat, calendars, and other numbered series of empty pages."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable

from pipelines.tasks.web.urls import folder_of

TOO_LONG = "Trap: the URL keeps growing"
REPEATING_PATH = "Trap: the path repeats itself"
CALENDAR = "Trap: an endless calendar"
SERIES = "Trap: an endless series of pages with nothing new"

LONGEST_URL = 2000
MOST_REPEATS = 3
MOST_ECHOES = 2
EMPTY_DATES = 48
EMPTY_RUN = 200
UNREAD_RUN = 20  # Reading a page's words is dear, and most runs end sooner than this by themselves.

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
NUMBER = re.compile(rf"(?i)(?<![a-z]){MONTH}(?![a-z])|(?:(?<=[=/])-)?\d+")
DATED = re.compile(
    r"(?i)(?<!\d)(?:19|2\d)\d\d(?:[-/_.]|%2F)(?:0?[1-9]|1[0-2]|" + MONTH + r")(?!\d)"
    r"|(?<!\d)(?:19|2\d)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?!\d)"
    r"|(?:(?:year|month|week|day|date)[\w%]*[=/]|[?&;](?:y|yr|m|mo|ym)=)-?\d"
    r"|(?:[ck]alend[ae]r|agenda|diary)\D*\d"
)
WORD = re.compile(r"(?<!\w)[^\W\d]+(?!\w)")
DATE_WORD = re.compile(rf"(?i){MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?")
MOST_WORDS_REMEMBERED = 200_000


def malformed(url: str) -> str | None:
    """The trap that a URL shows by itself, if any."""
    if len(url) > LONGEST_URL:
        return TOO_LONG
    path, _, query = url.partition("?")
    for parts in (path.split("/")[3:], query.split("&")):
        if len(parts) > MOST_REPEATS and len(parts) - len(set(parts)) >= MOST_REPEATS:
            counts = Counter(part for part in parts if not part.isdigit())
            if max(counts.values(), default=0) > MOST_REPEATS:
                return REPEATING_PATH
    return None


def echoes(url: str, referrer: str, linked: set[str]) -> bool:
    """Whether a page repeats the relative link that led down to it, as when a server answers alike at any depth."""
    folder = folder_of(referrer)
    step = url[len(folder) :] if url.startswith(folder) else ""
    return "/" in step and not step[0].isdigit() and (step in linked or f"./{step}" in linked)


def shape_of(url: str) -> str:
    return NUMBER.sub("#", url)


class Series:
    """Watches pages whose URLs differ only in their numbers, for the point where they stop saying anything new.

    A page is empty when it has no word that its series has not had, and leads nowhere new outside the series.
    """

    def __init__(self) -> None:
        self._words: set[int] = set()
        self._dated_shapes: set[str] = set()
        self._empty_dates: dict[str, int] = {}

    def judge(
        self, url: str, referrer: str, run: int, text: Callable[[], str], onward: Iterable[str]
    ) -> tuple[int, dict[str, str]]:
        """Return the run of empty pages that ends with this one, and the `onward` URLs not to follow, with reasons.

        `run` is the referrer's.
        """
        shape = shape_of(url)
        dated = shape != url and DATED.search(url) is not None
        if not dated and (shape == url or shape != shape_of(referrer)):
            return 0, {}
        if not dated and run < UNREAD_RUN:
            return run + 1, {}
        if dated and shape not in self._empty_dates:  # Such as a dated article, which is alone in its series.
            self._empty_dates[shape] = 0
            return 0, {}
        shapes = {target: shape_of(target) for target in onward}
        outside = [target for target, other in shapes.items() if other != shape]
        if self._learn(shape, text()) | self._leads_somewhere(outside, shapes, dated):
            if dated:
                self._empty_dates[shape] = 0
            return 0, {}
        if run >= EMPTY_RUN:
            return run + 1, dict.fromkeys(shapes, CALENDAR if dated else SERIES)
        if not dated:
            return run + 1, {}
        self._empty_dates[shape] += 1
        spent = (target for target, other in shapes.items() if self._empty_dates.get(other, 0) > EMPTY_DATES)
        return run + 1, dict.fromkeys(spent, CALENDAR)

    def _learn(self, shape: str, text: str) -> bool:
        """Remember the text's words, and say whether any was new to its series."""
        words = {hash((shape, word)): word for word in set(WORD.findall(text))}
        new = set(words) - self._words
        if len(self._words) > MOST_WORDS_REMEMBERED:
            self._words.clear()
        self._words |= new
        return any(not DATE_WORD.fullmatch(words[key]) for key in new)

    def _leads_somewhere(self, targets: list[str], shapes: dict[str, str], dated: bool) -> bool:
        """A calendar's other views, by day or by week, are news only the first time."""
        if not dated or not all(DATED.search(target) for target in targets):
            return bool(targets)
        new = {shapes[target] for target in targets} - self._dated_shapes
        self._dated_shapes |= new
        return bool(new)
