"""What a crawl asks about a site whose CMS has a reader. `readers.reading.Reading` answers."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from pipelines.sdk import Item

Admit = Callable[[str, dict[str, Any]], Item | None]  # Returns a URL's item, given its origin, if it is to be crawled.


class CmsReading(Protocol):
    def listed(self, admit: Admit) -> Iterator[Item]: ...

    def skip_reason(self, url: str) -> str | None: ...

    def may_fetch(self, url: str) -> bool: ...

    def answer(self, item: Item) -> str | None: ...

    def describe(self, item: Item) -> str | None: ...
