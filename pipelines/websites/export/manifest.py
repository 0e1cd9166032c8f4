"""The manifest: a table with a row for every URL."""

from collections.abc import Iterable, Iterator, Sequence

from pipelines.formats.tables import csv_for_excel
from pipelines.websites.crawler.routes import as_shown
from pipelines.websites.models import MappedUrl, Reason

MANIFEST = "manifest.csv"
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
    "as_exported",  # The status and target_url again, by which an edit is told from a row that was left alone.
)
# Of a page's passages, pictures, links and embeds. Version 0.1.0 wrote none of these columns.
FATES = ("kept", "moved", "removed", "lost")

Status = MappedUrl.Status


def manifest_rows(addresses: Iterable[MappedUrl]) -> Iterator[Sequence[object]]:
    yield COLUMNS + FATES
    for each in addresses:
        if each.source_url:
            referrer = each.referrers.partition("\n")[0]
            target_url = each.elsewhere if each.reason_code == Reason.SENT else each.target_url
            yield (
                as_shown(each.source_url), each.status, each.target_path, target_url, as_shown(each.reason),
                each.title, as_shown(referrer),
                each.change, each.measures.get("words", ""), each.review, f"{each.status} {target_url}".strip(),
                *(each.measures.get("account", {}).get(fate, "") for fate in FATES),
            )  # fmt: skip


def manifest(addresses: Iterable[MappedUrl]) -> str:
    return "".join(csv_for_excel(manifest_rows(addresses)))
