"""The pages and files of a crawl, as the steps that judge the whole site look them up."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from pipelines.html.page import words
from pipelines.http.urls import Cleaner, origin_of
from pipelines.sdk import Item, Project
from pipelines.websites.entries.regions import Page
from pipelines.websites.entries.url_shapes import has_shape_of_listing
from pipelines.websites.extraction.templates import as_fetched
from pipelines.websites.models import EntryType, MappedUrl
from pipelines.websites.planning.inventory import SourceUrl

_MAX_REDIRECTS = 10


class CrawledSite:
    def __init__(self, project: Project, inventory: Iterable[SourceUrl], start_url: str) -> None:
        self.project, self._clean = project, Cleaner()
        self.by_url = {each.url: each for each in sorted(inventory, key=lambda each: each.url)}
        standing = [each for each in self.by_url.values() if each.address.is_written and not each.location]
        self.pages = [each for each in standing if each.address.kind == MappedUrl.Kind.PAGE]
        self.files = [each for each in standing if each.address.kind == MappedUrl.Kind.FILE]
        self.origin, self.home = origin_of(start_url), self.find(start_url)
        for page in self.pages:
            # What is learnt of a folder's page holds under both of its addresses.
            twin = self.by_url.get(f"{page.url}index.html")
            if twin and twin.address.digest == page.address.digest:
                twin.address.entry = page.address.entry

    @cached_property
    def _by_spelling(self) -> dict[str, SourceUrl]:
        return {unquote(url): each for url, each in self.by_url.items() if "%" in url}

    def find(self, url: str) -> SourceUrl | None:
        """Return the stored page or file at which the URL ends, after any redirects and merges."""
        found = self.by_url.get(url) or self.by_url.get(self._clean(url)) or self._by_spelling.get(unquote(url))
        for _ in range(_MAX_REDIRECTS):
            if found is None or not found.location:
                return found if found and found.address.is_written else None
            found = self.by_url.get(found.location)
        return None

    def find_page(self, url: str) -> SourceUrl | None:
        found = self.find(url)
        return found if found and found.address.kind == MappedUrl.Kind.PAGE else None

    def load(self, wanted: Iterable[SourceUrl]) -> Iterator[tuple[SourceUrl, Item]]:
        return ((self.by_url[item.uri], item) for item in self.project.load([each.url for each in wanted]))


def source_page(found: SourceUrl, stored: Item) -> Page:
    return Page(as_fetched(stored).html, found.url, found.address.entry.language)


def is_post(found: SourceUrl) -> bool:
    return found.address.entry.type == EntryType.POST


def is_open(found: SourceUrl) -> bool:
    """Return whether the page's type is a guess: neither its CMS, its markup nor a user's step has settled it."""
    return not found.has_type and found.clues.get("kind") not in ("page", "attachment")


def has_gaps(found: SourceUrl) -> bool:
    """Return whether the entry's empty fields may be filled. Those that its CMS has left empty stay empty."""
    return "guess" in found.clues


def is_titled(found: SourceUrl, text: str) -> bool:
    """Return whether the text is the page's title, or most of it."""
    title, said = words(found.address.title), words(text)
    is_cut_short = len(said) >= 4 and text.rstrip().endswith(("…", "...")) and title[: len(said) - 1] == said[:-1]
    return bool(said) and (said == title or is_cut_short)


def make_post(found: SourceUrl, date: str) -> None:
    """Take a page for a post, unless it is known to be none or the date is only that of its last change."""
    entry = found.address.entry
    is_only_changed = not entry.date and entry.modified[:10] == date[:10]
    if is_open(found) and entry.type == EntryType.PAGE and not (is_only_changed or has_shape_of_listing(found.url)):
        entry.type = EntryType.POST
    if is_post(found) and has_gaps(found) and date.startswith(entry.date):
        entry.date = date
