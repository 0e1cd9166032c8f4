"""A reader's part in a crawl: it is found and run at the start, and then answers for URLs as they are loaded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Self

from pipelines.http.urls import absolute
from pipelines.sdk import Item, Source
from pipelines.websites.crawler.scope import OUTSIDE_FOLDER
from pipelines.websites.models import EntryType, Site
from pipelines.websites.models.entry import CMS
from pipelines.websites.readers.api import MALFORMED, ApiError, SiteApi
from pipelines.websites.readers.base import Reader, Record
from pipelines.websites.readers.dokuwiki import DokuWiki
from pipelines.websites.readers.mediawiki import MediaWiki
from pipelines.websites.readers.records import clear_records, find_record, listed_urls, save_records
from pipelines.websites.readers.wordpress.export_file import WordPressExport
from pipelines.websites.readers.wordpress.reader import WordPress

if TYPE_CHECKING:
    from pipelines.websites.crawler.crawl import Crawl

READERS: dict[str, type[Reader]] = {
    reader.system: reader for reader in (WordPress, WordPressExport, MediaWiki, DokuWiki)
}


class Reading:
    """One worker's use of the site's reader and its records."""

    def __init__(self, crawl: Crawl, site: Site, reader: Reader) -> None:
        self._crawl, self._site_id, self.reader = crawl, site.pk, reader

    @classmethod
    def begin(cls, crawl: Crawl, start_page: Item, api: SiteApi) -> Self | None:
        """Recognise the CMS, and replace the site's records by what it lists. A resumed job keeps its own."""
        site = Site.objects.get_or_create(project_id=crawl.job.project.id, defaults={"start_url": crawl.scope.start})[0]
        if site.reading.get("job") == crawl.job.id:
            return cls.join(crawl)
        sites = Site.objects.filter(pk=site.pk)
        sites.update(system="", counts={}, reading={})
        earlier = list(listed_urls(site.pk))
        clear_records(site.pk)
        found = (each.recognise(start_page) for each in READERS.values()) if start_page.is_page else iter(())
        if not (reader := next(filter(None, found), None)):
            return None
        crawl.log.info("The site runs on %s. Asking it what it has.", reader.label)
        reading = cls(crawl, site, reader)
        save_records(site.pk, reading._in_scope(reading._read(api)))
        if not reader.has_every_entry:  # An API that is down must not lose the orphans that it once listed.
            save_records(site.pk, map(Record, earlier))
        for notice in reader.notices:
            crawl.log.warning("%s", notice)
        sites.update(
            system=reader.system, counts=reader.counts, reading={"job": crawl.job.id, "reader": asdict(reader)}
        )
        return reading

    @classmethod
    def join(cls, crawl: Crawl) -> Self | None:
        """Take up the reading that the crawl began with, if there was one."""
        site = Site.objects.filter(project=crawl.job.project.id).first()
        return cls(crawl, site, READERS[site.system](**site.reading["reader"])) if site and site.reading else None

    def _read(self, api: SiteApi) -> Iterator[Record]:
        reader = self.reader
        try:
            yield from reader.read(api)
        except (ApiError, *MALFORMED) as error:
            cause = error if isinstance(error, ApiError) else f"Its answer has an unknown shape: {error!r}"
            reader.notices.append(
                f"{reader.label} did not list all that it has ({cause}). The rest was read from its pages, so a page"
                " that nothing links to may be missing."
            )

    def _in_scope(self, records: Iterator[Record]) -> Iterator[Record]:
        """Spell URLs as the crawl does. Of a folder of the site, list and count only the pages that lie in it."""
        scope, inside = self._crawl.scope, Counter[str]()
        for record in records:
            if not (url := self._spell(record.url)):
                continue
            record.url, record.leads_to = url, self._spell(record.leads_to)
            if self._is_partial() and (
                record.entry.get("type") == EntryType.MEDIA or scope.skip_reason(url, anywhere=False) == OUTSIDE_FOLDER
            ):
                record.is_listed, record.counted_as = False, ""
            inside[record.counted_as] += 1
            inside["comments"] += len(record.entry.get("comments", ())) if record.counted_as else 0
            yield record
        if self._is_partial():
            self.reader.counts = {name: inside[name] for name in self.reader.counts if inside[name]}

    def _is_partial(self) -> bool:
        return self._crawl.scope.skip_reason(self.reader.home, anywhere=False) == OUTSIDE_FOLDER

    def _spell(self, url: str) -> str:
        whole = url and absolute(url)
        return self._crawl.scope.at_home(self._crawl.clean(whole)) if whole else ""

    def listed(self) -> Iterator[str]:
        """Yield the URLs that the CMS lists, whether or not anything links to them."""
        return listed_urls(self._site_id)

    def answer(self, item: Item) -> str | None:
        """Fill in a reference that needs no request. Return the URL that it only stands for, if there is one."""
        if item.uri == self._crawl.scope.start:
            return None
        if not (record := find_record(self._site_id, item.uri)):
            return self._other(item, self.reader.stands_for(item.uri))
        if other := self._other(item, record.leads_to or record.url):
            return other
        if record.is_made:
            item.source = Source(_page_of(record).encode(), "text/html; charset=utf-8")
            item.replace(*item.source)
        return None

    def describe(self, item: Item) -> str | None:
        """Leave what the CMS knows in a loaded item's metadata. Return the URL that it only stands for, if any."""
        record = find_record(self._site_id, item.uri)
        if item.is_page and not (record and record.is_made and "status" not in item.origin):
            record = self.reader.describe(item, record)
        if record and record.entry:
            item.metadata[CMS] = record.entry
        return self._other(item, record.leads_to) if record else None

    def _other(self, item: Item, url: str | None) -> str | None:
        """Return the URL, unless it is the item's own, or is known to redirect to the item."""
        url = self._spell(url or "")
        return url if url and url != item.uri and url not in item.origin.get("redirects", ()) else None


def _page_of(record: Record) -> str:
    title, language = (escape(record.entry.get(name, "")) for name in ("title", "language"))
    return (
        f'<!DOCTYPE html><html lang="{language}"><head><title>{title}</title></head>'
        f"<body><main><h1>{title}</h1>{record.body}</main></body></html>"
    )
