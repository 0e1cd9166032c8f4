"""The files of an audit: a page to read, and two tables to work with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from django.template import Context, Engine

from pipelines.exports.folder import FolderRecord, OwnedFolder
from pipelines.formats.tables import csv_for_excel
from pipelines.websites.audits import summary
from pipelines.websites.audits.findings.base import Finding
from pipelines.websites.audits.findings.dead_links import DEAD_LINKS, dead
from pipelines.websites.crawler.routes import as_shown
from pipelines.websites.models import Site, SiteUrl

REPORT = "audit.html"
MAX_LISTED = 300  # Of one finding's URLs, in the report.
MAX_DETAILS = 5
MAX_BRANCHES, MAX_DEPTH = 30, 4
_INVENTORY = (
    "type", "http_status", "title", "template", "date", "words", "size", "views", "findings", "family", "note",
    "location", "referrer",
)  # fmt: skip


def inventory_csv(site: Site, rows: summary.Rows | None = None) -> Iterator[str]:
    found = (summary.audited_urls(site).order_by("path") if rows is None else rows).values_list("url", *_INVENTORY)
    cells = ((as_shown(url), *rest) for url, *rest in found.iterator())
    return csv_for_excel(chain([("source_url", *_INVENTORY)], cells))


def links_csv(site: Site) -> Iterator[str]:
    """Yield each link and embed in the pages' content, and each dead link in the layout around it."""
    urls = {row[0]: row for row in site.urls.values_list("pk", "url", "type", "http_status", "location")}
    ids = {url: pk for pk, url, *_ in urls.values()}
    unlisted = {
        (page, ids.get(url)) for page, url in site.evidence.filter(finding__in=DEAD_LINKS).values_list("url", "detail")
    }

    def links() -> Iterator[tuple[int, int | None, str]]:
        for link in site.links.order_by("source_id", "target_id").values_list("source", "target").iterator():
            unlisted.discard(link)
            yield *link, "content"
        yield from sorted((page, target, "layout") for page, target in unlisted if target)

    def rows() -> Iterator[Sequence[object]]:
        yield "source_url", "target_url", "place", "target_type", "http_status", "location"
        for source, target, place in links():
            if source in urls and target in urls:
                _, url, kind, status, location = urls[target]
                yield as_shown(urls[source][1]), as_shown(url), place, kind or "other-host", status or "", location

    return csv_for_excel(rows())


def report(site: Site) -> Iterator[str]:
    """Yield a page that needs no other file."""
    rows = summary.audited_urls(site)
    found, content = summary.Summary(site, rows), rows.filter(type__in=summary.CONTENT_TYPES)
    values = {
        "site": site,
        "summary": found,
        "findings": [(finding, count, list(_flagged(site, finding))) for finding, count in found.found],
        "tree": summary.with_samples(_tree(site, content, summary.start_folder(site), 0)),
        "families": summary.with_samples(summary.families(content).filter(urls__gt=1)[:MAX_BRANCHES]),
    }
    engine = Engine(dirs=[str(Path(__file__).parent)], builtins=["pipelines.websites.templatetags.audits"])
    yield engine.get_template(REPORT).render(Context(values, use_l10n=False))


def _flagged(site: Site, finding: Finding) -> Iterator[tuple[SiteUrl, list[str], int]]:
    """Yield the first URLs that have a finding, each with some details, and how many more there are."""
    rows = list(summary.with_finding(summary.audited_urls(site), finding.code).order_by("path")[:MAX_LISTED])
    details = summary.details_by_url(finding.code, [row.pk for row in rows])
    if finding is dead:
        linking = site.evidence.filter(finding__in=DEAD_LINKS, detail__in=[row.url for row in rows]).order_by("pk")
        ids = {row.url: row.pk for row in rows}
        for url, page in linking.values_list("detail", "url__url").iterator():
            details[ids[url]].append(f"Linked from {page}")
    for row in sorted(rows, key=lambda row: details[row.pk][:1]):
        said = [detail for detail in details[row.pk] if detail != row.url]
        yield row, said[:MAX_DETAILS], len(said[MAX_DETAILS:])


def _tree(site: Site, rows: summary.Rows, section: str, depth: int) -> Iterator[dict[str, object]]:
    """Yield the largest sections below this one, each before those inside it."""
    for branch in summary.branches(site, rows, section).filter(urls__gt=1).exclude(branch=section)[:MAX_BRANCHES]:
        yield branch | {"depth": depth}
        if depth < MAX_DEPTH and branch["urls"] > MAX_BRANCHES * 10**depth:
            yield from _tree(site, rows, branch["branch"], depth + 1)


FILES: dict[str, Callable[[Site], Iterator[str]]] = {
    REPORT: report,
    "inventory.csv": inventory_csv,
    "links.csv": links_csv,
}


@dataclass
class AuditRecord(FolderRecord):
    audited: str  # The site's address. No other kind of export has this, so neither takes the other's folder.


class AuditFolder(OwnedFolder[AuditRecord]):
    record_type = AuditRecord

    def write(self, site: Site, job_id: int) -> list[str]:
        """Write the audit's files. Return those that somebody had edited, and that were therefore set aside."""
        files = ((name, pieces(site)) for name, pieces in FILES.items())
        return self.export(job_id, AuditRecord(site.project.name, site.start_url), files)
