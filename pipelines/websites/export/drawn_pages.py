"""What the report says of the pages that needed a browser."""

from collections import Counter
from collections.abc import Iterable

from pipelines.websites.crawler.browser.chromium import INSTALL
from pipelines.websites.models import MappedUrl
from projects.wording import counted


def drawn_line(addresses: Iterable[MappedUrl]) -> str:
    """Return how many pages were drawn and why, or nothing if none was."""
    reasons = Counter(reason for each in addresses if (reason := each.measures.get("drawn")))
    why = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
    return why and f"Chromium drew {counted(reasons.total(), 'page')}: {why}."


def browser_notices(addresses: Iterable[MappedUrl]) -> list[str]:
    """Return the warning that pages needed Chromium, if it was not there."""
    count = sum(INSTALL in each.measures.get("script_note", "") for each in addresses)
    return [f"The scripts of {counted(count, 'page')} could not be run. {INSTALL}, and migrate again."] if count else []
