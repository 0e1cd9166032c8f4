"""What a project's documents and its latest crawl say about each URL, as planning wants it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

import orjson
from django.db.models import Q

from pipelines.http.urls import absolute, resolve
from pipelines.sdk import Item, ReportRow
from pipelines.sdk.content_types import HTML, XHTML
from pipelines.websites.extraction.templates import as_fetched, shown_versions
from pipelines.websites.models import Entry, EntryType, MappedUrl, Reason, Site, SiteUrl
from pipelines.websites.models.entry import CLUES, CMS
from projects.db import bulk

Status, Kind = MappedUrl.Status, MappedUrl.Kind
_MEASURES = ("javascript_shell", "left_behind", "template")


@dataclass(slots=True)
class SourceUrl:
    """What the crawl found at a URL: the start of its address, and what only planning needs."""

    address: MappedUrl
    location: str = ""  # Where it redirects to, or what it is merged into.
    merge_reason: Reason | None = None
    media_type: str = ""
    file_name: str = ""  # The name that the server offered.
    has_content: bool = False
    wording: str = ""  # A digest of its words alone.
    canonical: str = ""
    links: Sequence[str] = ()  # Those of its content, in order.
    menu: Sequence[str] = ()  # Of the start page only: the links of its source, template and all.
    clues: Mapping[str, Any] = field(default_factory=dict)
    has_type: bool = False  # Its type is settled, and no guess.
    pictures: Sequence[Mapping[str, Any]] = ()
    url: str = field(init=False)

    def __post_init__(self) -> None:
        self.url = self.address.source_url

    def merge_into(self, url: str, reason: Reason) -> None:
        self.location, self.merge_reason = url, reason

    def drop(self, reason: Reason, detail: str = "") -> None:
        self.address.settle(Status.DROPPED, reason, detail)


def gather(site: Site, failed_rows: Mapping[str, ReportRow]) -> Iterator[SourceUrl]:
    """Yield each of the site's URLs. `failed_rows` are this job's items that did not reach the output."""
    plain = Q(status=SiteUrl.Status.STORED, reason="")
    unusual = {each.url: each for each in site.urls.exclude(plain | Q(reason=Reason.OTHER_HOST))}
    columns = ("document__uri", "media_type", "content", bulk.as_text("document__origin"), bulk.as_text("metadata"))
    for url, media_type, digest, *texts in shown_versions(site.project_id).values_list(*columns).iterator(200):
        if absolute(url) != url:
            continue
        met, (origin, metadata) = unusual.pop(url, None), map(orjson.loads, texts)
        if met and met.status != SiteUrl.Status.STORED and met.reason != Reason.UNREACHED:
            yield _without_content(met)
            continue
        is_page = media_type in (HTML, XHTML)
        found = page_at(url, metadata, origin) if is_page else _file(url, digest, metadata, origin)
        address, found.media_type = found.address, media_type
        address.referrers = origin.get("referrer") or ""
        if met and met.reason:
            address.settle(Status.DROPPED if met.reason == Reason.UNREACHED else Status.MIGRATED, met.reason, met.note)
        if address.is_written and (row := failed_rows.get(url)):
            if row.error:
                address.settle(Status.FAILED, Reason.ERROR, row.error)
            else:
                address.settle(
                    Status.DROPPED, Reason.BINNED, row.note or f"The pipeline sent it to the bin {row.bin!r}."
                )
        if address.is_written and is_page and "survey" not in metadata:
            address.settle(Status.FAILED, Reason.ERROR, "It did not pass survey-page and store.")
        yield found
    yield from (_without_content(met) for met in unusual.values() if met.status != SiteUrl.Status.STORED)


def _without_content(met: SiteUrl) -> SourceUrl:
    address = bulk.instance(MappedUrl, source_url=met.url, referrers=met.referrer, entry=Entry(), measures={})
    address.settle(met.status, met.reason, met.note)
    left_out = address.status == Status.DROPPED and met.reason not in (Reason.GONE, Reason.UNREACHED)
    if left_out or met.reason == Reason.TOO_LARGE:
        address.elsewhere = met.url  # It was only left out, so links to it still work.
    return SourceUrl(address, location=met.location)


def page_at(url: str, metadata: Mapping[str, Any], origin: Mapping[str, Any]) -> SourceUrl:
    survey, clues = metadata.get("survey", {}), metadata.get(CLUES, {})
    entry = Entry.from_metadata({"type": clues.get("guess"), **metadata})
    words, embeds = survey.get("words", 0), survey.get("embeds", 0)
    measures = {name: metadata[name] for name in _MEASURES if metadata.get(name)}
    measures |= {name: origin[name] for name in ("drawn", "menus_copied", "script_note") if name in origin}
    measures |= {"summary": survey["summary"]} if survey.get("summary") else {}
    address = bulk.instance(
        MappedUrl,
        source_url=url,
        kind=Kind.PAGE,
        title=entry.title,
        anchors="\n".join(survey.get("anchors", ())),
        digest=survey.get("digest", ""),
        entry=entry,
        measures=measures | {"words": words, "embeds": embeds, "kept_share": metadata.get("kept_share", 1)},
    )
    refresh = origin.get("refresh") or {}
    # A page that sends its reader on at once, or has next to nothing to read, is only a redirect.
    moves_on = refresh.get("url", url) != url and (refresh["seconds"] <= 1 or words < 50)
    return SourceUrl(
        address,
        location=refresh["url"] if moves_on else "",
        has_content=bool(words or embeds),
        wording=survey.get("wording", ""),
        canonical=metadata.get("canonical") or "",
        links=tuple(map(sys.intern, survey.get("links", ()))),
        clues=clues,
        has_type="type" in metadata,
        pictures=survey.get("pictures", ()),
    )


def _file(url: str, digest: str, metadata: Mapping[str, Any], origin: Mapping[str, Any]) -> SourceUrl:
    offered = ""
    if disposition := origin.get("headers", {}).get("content-disposition"):
        header = Message()
        header["content-disposition"] = disposition
        offered = (header.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    entry = Entry.from_metadata({**metadata.get(CMS, {}), **metadata, "type": EntryType.MEDIA})
    address = bulk.instance(MappedUrl, source_url=url, kind=Kind.FILE, digest=digest, entry=entry, measures={})
    return SourceUrl(address, file_name=offered, has_content=True, wording=digest)


def source_links(page: Item) -> list[str]:
    """Return where the page's source links to, in order, its template included."""
    links = (resolve(page.uri, link.attr("href") or "") for link in as_fetched(page).html.select("a[href]"))
    return list(dict.fromkeys(filter(None, links)))
