"""The report: one page that says what became of every URL."""

from collections import Counter
from collections.abc import Callable, Iterable

from django.template import Context, Engine

from pipelines.websites.account.reporting import account_parts
from pipelines.websites.deciding.links import links_line
from pipelines.websites.export.drawn_pages import drawn_lines
from pipelines.websites.export.manifest import Status
from pipelines.websites.export.report_parts import Line, Part, Table
from pipelines.websites.export.targets.base import THEME, Target
from pipelines.websites.models import MappedUrl, Reason
from pipelines.websites.readers.reconciliation import reconcile

REPORT = "report.html"
# Each subject gives its own lines and tables. They come ahead of the lists of URLs, in this order.
SUBJECTS: list[Callable[[Target], Iterable[Part]]] = [
    lambda target: reconcile(target.migration),
    lambda target: account_parts(target.migration.account),
    lambda target: (Line(notice, is_warning=True) for notice in target.migration.notices),
    lambda target: map(Line, drawn_lines(target.addresses)),
    lambda target: [Line(text)] if (text := links_line(target.migration)) else (),
    lambda target: target.report_parts(),
]


def report(target: Target, unserved: list[MappedUrl]) -> str:
    """Return a page that needs no other file. What a person must act on comes first."""
    addresses = [each for each in target.addresses if each.source_url and each.reason_code != Reason.PROBE]
    failed = [each for each in addresses if each.status == Status.FAILED]
    stale = [each for each in addresses if each.is_written and each.reason_code == Reason.EARLIER_COPY]
    tables = [
        Table(
            "review", "Pages to review", "In the console, Compare shows each beside the old page.",
            ("Old URL", "What to look at", "New URL"),
            [(each.source_url, each.review, each.target_url) for each in addresses if each.review],
        ),
        Table(
            "changes", "Changed since the last export", "Check these after a content freeze.",
            ("Old URL", "Change", "New URL"),
            [(each.source_url, each.change, each.target_url) for each in addresses if each.change],
        ),
        Table(
            "dead", "Dead links and failures", "Links to these are now plain text. A target_url redirects one.",
            ("Old URL", "Cause", "Linked from"),
            [(each.source_url, each.reason, each.referrers) for each in failed],
        ),
        Table(
            "stale", "Taken from an earlier crawl", "Run the migration again when the site answers.",
            ("Old URL", "Why"), [(each.source_url, each.reason) for each in stale],
        ),
        Table(
            "unserved", "Old URLs with no redirect", "The new site has another page there, or the URL is too long.",
            ("Old URL", "New URL"), [(each.source_url, each.target_url) for each in unserved],
        ),
        Table(
            "dropped", "Dropped", "To bring one over, change its status to keep.",
            ("Old URL", "Why"), [(each.source_url, each.reason) for each in addresses if each.status == Status.DROPPED],
        ),
        Table(
            "merged", "Merged and redirected", "Links to these go straight to the page that survives.",
            ("Old URL", "Why", "New URL"),
            [
                (each.source_url, each.reason, each.target_url)
                for each in addresses
                if each.status in (Status.MERGED, Status.REDIRECTED)
            ],
        ),
        Table(
            "migrated", "Migrated", "What moved where.", ("Old URL", "Title", "New URL"),
            [(each.source_url, each.title, each.target_url) for each in addresses if each.is_written],
        ),
    ]  # fmt: skip
    parts = [*(part for subject in SUBJECTS for part in subject(target)), *tables]
    counts = Counter(str(each.status) for each in addresses)
    values = {
        "migration": target.migration,
        "label": target.label,
        "counts": [(status, counts[status]) for status in Status.values],
        "lines": [part for part in parts if isinstance(part, Line)],
        "tables": [part for part in parts if isinstance(part, Table) and part.rows],
    }
    return Engine(dirs=[str(THEME)]).get_template(REPORT).render(Context(values, use_l10n=False))
