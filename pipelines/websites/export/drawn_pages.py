"""What the report says of the pages that needed a browser."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from pipelines.websites.crawler.browser.chromium import INSTALL
from pipelines.websites.crawler.drawing import MENUS_COPIED
from pipelines.websites.models import MappedUrl
from projects.wording import counted


def drawn_lines(addresses: Collection[MappedUrl]) -> Iterator[str]:
    """Yield how many pages were drawn and why, and how many got a copy of their menus instead."""
    reasons = Counter(reason for each in addresses if (reason := each.measures.get("drawn")))
    if why := ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common()):
        yield f"Chromium drew {counted(reasons.total(), 'page')}: {why}."
    if copies := sum(MENUS_COPIED in each.measures for each in addresses):
        yield f"The menus that scripts draw were copied from samples into {counted(copies, 'page')}."


def browser_notices(addresses: Iterable[MappedUrl]) -> list[str]:
    """Return the warning that pages needed Chromium, if it was not there."""
    count = sum(INSTALL in each.measures.get("script_note", "") for each in addresses)
    return [f"The scripts of {counted(count, 'page')} could not be run. {INSTALL}, and migrate again."] if count else []
