"""A crawled site as the findings see it: each URL with its type, and what its pages say and link to."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache

from turbohtml import Document

from pipelines.html import references
from pipelines.html.page import head_title
from pipelines.http.messages import REDIRECTS
from pipelines.http.urls import Cleaner, folder_of, origin_of, resolve
from pipelines.sdk import Item, Project
from pipelines.websites.audits.sketches import Sketch, sketch_of
from pipelines.websites.crawler.detection import visible_text
from pipelines.websites.crawler.redirects import MADE_UP, UNKNOWN_GOES_TO
from pipelines.websites.entries.whole_site import complete_entries
from pipelines.websites.extraction.templates import as_fetched
from pipelines.websites.models import EntryType, MappedUrl, Reason, Site, SiteUrl
from pipelines.websites.planning.inventory import SourceUrl, gather
from projects.models import Version

Type, Status = SiteUrl.Type, SiteUrl.Status
_MAX_REDIRECTS = 20
_FROM_THE_ROOT = ("/", "http://", "https://")
_DESIGN = re.compile(r"^(?:image|font)/|css|script|font|rss|atom|manifest")
_PAGE_TYPES = {EntryType.POST: Type.POST, EntryType.LISTING: Type.LISTING, EntryType.MEDIA: Type.ATTACHMENT}


@dataclass(slots=True)
class AuditedPage:
    row: SiteUrl
    found: SourceUrl
    head_title: str = ""
    links: tuple[str, ...] = ()  # Those of its content, with what that embeds.
    embedded: tuple[str, ...] = ()
    alts: dict[str, str | None] = field(default_factory=dict)  # Of its pictures that have none, or an empty one.
    sketch: Sketch = field(default_factory=Sketch)

    @property
    def url(self) -> str:
        return self.row.url


class AuditedSite:
    """Making one fills in the audit's columns of `rows`, and saves nothing."""

    def __init__(self, site: Site, project: Project, checkpoint: Callable[[], None]) -> None:
        self.site = site
        self._clean = Cleaner.of(site.spelling)
        self._spell = lru_cache(maxsize=8192)(self._spelled)
        self.rows = {row.url: row for row in site.urls.order_by("pk")}
        self.found = {each.url: each for each in gather(site, {}) if each.url in self.rows}
        complete_entries(site, project, self.found.values())
        self.home = self.end_of(self._clean(site.start_url))
        self.origin = origin_of(self.home)
        self._describe_rows()
        self.pages = {
            url: AuditedPage(row, self.found[url]) for url, row in self.rows.items() if row.type in row.PAGE_TYPES
        }
        self._in_order = list(self.pages.values())
        # By URL, the places of the pages that lead to it. A menu gives millions of these, so they are bare numbers.
        self._referrers = defaultdict[str, "array[int]"](lambda: array("I"))
        places = {url: place for place, url in enumerate(self.pages)}
        for stored in project.load(self.pages):
            checkpoint()
            for url in self._read(self.pages[stored.uri], stored):
                self._referrers[url].append(places[stored.uri])

    @property
    def articles(self) -> list[AuditedPage]:
        return [page for page in self._in_order if page.row.type in SiteUrl.ARTICLE_TYPES]

    @property
    def with_content(self) -> list[AuditedPage]:
        """The articles and their further pages. What a listing says is not its own."""
        return [page for page in self._in_order if page.row.type in (*SiteUrl.ARTICLE_TYPES, Type.PART)]

    def of_type(self, *types: str) -> list[SiteUrl]:
        return [row for row in self.rows.values() if row.type in types]

    def referrers(self, url: str) -> Iterator[AuditedPage]:
        """Yield the other pages that link to the URL from anywhere on them, or embed it in their content."""
        return (self._in_order[place] for place in self._referrers.get(url, ()))

    def next_after(self, url: str) -> str:
        """Return the URL that this one redirects to, by its status or by a refresh, or else nothing."""
        found = self.found.get(url)
        return found.location if found and not found.merge_reason else ""

    def end_of(self, url: str) -> str:
        for _ in range(_MAX_REDIRECTS):
            if not (following := self.next_after(url)):
                break
            url = following
        return url

    def whole_of(self, url: str) -> str:
        """Return where a URL ends or, for a further page or a smaller size, what it belongs to."""
        found = self.found.get(url := self.end_of(url))
        return found.location if found and found.merge_reason else url

    def _describe_rows(self) -> None:
        sizes = dict(Version.objects.current(self.site.project_id).values_list("document__uri", "size"))
        used = {self.whole_of(link) for link in {link for each in self.found.values() for link in each.links}}
        hops = {hop for row in self.rows.values() for hop in row.via.splitlines()}
        for url, row in self.rows.items():
            row.type, row.path = self._type_of(row, url in used, url in hops), self._path_of(url)
            row.title, row.template, row.date, row.words, row.size = "", "", None, None, None
            if row.type in (*row.PAGE_TYPES, *row.FILE_TYPES, Type.DESIGN):
                address = self.found[url].address
                row.title, row.size = address.entry.title, sizes.get(url)
                row.words = address.measures.get("words") if row.type in row.ARTICLE_TYPES else None
                row.template = str(address.measures.get("template", ""))
                if written := max(address.entry.modified, address.entry.date):
                    row.date = date.fromisoformat(written[:10])

    def _type_of(self, row: SiteUrl, is_used: bool, is_hop: bool) -> str:
        found = self.found.get(row.url)
        if row.reason == Reason.OTHER_HOST or row.note in (MADE_UP, UNKNOWN_GOES_TO):
            return ""
        if row.status == Status.FAILED:
            return Type.FAILED
        if self.next_after(row.url):
            is_seen = is_hop or row.http_status in REDIRECTS or row.status == Status.STORED
            return Type.REDIRECT if is_seen else Type.ALIAS
        if row.status != Status.STORED or not found:
            return Type.LEFT_OUT
        entry = found.address.entry
        if found.address.is_page:
            return Type.PART if found.merge_reason == Reason.PART else _PAGE_TYPES.get(entry.type, Type.PAGE)
        if found.merge_reason:
            return Type.ALIAS
        is_in_library = entry.image and (entry.slug or entry.date)
        is_design = found.address.kind == MappedUrl.Kind.FEED or _DESIGN.search(found.media_type)
        if is_design and not (is_used or is_in_library):
            return Type.DESIGN
        return Type.PICTURE if found.media_type.startswith("image/") else Type.FILE

    def _path_of(self, url: str) -> str:
        return url[len(self.origin) :] if origin_of(url) == self.origin else url.partition("//")[2]

    def _read(self, page: AuditedPage, stored: Item) -> set[str]:
        """Complete a page from its source and its content, and return the site's URLs that it leads to."""
        source, content = as_fetched(stored), stored.html
        page.head_title, page.row.size = head_title(source.html), len(source.content)
        page.row.date = page.row.date or self._last_modified(stored)
        page.embedded = self._urls(page.url, sorted(references.in_page(content).embedded))
        page.alts, page.sketch = _missing_alts(content), sketch_of(visible_text(content))

        def urls_in(selector: str, name: str) -> set[str]:
            written = {(each.attr(name) or "").partition("#")[0].strip() for each in source.html.select(selector)}
            return set(self._urls(source.html.base_url(page.url), written, source.html.encoding)) if written else set()

        linked = urls_in("a[href], area[href]", "href") | urls_in("frame[src], iframe[src]", "src")
        cited = urls_in("[cite]", "cite") - linked  # Nobody can follow the source of a quotation.
        page.links = tuple(url for url in self._urls(page.url, page.found.links) if url not in cited)
        return {url for url in linked.union(page.links) if url in self.rows} - {page.url}

    def _urls(self, base: str, written: Iterable[str], encoding: str | None = None) -> tuple[str, ...]:
        """Return references as the crawl spelled them. Most depend only on the folder, or on nothing."""
        folder, root = folder_of(base), f"{origin_of(base)}/"
        urls = (
            self._spell(root if each.startswith(_FROM_THE_ROOT) else base if each[0] == "?" else folder, each, encoding)
            for each in filter(None, written)
        )
        return tuple(dict.fromkeys(filter(None, urls)))

    def _spelled(self, base: str, reference: str, encoding: str | None) -> str | None:
        url = (url := resolve(base, reference, encoding)) and self._clean(url)
        return self.rows[url].url if url in self.rows else url

    def _last_modified(self, stored: Item) -> date | None:
        """Return the date in the server's header, unless it is the crawl's own day, which many give every page."""
        with suppress(KeyError, TypeError, ValueError):
            stated = parsedate_to_datetime(stored.origin["headers"]["last-modified"]).date()
            if self.site.crawled_at and date(1991, 1, 1) < stated < self.site.crawled_at.date() - timedelta(days=1):
                return stated
        return None


def _missing_alts(content: Document) -> dict[str, str | None]:
    """Return the alt text of each picture that has none (None), or an empty one and no caption."""
    missing = {}
    for picture in content.select("img[src]"):
        alt, figure = picture.attr("alt"), picture.closest("figure")
        if alt is None or not (alt.strip() or (figure and figure.select_one("figcaption"))):
            missing[(picture.attr("src") or "")[:2000]] = alt
    return missing
