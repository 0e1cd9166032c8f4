"""Checking a deployed site against the export that it came from."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pipelines.exports.folder import digest_of
from pipelines.formats.tables import read_table
from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.transport import Settings, Transport
from pipelines.http.urls import absolute, endpoint, origin_of, resolve
from pipelines.sdk.markup import parse_html
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.manifest import COLUMNS, MANIFEST
from pipelines.websites.export.redirects import PLAIN_RULES, read_plain_rules
from pipelines.websites.export.targets import TARGETS
from projects.errors import CpfError

IN_FLIGHT = 4


class Probe(NamedTuple):
    kind: str
    url: str
    judge: Callable[[Response], str]  # Says what is wrong, if anything.


@dataclass
class Verdict:
    checked: dict[str, int] = field(default_factory=lambda: {"pages": 0, "files": 0, "redirects": 0})
    faults: list[tuple[str, str]] = field(default_factory=list)  # A URL, and what is wrong with it.


def verify(folder: Path, against: str) -> Verdict:
    """A page must answer with its title, a file with its bytes, and an old URL with one permanent redirect."""
    record, site = ExportFolder(folder).record(), absolute(against)
    if not (record and record.files and (folder / MANIFEST).is_file() and (folder / PLAIN_RULES).is_file()):
        raise CpfError(f"{folder} is not a finished export. Name the folder that migratesite wrote.")
    if not site:
        raise CpfError(f"{against!r} is not an address. Write it whole, such as https://example.org/.")
    site = site.partition("?")[0].rstrip("/")
    verdict, probes = Verdict(), list(_probes(folder, record, site))[::-1]
    transport: Transport[Probe] = Transport(lambda *place: place[:2] == endpoint(site), Settings(max_bytes=2**30))
    try:
        while probes or len(transport):
            while probes and len(transport) < IN_FLIGHT:
                probe = probes.pop()
                transport.start(Request(probe.url), probe)
            for probe, answer in transport.finished(wait=0.2):
                if isinstance(answer, FetchError) and not any(verdict.checked.values()):
                    raise CpfError(f"{site}/ does not answer. {answer}.")
                verdict.checked[probe.kind] += 1
                if fault := str(answer) if isinstance(answer, FetchError) else probe.judge(answer):
                    verdict.faults.append((probe.url, fault))
    finally:
        transport.close()
    verdict.faults.sort()
    return verdict


def _probes(folder: Path, record: ExportRecord, site: str) -> Iterator[Probe]:
    for row in read_table((folder / MANIFEST).read_bytes(), MANIFEST, COLUMNS):
        path, url = row["target_path"], site + row["target_url"]
        if row["status"] != "migrated":
            continue
        if row["words"]:
            # WordPress words the titles of its listings itself.
            is_listing = row["words"] == "0" and not TARGETS[record.target].static
            yield Probe("pages", url, partial(_judge_page, "" if is_listing else row["title"]))
        elif "/" not in path:  # Only a feed has no file of its own.
            yield Probe("files", url, _judge_feed)
        elif record.media_url in ("", f"{record.site_url}media/") or not path.startswith("media/"):
            yield Probe("files", url, partial(_judge_file, record.files.get(path, "")))
    for old, new in read_plain_rules((folder / PLAIN_RULES).read_text("utf-8")):
        yield Probe("redirects", origin_of(f"{site}/") + old, partial(_judge_redirect, new))


def _unexpected(answer: Response) -> str:
    return f"It answers {answer.status}" + (f", and redirects to {answer.location}." if answer.location else ".")


def _judge_page(title: str, answer: Response) -> str:
    """A host may restyle a title's punctuation, so only its letters are compared."""
    if answer.status != 200:
        return _unexpected(answer)
    headings = parse_html(answer.body, answer.charset or "").select("title, h1, h2")
    shown = any(_letters(title) in _letters(each.text) for each in headings)
    return "" if shown else f"It is not the page {title!r}."


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.replace("×", "x").casefold()))


def _judge_file(digest: str, answer: Response) -> str:
    if answer.status != 200:
        return _unexpected(answer)
    return "" if digest_of([answer.body]) == digest else "It differs from the exported file."


def _judge_feed(answer: Response) -> str:
    if answer.status != 200:
        return _unexpected(answer)
    return "" if re.search(rb"<(?:rss|feed|rdf:RDF)\b", answer.body[:2000]) else "It is not a feed."


def _judge_redirect(new: str, answer: Response) -> str:
    wanted, reached = resolve(answer.url, new) or new, resolve(answer.url, answer.location or "") or ""
    if new.startswith("/"):  # Behind a proxy, a server may not know its own public name.
        wanted, reached = new, urlsplit(reached).path
    if answer.status in (301, 308) and unquote(reached) == unquote(wanted):
        return ""
    return f"{_unexpected(answer)} It should redirect, permanently, to {new}."
