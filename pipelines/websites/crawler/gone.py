"""Marking the stored pages that the site no longer has. The server must say so, so an outage marks none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from pipelines.sdk import Item, JobError
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.inventory import NOT_FETCHED
from pipelines.websites.crawler.loader import CrawlLoader
from pipelines.websites.crawler.scope import names_a_file

GONE_STATUSES = (404, 410)
MOVED_STATUSES = (301, 308)
BATCH = 50


def mark_gone(crawl: Crawl) -> int:
    """Set `gone` in the metadata of each such document, and return how many there are."""
    site_info, project = crawl.shared.get("findings"), crawl.job.project
    if not site_info or not site_info["recrawl"] or "failure" in site_info:
        return 0
    crawl.settle(site_info)
    said_gone, answered, partial = set[str](), set[str](), crawl.job.partial
    for row in crawl.job.report():
        partial = partial or row.note == NOT_FETCHED
        if row.uri not in answered and row.uri not in said_gone:
            (said_gone if _says_gone(crawl, row.uri, row.origin) else answered).add(row.uri)
    unmet = {
        document.uri: document.origin
        for document in project.documents(but=answered)
        if "checksum" in document.origin and not document.metadata.get("gone")
        # Some sites tell a stranger that their private pages do not exist.
        if crawl.credentials.given or not document.metadata.get("private")
    }
    gone = [uri for uri in sorted(said_gone) if unmet.pop(uri, None) is not None]
    if not (partial or crawl.options["max_pages"] or crawl.options["max_depth"] is not None):
        gone += _ask_after(crawl, _in_scope(crawl, unmet))
    for start in range(0, len(gone), BATCH):
        project.store(_marked(project.load(gone[start : start + BATCH])))
    return len(gone)


def _says_gone(crawl: Crawl, uri: str, origin: Mapping[str, Any]) -> bool:
    if origin.get("soft_404"):
        # A site that shows one page at every address, the start's too, may only be closed for repairs.
        return not crawl.site_info.get("catch_all")
    moved = origin.get("status") in MOVED_STATUSES and origin.get("location", uri) != uri
    return moved or origin.get("status") in GONE_STATUSES


def _in_scope(crawl: Crawl, origins: Mapping[str, Mapping[str, Any]]) -> Iterator[Item]:
    for uri, origin in origins.items():
        anywhere = "embedded" in origin or "listed" in origin or names_a_file(uri)
        if uri.startswith(("http://", "https://")) and not crawl.skip_reason(uri, anywhere=anywhere):
            yield Item(uri, origin={"listed": True})


def _ask_after(crawl: Crawl, items: Iterator[Item]) -> Iterator[str]:
    """Ask once for each URL that nothing links to any more, and yield those that are gone."""
    loader = CrawlLoader(crawl, crawl.options["concurrency"])
    while batch := list(islice(items, BATCH)):
        loader.add(batch)
        for _ in batch:
            while (loaded := loader.take()) is None:
                crawl.job.checkpoint()
            item, error = loaded
            if isinstance(error, JobError):
                raise error
            if _says_gone(crawl, item.uri, item.origin):
                yield item.uri
            item.content, item.source = b"", None
            item.found.clear()


def _marked(documents: Iterable[Item]) -> Iterator[Item]:
    for document in documents:
        document.metadata["gone"] = True
        yield document
