"""The final report: one page for the client, on what moved, what did not and why, and who approved it.

It is made when it is asked for, since approvals and verification come after the export.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from django.template import Context, Engine
from django.utils import timezone

from pipelines.formats.tables import read_table
from pipelines.websites.account.reporting import totals_line
from pipelines.websites.deciding.approvals import valid_approvals
from pipelines.websites.deciding.verdicts import deciders_of
from pipelines.websites.export.manifest import MANIFEST, Status
from pipelines.websites.export.report_parts import Line, Table
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.export.targets.base import THEME, Kind
from pipelines.websites.models import Approval, Reason, SiteMigration
from pipelines.websites.partial import partial_notices
from pipelines.websites.readers.reconciliation import remembered_lines
from pipelines.websites.steps import Progress
from projects.wording import counted

FINAL_REPORT = "final-report.html"
# For many URLs at once. Each other reason has words of its own that need no URL after them.
WHY: dict[str, str] = {
    Reason.ERROR: "The old site did not give it, as with a dead link.",
    Reason.LEFT_OUT: "Outside what was to be crawled.",
    Reason.OTHER_HOST: "It is on another host.",
    Reason.MACHINERY: "A function of the old system, such as a login or a search.",
    Reason.UNWRITTEN: "A wiki page that was never written.",
    Reason.FEED: "A feed of the old site.",
    Reason.SMALLER_SIZE: "Another size of a picture.",
    Reason.OTHER_SIZE: "Another size of a picture.",
    Reason.BINNED: "Set aside by a step of the migration.",
    Reason.SAME: "A copy of another page or file.",
    Reason.PART: "A further page of an article, which is now one page.",
    Reason.REDIRECTS: "It already redirected on the old site.",
    Reason.MERGED: "Merged into another page by decision.",
    Reason.SENT: "Redirected to another site by decision.",
    Reason.FOLLOWS_DROPPED: "It only led to a page that did not move.",
    Reason.REGENERATED: "A listing or a feed, which the new site makes itself.",
}
_KINDS = {Kind.PAGE: "page", Kind.FILE: "file", Kind.LISTING: "listing", Kind.FEED: "feed", Kind.SECTION: "section"}


def final_report(migration: SiteMigration) -> str:
    """Return a page that needs no other file. Its lists of URLs are folded away, so that the rest prints on a sheet."""
    progress, target = Progress(migration.site.project), TARGETS[migration.target]
    rows = migration.old_urls().order_by("id")
    columns = ("source_url", "target_url", "title", "kind", "status", "reason_code", "reason", "elsewhere", "review")
    listed = list(rows.values_list(*columns, named=True))
    moved = [each for each in listed if each.status == Status.MIGRATED]
    others = [each for each in listed if each.status != Status.MIGRATED]
    pages = [each for each in moved if each.kind == Kind.PAGE]
    approvals = list(valid_approvals(migration))
    approved = {each.source: each for each in approvals}
    deciders = deciders_of(migration.site)
    published = {} if target.static else _published_urls(migration)

    def now_at(row: Any) -> str:
        leads_away = row.status == Status.REDIRECTED and row.elsewhere
        return str(published.get(row.source_url) or row.target_url or leads_away or "")

    def why(row: Any) -> str:
        return f"{row.reason} Decided by {deciders[row.source_url]}." if row.source_url in deciders else str(row.reason)

    groups = Counter((_why(each.reason_code), bool(now_at(each))) for each in others)
    leading = sum(count for (_, leads), count in groups.items() if leads)
    kinds, verification = Counter(each.kind for each in moved), progress.verification
    faults = [(url, fault) for url, fault, _ in verification.faults] if verification else []
    summaries = [
        Table(
            "why", "What did not move, and why", "", ("Why", "Old URLs", "A visitor gets"),
            [(text, f"{n:,}", "A redirect" if leads else "No page") for (text, leads), n in groups.most_common()],
        ),
        Table("who", "Who approved it", "", ("Approved by", "Pages", "Last on", "Notes"), list(_approvers(approvals))),
    ]  # fmt: skip
    lists = [
        Table("faults", "Wrong on the deployed site", "", ("URL", "What"), faults),
        Table(
            "review", "Pages that lost something, or need a look", "", ("New URL", "What"),
            [(now_at(each), each.review) for each in moved if each.review],
        ),
        Table(
            "unapproved", "Pages that are not approved", "", ("Title", "New URL"),
            [(each.title, now_at(each)) for each in pages if each.source_url not in approved],
        ),
        Table(
            "others", "Every URL that did not move", "", ("Old URL", "Why", "Leads to"),
            [(each.source_url, why(each), now_at(each)) for each in others],
        ),
        Table(
            "moved", "Every URL that moved", "", ("Old URL", "Title", "New URL", "Approved"),
            [(each.source_url, each.title, now_at(each), _signed(approved.get(each.source_url))) for each in moved],
        ),
    ]  # fmt: skip
    values = {
        "migration": migration,
        "name": migration.site_name or migration.site.start_url,
        "label": target.label,
        "new_url": verification.against if verification else "",
        "exported": _day(migration.published_at),
        "today": _day(timezone.now()),
        "counts": [("moved", len(moved)), ("leading to another", leading), ("left behind", len(others) - leading)],
        "moved": ", ".join(counted(kinds[kind], name) for kind, name in _KINDS.items() if kinds[kind]),
        "content": [*remembered_lines(migration), *([totals_line(migration.account)] if migration.account else [])],
        "standing": list(_standing(progress, migration, len(approved), len(pages))),
        "summaries": [table for table in summaries if table.rows],
        "lists": [table for table in lists if table.rows],
    }
    return Engine(dirs=[str(THEME)]).get_template(FINAL_REPORT).render(Context(values, use_l10n=False))


def _standing(progress: Progress, migration: SiteMigration, approved: int, pages: int) -> Iterator[Line]:
    yield from (Line(notice, is_warning=True) for notice in partial_notices(migration.site))
    if progress.unapplied:
        yield Line(f"Changed since this export, and not in it: {progress.unapplied}.", is_warning=True)
    yield Line(f"Approved as they now are: {approved:,} of {counted(pages, 'page')}.", approved < pages)
    if found := progress.verification:
        yield Line(f"Verified at {found.against} on {_day(found.verified_at)}. {found.summary}", bool(found.faults))
    else:
        yield Line("The deployed site has not been verified against this export.", is_warning=True)


def _approvers(approvals: list[Approval]) -> Iterator[tuple[str, str, str, str]]:
    by_user = defaultdict[str, list[Approval]](list)
    for approval in approvals:
        by_user[approval.user].append(approval)
    for user, given in by_user.items():
        notes = list(dict.fromkeys(each.note for each in given if each.note))
        shown = [*notes[:3], *([f"And {len(notes) - 3:,} more, with their pages."] if notes[3:] else [])]
        yield user, f"{len({each.source for each in given}):,}", _day(given[-1].approved_at), "\n".join(shown)


def _published_urls(migration: SiteMigration) -> dict[str, str]:
    """Return the new URLs from the manifest, where publishing has put those that WordPress really gave."""
    path = Path(migration.folder, MANIFEST)
    rows = read_table(path.read_bytes(), MANIFEST, ["source_url", "target_url"]) if path.is_file() else ()
    return {row["source_url"]: row["target_url"] for row in rows}


def _why(code: str) -> str:
    return WHY.get(code) or (Reason(code).label.strip() if code in Reason.values else "") or "Another reason."


def _signed(approval: Approval | None) -> str:
    return f"{approval.user}, {_day(approval.approved_at)}\n{approval.note}".strip() if approval else ""


def _day(moment: datetime | None) -> str:
    local = timezone.localtime(moment)
    return f"{local.day} {local:%B %Y}"
