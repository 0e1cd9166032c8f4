"""What a project's documents and its latest crawl say about each URL, as planning wants it."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from email.message import Message
from typing import Any

from pipelines.http.urls import absolute, resolve
from pipelines.sdk import Item, ReportRow
from pipelines.sdk.content_types import HTML, XHTML
from pipelines.websites.extraction.templates import as_fetched
from pipelines.websites.models.migration import Address
from pipelines.websites.planning.decisions import Reason
from pipelines.websites.planning.url_assignment import SourceUrl
from projects.models import Version

Status, Kind = Address.Status, Address.Kind
_TEXT_FACTS = ("description", "language", "author")
_OTHER_FACTS = ("noindex", "private", "javascript_shell", "left_behind", "fields", "template")


def gather(project_id: int, visits: Mapping[str, Any], failed_rows: Mapping[str, ReportRow]) -> Iterator[SourceUrl]:
    """Yield each URL, from the stored documents and the recorded crawl."""
    unstored = dict(visits)
    columns = ("document__uri", "document__origin", "media_type", "content", "metadata")
    for url, origin, media_type, digest, metadata in (
        Version.objects.current(project_id).values_list(*columns).iterator(chunk_size=200)
    ):
        if absolute(url) != url:
            continue
        visit = unstored.pop(url, None)
        if visit and not visit.get("stands") and visit["note"] != Reason.UNREACHED:
            yield _without_content(url, visit)
            continue
        is_page = media_type in (HTML, XHTML)
        found = _page(url, metadata, origin) if is_page else _file(url, digest, metadata, origin)
        address, found.media_type = found.address, media_type
        address.referrers = origin.get("referrer") or ""
        if visit:
            address.reason = visit["note"]
            address.status = Status.MIGRATED if visit.get("stands") else Status.DROPPED
        if address.is_written and (failed_row := failed_rows.get(url)):
            address.status = Status.FAILED if failed_row.error else Status.DROPPED
            address.reason = (
                failed_row.error or failed_row.note or f"The pipeline sent it to the bin {failed_row.bin!r}."
            )
        if address.is_written and is_page and "survey" not in metadata:
            address.status, address.reason = Status.FAILED, "It did not pass survey-page and store."
        yield found
    yield from (_without_content(url, visit) for url, visit in unstored.items())


def _without_content(url: str, visit: Mapping[str, Any]) -> SourceUrl:
    address = Address(source_url=url, status=visit["status"], reason=visit["note"], referrers=visit["referrer"])
    if address.status == Status.DROPPED and address.reason not in (Reason.GONE, Reason.UNREACHED):
        address.elsewhere = url  # It was only left out, so links to it still work.
    return SourceUrl(address, location=visit.get("location", ""))


def _page(url: str, metadata: Mapping[str, Any], origin: Mapping[str, Any]) -> SourceUrl:
    survey = metadata.get("survey", {})
    facts = {name: metadata[name] for name in _OTHER_FACTS if metadata.get(name)}
    facts |= {name: str(metadata[name]) for name in _TEXT_FACTS if metadata.get(name)}
    facts |= {"words": survey.get("words", 0), "embeds": survey.get("embeds", 0)}
    facts["kept_share"] = metadata.get("kept_share", 1)
    for name in ("date", "modified"):
        with suppress(KeyError, ValueError):
            moment = datetime.fromisoformat(str(metadata[name]))
            timed = moment.tzinfo or moment.time() != datetime.min.time()
            facts[name] = moment.isoformat(timespec="seconds") if timed else moment.date().isoformat()
    address = Address(
        source_url=url,
        kind=Kind.PAGE,
        title=" ".join(str(metadata.get("title") or "").split()),
        anchors="\n".join(survey.get("anchors", ())),
        digest=survey.get("digest", ""),
        facts=facts,
    )
    refresh = origin.get("refresh") or {}
    # A page that sends its reader on at once, or has next to nothing to read, is only a redirect.
    moves_on = refresh.get("url", url) != url and (refresh["seconds"] <= 1 or facts["words"] < 50)
    return SourceUrl(
        address,
        location=refresh["url"] if moves_on else "",
        has_content=bool(facts["words"] or facts["embeds"]),
        wording=survey.get("wording", ""),
        canonical=metadata.get("canonical") or "",
        links=tuple(map(sys.intern, survey.get("links", ()))),
    )


def _file(url: str, digest: str, metadata: Mapping[str, Any], origin: Mapping[str, Any]) -> SourceUrl:
    offered = ""
    if disposition := origin.get("headers", {}).get("content-disposition"):
        header = Message()
        header["content-disposition"] = disposition
        offered = (header.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    facts = {"private": True} if metadata.get("private") else {}
    address = Address(source_url=url, kind=Kind.FILE, digest=digest, facts=facts)
    return SourceUrl(address, file_name=offered, has_content=True, wording=digest)


def source_links(page: Item) -> list[str]:
    """Where the page's source links to, in order, its template included."""
    links = (resolve(page.uri, link.attr("href") or "") for link in as_fetched(page).html.select("a[href]"))
    return list(dict.fromkeys(filter(None, links)))
