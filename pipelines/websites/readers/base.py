"""The interface between the crawler and a CMS's reader."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pipelines.html.page import squeeze
from pipelines.sdk import Item
from pipelines.sdk.markup import parse_html
from pipelines.websites.models import Entry

if TYPE_CHECKING:
    from pipelines.websites.readers.api import SiteApi


@dataclass(slots=True)
class Record:
    """What a CMS knows of one URL: the entry that is there, or the other URL that it only stands for."""

    url: str
    entry: dict[str, Any] = field(default_factory=dict)  # From `stated`.
    body: str = ""  # The entry's content as HTML, if the CMS gives that apart from the page.
    leads_to: str = ""
    counted_as: str = ""  # Its name in the reader's `counts`.
    is_listed: bool = True  # The crawl takes it whether or not anything links to it.
    is_made: bool = False  # The record says all that matters, so its page is made from that and not fetched.


def stated(entry: Entry, *certain: str) -> dict[str, Any]:
    """Return an entry as metadata. The `certain` fields are there even if empty, which overrules the page's hints."""
    return {name: getattr(Entry(), name) for name in certain} | entry.as_metadata()


@dataclass
class Reader:
    """One site of one CMS. Its fields are saved as JSON after `read`, and each worker makes a reader from them."""

    system: ClassVar[str]
    label: ClassVar[str]
    # Selectors for where the CMS puts the content whatever its theme, and for what it adds there.
    content: ClassVar[tuple[str, ...]] = ()
    boilerplate: ClassVar[tuple[str, ...]] = ()
    has_namespaces: ClassVar[bool] = False  # In its URLs a colon ends the name of a section, as a slash does.

    home: str  # The address of the whole site, of which the crawl may take only a folder.
    name: str = ""
    has_every_entry: bool = False  # The CMS has listed them all.
    counts: dict[str, int] = field(default_factory=dict)
    menus: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)  # What could not be read, for the report.

    @classmethod
    def recognise(cls, page: Item) -> Self | None:
        """Return a reader for the site, if this CMS made its start page."""
        return None

    def read(self, api: SiteApi) -> Iterator[Record]:
        """Yield all that the CMS lists, and fill in this reader's fields. Of two records for a URL the first holds.

        It runs once, before the crawl. An `ApiError` ends it, and leaves the rest to the pages.
        """
        raise NotImplementedError

    def skip_reason(self, url: str) -> str | None:
        """Return why a URL of the site is not worth a request, if its spelling shows that."""
        return None

    def stands_for(self, url: str) -> str | None:
        """Return the usual URL of the same thing, if a URL with no record is only another spelling or size of it."""
        return None

    def describe(self, page: Item, record: Record | None) -> Record | None:
        """Return the record for a fetched page, with what the page adds. Raise `Skip` if it is no content."""
        return record


def generator_of(page: Item) -> str:
    """Return what the page says that it was made by."""
    return " ".join(each.attr("content") or "" for each in page.html.select("meta[name=generator i]"))


def body_classes(page: Item) -> set[str]:
    body = page.html.select_one("body")
    return set(((body and body.attr("class")) or "").split())


def plain_text(markup: str) -> str:
    """Return the words of a piece of HTML, such as a title, on one line."""
    return squeeze(parse_html(f"<body>{markup}".encode(), "utf-8").text if "<" in markup or "&" in markup else markup)
