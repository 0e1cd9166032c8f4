"""The manifest and the report, which account for every URL."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from io import StringIO
from typing import NamedTuple

from django.template import Context, Engine

from pipelines.formats.tables import write_csv
from pipelines.tasks.site.targets.base import THEME, Target
from projects.models.address import Address

MANIFEST, REPORT = "manifest.csv", "report.html"
COLUMNS = (
    "source_url",
    "status",
    "target_path",
    "target_url",
    "reason",
    "title",
    "referrer",
    "change",
    "words",
    "review",
)
FEW_WORDS, SMALL_SHARE = 15, 0.15

Status = Address.Status


class Table(NamedTuple):
    key: str
    heading: str
    advice: str
    columns: Sequence[str]
    rows: list[Sequence[str]]

    def body(self) -> str:
        """The rows as HTML. A template's loop would take twenty times as long."""
        return "\n".join("<tr><td>" + "<td>".join(map(escape, row)) for row in self.rows)


def thinness(address: Address) -> str:
    """Why a page seems to have lost its content, if it does."""
    facts = address.facts
    if not (address.is_written and address.kind == Address.Kind.PAGE):
        return ""
    if facts.get("javascript_shell"):
        return "Its content is made by scripts, which the crawl does not run."
    if facts.get("words", 0) < FEW_WORDS and not facts.get("embeds"):
        return f"Kept {_counted(facts.get('words', 0), 'word')}."
    if facts.get("kept_share", 1) < SMALL_SHARE:
        return f"Kept {facts['kept_share']:.0%} of its text."
    return ""


def left_behind(address: Address) -> str:
    counts = address.facts.get("left_behind", {}) if address.is_written else {}
    things = " and ".join(_counted(count, name.removesuffix("s")) for name, count in sorted(counts.items()))
    return things and f"Left {things} behind."


def doubts(address: Address) -> str:
    """All that a person should look at."""
    return " ".join(filter(None, (thinness(address), left_behind(address))))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def manifest_rows(addresses: Iterable[Address]) -> Iterator[Sequence[object]]:
    yield COLUMNS
    for each in addresses:
        if each.source_url:
            referrer = each.referrers.partition("\n")[0]
            yield (
                each.source_url, each.status, each.target_path, each.target_url, each.reason, each.title, referrer,
                each.change, each.facts.get("words", ""), each.review,
            )  # fmt: skip


def manifest(addresses: Iterable[Address]) -> str:
    """With a byte order mark, without which Excel misreads the titles."""
    text = StringIO()
    write_csv(text, manifest_rows(addresses))
    return "\ufeff" + text.getvalue()


def report(target: Target, unserved: list[Address]) -> str:
    """A page that needs no other file. What a person must act on comes first."""
    addresses = [each for each in target.addresses if each.source_url]
    failed = [each for each in addresses if each.status == Status.FAILED]
    stale = [each for each in addresses if each.is_written and each.reason]
    tables = [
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
            "thin", "Pages that kept little text", "Compare each with the old page, and check its template.",
            ("Old URL", "Why", "New URL"),
            [(each.source_url, why, each.target_url) for each in addresses if (why := thinness(each))],
        ),
        Table(
            "left-behind", "Forms and scripts left behind", "These stood in a page's content, and must be rebuilt.",
            ("Old URL", "What", "New URL"),
            [(each.source_url, what, each.target_url) for each in addresses if (what := left_behind(each))],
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
    counts = Counter(str(each.status) for each in addresses)
    values = {
        "migration": target.migration,
        "label": target.label,
        "counts": [(status, counts[status]) for status in Status.values],
        "tables": [table for table in tables if table.rows],
    }
    return Engine(dirs=[str(THEME)]).get_template(REPORT).render(Context(values, use_l10n=False))
