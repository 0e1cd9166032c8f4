"""A reader's part in a crawl: it is found and run at the start, and then answers for URLs as they are loaded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from html import escape
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

import orjson

from pipelines.formats.archives import read_any_file
from pipelines.formats.media_types import media_type_of
from pipelines.http.urls import absolute, origin_of, path_of
from pipelines.sdk import Item, JobError, Skip, Source
from pipelines.websites.crawler.cms import Admit
from pipelines.websites.crawler.scope import OUTSIDE_FOLDER, names_a_file
from pipelines.websites.models import EntryType, Site
from pipelines.websites.models.entry import CMS
from pipelines.websites.readers.api import MALFORMED, ApiError, SiteApi
from pipelines.websites.readers.base import Reader, Record
from pipelines.websites.readers.dokuwiki import DokuWiki
from pipelines.websites.readers.mediawiki import MediaWiki
from pipelines.websites.readers.records import clear_records, find_record, listed_urls, save_records
from pipelines.websites.readers.wordpress.export_file import WordPressExport
from pipelines.websites.readers.wordpress.reader import WordPress
from pipelines.websites.readers.wordpress.wxr import WxrNode, home_in, read_nodes
from projects.db.storable import storable_json

if TYPE_CHECKING:
    from pipelines.websites.crawler.crawl import Crawl

NOT_EXPORTED = "Not in the export file"
READERS: dict[str, type[Reader]] = {
    reader.system: reader for reader in (WordPress, WordPressExport, MediaWiki, DokuWiki)
}


class Reading:
    """One worker's use of the site's reader and its records."""

    def __init__(self, crawl: Crawl, site: Site, reader: Reader) -> None:
        self._crawl, self._site_id, self.reader = crawl, site.pk, reader

    @classmethod
    def of_site(cls, crawl: Crawl, start_page: Item, api: SiteApi) -> Self | None:
        """Recognise the CMS by the start page, and ask it what it has."""
        readers = READERS.values() if start_page.is_page and crawl.options["read_cms"] else ()
        reader = next(filter(None, (each.recognise(start_page) for each in readers)), None)
        return cls._begin(crawl, reader, _asked(reader, api) if reader else ())

    @classmethod
    def of_export_file(cls, crawl: Crawl) -> Self | None:
        """Read the WordPress export that the crawl's options name."""
        resource, path = crawl.options["wordpress_export"], crawl.options["wordpress_export_file"]
        export, name = path or crawl.job.project.resource(resource), str(path or resource)
        if crawl.job.dry_run:
            raise JobError(f"A dry run cannot read {name}, which would replace what the project knows of its site.")

        def nodes() -> Iterator[WxrNode]:
            for node in read_nodes(export, name):
                crawl.job.checkpoint()
                yield node

        home = home_in(export, name)
        if crawl.scope.at_home(home) != crawl.scope.start:
            raise JobError(f"{name} is an export of {home}, and not of {crawl.scope.start}.")
        reader = WordPressExport(home)
        return cls._begin(crawl, reader, reader.read_file(nodes))

    @classmethod
    def _begin(cls, crawl: Crawl, reader: Reader | None, records: Iterable[Record]) -> Self | None:
        """Replace the site's records by these. A job that is resumed keeps those that it read."""
        site = Site.objects.get_or_create(project_id=crawl.job.project.id, defaults={"start_url": crawl.scope.start})[0]
        if site.reading.get("job") == crawl.job.id:
            return cls.join(crawl)
        if reader:
            crawl.log.info("The site runs on %s. Reading what that lists.", reader.label)
        # Most of a reading comes before its first record. If it breaks off there, the earlier records stay.
        records = iter(records)
        records = chain(list(islice(records, 1)), records)
        sites, earlier = Site.objects.filter(pk=site.pk), listed_urls(site.pk)
        sites.update(system="", counts={}, reading={})
        clear_records(site.pk)
        if not reader:
            return None
        reading = cls(crawl, site, reader)
        save_records(site.pk, reading._in_scope(records))
        if not reader.has_every_entry:  # An API that is down must not lose the orphans that it once listed.
            save_records(site.pk, map(Record, earlier))
        for notice in reader.notices:
            crawl.log.warning("%s", notice)
        learnt = orjson.loads(storable_json({"job": crawl.job.id, "reader": asdict(reader)}))
        sites.update(system=reader.system, counts=learnt["reader"]["counts"], reading=learnt)
        return reading

    @classmethod
    def join(cls, crawl: Crawl) -> Self | None:
        """Return the reading that was saved when the crawl began, if there was one."""
        site = Site.objects.filter(project=crawl.job.project.id).first()
        return cls(crawl, site, READERS[site.system](**site.reading["reader"])) if site and site.reading else None

    def _in_scope(self, records: Iterable[Record]) -> Iterator[Record]:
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

    def listed(self, admit: Admit) -> Iterator[Item]:
        """Yield what the CMS lists, whether or not anything links to it."""
        for url in listed_urls(self._site_id):
            if item := admit(url, {"depth": 1, "listed" if names_a_file(url) else "vouched": True}):
                yield item

    def skip_reason(self, url: str) -> str | None:
        scope = self._crawl.scope
        return self.reader.skip_reason(scope.at_home(url)) if origin_of(url) in scope.origins else None

    def may_fetch(self, url: str) -> bool:
        """Return whether a URL may need a request. From an export file, only files do."""
        return not isinstance(self.reader, WordPressExport) or (names_a_file(url) and not self._upload(url))

    def answer(self, item: Item) -> str | None:
        """Fill in a reference that needs no request. Return the URL that it only stands for, if there is one."""
        if item.uri == self._crawl.scope.start and self.may_fetch(item.uri):
            return None
        record = find_record(self._site_id, item.uri)
        if other := self._other(item, record.leads_to or record.url if record else self.reader.stands_for(item.uri)):
            return other
        if record:
            item.origin["vouched"] = True
        if record and record.is_made:
            item.source = Source(_page_of(record).encode(), "text/html; charset=utf-8")
        elif path := self._upload(item.uri):
            item.source = Source(read_any_file(path), media_type_of(path.name))
        elif not self.may_fetch(item.uri):
            raise Skip(NOT_EXPORTED)
        if item.source:
            item.replace(*item.source)
        return None

    def _upload(self, url: str) -> Path | None:
        """Return a file's copy in the folder of uploads, if the user gave one and it is within the limit."""
        folder = self._crawl.options["wordpress_uploads"]
        if not (folder and (name := unquote(path_of(url).partition("/wp-content/uploads/")[2]))):
            return None
        with suppress(OSError, ValueError):  # No file has a name that is too long, or that holds a null.
            path: Path = (folder / name).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return path if path.stat().st_size <= self._crawl.max_file_bytes else None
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


def _asked(reader: Reader, api: SiteApi) -> Iterator[Record]:
    """Yield what the reader gets from its CMS, up to any fault."""
    try:
        yield from reader.read(api)
    except (ApiError, *MALFORMED) as error:
        cause = error if isinstance(error, ApiError) else f"Its answer has an unknown shape: {error!r}"
        reader.notices.append(
            f"{reader.label} did not list all that it has ({cause}). The rest was read from its pages, so a page that"
            " nothing links to may be missing."
        )


def _page_of(record: Record) -> str:
    title, language = (escape(record.entry.get(name, "")) for name in ("title", "language"))
    return (
        f'<!DOCTYPE html><html lang="{language}"><head><title>{title}</title></head>'
        f"<body><main><h1>{title}</h1>{record.body}</main></body></html>"
    )
