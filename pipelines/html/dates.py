"""Dates as pages write them."""

import re
from contextlib import suppress
from datetime import date, datetime
from html import escape

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_IN_EITHER_ORDER = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-](\d{4})\b")


def read_date(text: str) -> str:
    """The date in this text in ISO 8601, or nothing. 01/02/2024 may be either of two days, and gives nothing."""
    text = text.strip()[:200]
    if not _YEAR.search(text) and not text.isdecimal():
        return ""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.isoformat() if len(text) > len("2024-01-02") else moment.date().isoformat()
    if numeric := _IN_EITHER_ORDER.search(text):
        month, day = sorted(map(int, numeric.groups()[:2]))
        with suppress(ValueError):
            return date(int(numeric[3]), month, day).isoformat() if day > 12 or day == month else ""
        return ""
    from turbohtml.extract import DateExtraction, dates

    # The upper bound would otherwise be today, and a rerun could differ.
    found = dates(f"<time>{escape(text)}</time>", DateExtraction(max_date=date(2099, 12, 31)))
    return found.date if found else ""
