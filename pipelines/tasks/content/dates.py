"""Dates as pages write them."""

import re
from contextlib import suppress
from datetime import date, datetime
from html import escape

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_DAY_AND_MONTH = re.compile(r"\b(\d\d?)[/-](\d\d?)[/-]\d{4}\b")


def read_date(text: str) -> str:
    """The date in this text in ISO 8601, or nothing. 01/02/2024 may be either of two days, and gives nothing."""
    text = text.strip()[:200]
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.isoformat() if len(text) > len("2024-01-02") else moment.date().isoformat()
    if not _YEAR.search(text):
        return ""
    if (numeric := _DAY_AND_MONTH.search(text)) and len(
        {int(part) for part in numeric.groups() if int(part) <= 12}
    ) > 1:
        return ""
    from turbohtml.extract import DateExtraction, dates

    found = dates(
        f"<time>{escape(text)}</time>", DateExtraction(min_date=date(1900, 1, 1), max_date=date(2099, 12, 31))
    )
    return found.date if found else ""
