"""Dates as pages write them, in any language into which Django is translated."""

import gettext
import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache
from html import escape
from pathlib import Path

import django

YEAR = re.compile(r"(?:19|20)\d\d(?!\d)(?<!\d{5})")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?([-/.]|[年년]) ?(\d\d?) ?(?:\2|[月월]) ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?(?![\d:])"
_MONTH = r"(?P<month>[^\s\d.,/'’(-]{3,})"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_GAP = r"[\s.,/-]+(?:(?:of|de|del) |d['’])?"
_IN_WORDS = [
    re.compile(_GAP.join(parts)) for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]
_MONTHS = "January February March April May June July August September October November December"
_USUAL_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")  # Tried on a page that names no language.
# Many systems call every site `en` or `en-US`, so these say nothing of the order of day and month.
_DAY_FIRST = re.compile(r"en-(?:gb|au|nz|ie|in|za)|(?!en|zh|ja|ko|hu|fil|es-us)[a-z]{2}")


def read_date(text: str, language: str = "") -> str:
    """Return the date in this text in ISO 8601, or nothing.

    01/02/2024 may be either of two days, and gives nothing unless the language puts the day first.
    """
    text = " ".join(text[:400].split())[:200]
    if not YEAR.search(text) and not text.isdecimal():
        return ""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.isoformat() if len(text) > len("2024-01-02") else moment.date().isoformat()
    if (found := find_date(text, language)) or _YEAR_LAST.search(text):
        return found
    from turbohtml.extract import DateExtraction, dates

    # The upper bound would otherwise be today, and a rerun could differ.
    guessed = dates(f"<time>{escape(text)}</time>", DateExtraction(max_date=date(2099, 12, 31)))
    return guessed.date if guessed else ""


def find_date(text: str, language: str = "") -> str:
    """Return a day that a short text spells out with its month and year, or nothing."""
    if not YEAR.search(text):
        return ""
    text, language = " ".join(text.casefold().split()), language.lower().replace("_", "-")
    if numbers := _YEAR_FIRST.search(text):
        return _day(numbers[1], numbers[3], numbers[4])
    if numbers := _YEAR_LAST.search(text):
        first, second = int(numbers[1]), int(numbers[3])
        if second > 12:
            return _day(numbers[4], first, second)
        is_clear = first > 12 or first == second or numbers[2] == "." or _DAY_FIRST.match(language)
        return _day(numbers[4], second, first) if is_clear else ""
    for pattern in _IN_WORDS:
        for found in pattern.finditer(text):
            if month := _month_names(language.partition("-")[0]).get(found["month"]):
                return _day(found["year"], month, found["day"])
    return ""


def _day(year: str, month: int | str, day: int | str) -> str:
    try:
        return date(int(year), int(month), int(day)).isoformat() if YEAR.match(year) else ""
    except ValueError:
        return ""


@lru_cache(maxsize=32)
def _month_names(language: str) -> dict[str, int]:
    """Return the months by their names and their clear abbreviations, in the language and in English."""
    codes = [{"no": "nb"}.get(language, language)] if language.isalpha() else _USUAL_LANGUAGES
    folder, months = Path(django.__file__).parent / "conf" / "locale", dict[str, int]()
    for code in (*codes, "en"):
        catalogue, meanings = gettext.translation("django", folder, [code], fallback=True), dict[str, set[int]]()
        for number, english in enumerate(_MONTHS.split(), 1):
            names = catalogue.gettext(english), catalogue.pgettext("alt. month", english)
            for name in (*names, catalogue.gettext(english[:3].lower())):
                for end in range(3, len(name) + 1):
                    meanings.setdefault(name.casefold().removeprefix("de ")[:end], set()).add(number)
        months = {name: min(numbers) for name, numbers in meanings.items() if len(numbers) == 1} | months
    return months
