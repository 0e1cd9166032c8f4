"""Checking a deployed site against the export that it came from."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pipelines.engine import jobs
from pipelines.exports.folder import digest_of
from pipelines.formats.tables import read_table
from pipelines.grants import Actor
from pipelines.http.handle import Allows, Settings
from pipelines.http.messages import FetchError, Request, Response
from pipelines.http.transport import Transport
from pipelines.http.urls import absolute, endpoint, origin_of, resolve
from pipelines.models import Job
from pipelines.sdk.building import pipeline, step
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.manifest import COLUMNS, MANIFEST
from pipelines.websites.export.redirects import PLAIN_RULES, read_plain_rules
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import SiteMigration, Verification
from pipelines.websites.models.verification import KINDS
from projects.errors import CpfError, NotFoundError
from projects.large_files import pieces
from projects.models import Project

PIPELINE = "Verify a site"
IN_FLIGHT = 4


class Probe(NamedTuple):
    kind: str
    url: str
    judge: Callable[[Response], str]  # Says what is wrong, if anything.


def start_verifying(project: Project, actor: Actor, against: str) -> Job:
    """Queue a job that verifies the project's latest export. It reaches a private host only if the actor may."""
    exported(project.pk)
    return jobs.start(project, pipeline(PIPELINE, step("verify-site", against=against)), actor)


def exported(project_id: int) -> SiteMigration:
    """Return the project's latest plan, if its export has been written."""
    migration = SiteMigration.objects.filter(site__project=project_id).select_related("site").defer("urls").first()
    if not (migration and migration.published_at):
        raise NotFoundError("The project has no finished export. Export the site, or wait for its job.")
    return migration


def plan_in(folder: Path) -> SiteMigration | None:
    """Return the plan whose export is in the folder, if this database has it."""
    plans = SiteMigration.objects.filter(published_at__isnull=False).select_related("site").defer("urls")
    return next((each for each in plans if Path(each.folder).resolve() == folder.resolve()), None)


def verify(
    folder: Path,
    against: str,
    allows: Allows = lambda *_: True,
    progress: Callable[[Verification, int], None] = lambda *_: None,
) -> Verification:
    """Check that each page answers with its title, each file with its bytes, and each old URL with one redirect.

    Only the host of `against` is asked, and only if `allows` agrees. `progress` is told how many addresses are left.
    """
    record, site = ExportFolder(folder).record(), absolute(against)
    if not (record and record.files and (folder / MANIFEST).is_file() and (folder / PLAIN_RULES).is_file()):
        raise CpfError(f"{folder} is not a finished export. Name the folder that migratesite wrote.")
    if not site:
        raise CpfError(f"{against!r} is not an address. Write it whole, such as https://example.org/.")
    site = site.partition("?")[0].rstrip("/")
    verdict = Verification(against=f"{site}/", checked=dict.fromkeys(KINDS, 0), faults=[])
    probes = list(_probes(folder, record, site))[::-1]
    transport: Transport[Probe] = Transport(lambda *place: place[:2] == endpoint(site) and allows(*place), Settings())
    try:
        while probes or len(transport):
            while probes and len(transport) < IN_FLIGHT:
                probe = probes.pop()
                transport.start(Request(probe.url, max_file_bytes=2**40), probe)
            for probe, answer in transport.finished(wait=0.2):
                if isinstance(answer, FetchError) and not any(verdict.checked.values()):
                    raise CpfError(f"{site}/ does not answer. {answer}.")
                verdict.checked[probe.kind] += 1
                if fault := str(answer) if isinstance(answer, FetchError) else probe.judge(answer):
                    verdict.faults.append((probe.url, fault, probe.kind))
                progress(verdict, len(probes) + len(transport))
    finally:
        transport.close()
    verdict.faults.sort(key=lambda fault: (KINDS.index(fault[2]), fault))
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
    """Return what is wrong with a page. A host may restyle its title's punctuation, so only letters count."""
    if answer.status != 200:
        return _unexpected(answer)
    headings = answer.html().select("title, h1, h2")
    shown = any(_letters(title) in _letters(each.text) for each in headings)
    return "" if shown else f"It is not the page {title!r}."


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.replace("×", "x").casefold()))


def _judge_file(digest: str, answer: Response) -> str:
    if answer.status != 200:
        return _unexpected(answer)
    return "" if digest_of(pieces(answer.received)) == digest else "It differs from the exported file."


def _judge_feed(answer: Response) -> str:
    if answer.status != 200:
        return _unexpected(answer)
    return "" if re.search(rb"<(?:rss|feed|rdf:RDF)\b", answer.received[:2000]) else "It is not a feed."


def _judge_redirect(new: str, answer: Response) -> str:
    wanted, reached = resolve(answer.url, new) or new, resolve(answer.url, answer.location or "") or ""
    if new.startswith("/"):  # Behind a proxy, a server may not know its own public name.
        wanted, reached = new, urlsplit(reached).path
    if answer.status in (301, 308) and unquote(reached) == unquote(wanted):
        return ""
    return f"{_unexpected(answer)} It should redirect, permanently, to {new}."
