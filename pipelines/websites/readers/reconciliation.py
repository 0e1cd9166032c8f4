"""Comparing an export with what the old CMS says that it has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pipelines.websites.export.report_parts import Line, Part, Table
from pipelines.websites.models import Reason, SiteMigration
from projects.db import bulk

_RANKS = {"posts": 0, "pages": 1, "comments": 3, "media files": 4, "files": 4}


def lines_of(migration: SiteMigration) -> list[Line]:
    return [part for part in reconcile(migration) if isinstance(part, Line)]


# The console shows these on every page of a migration, and each plan has a primary key of its own.
remembered_lines = lru_cache(maxsize=16)(lines_of)


def reconcile(migration: SiteMigration) -> Iterator[Part]:
    """Yield "56 of 56 posts, …", the reader's notices, and a table of what the CMS lists and the export lacks."""
    site = migration.site
    if not site.reading:
        return
    from pipelines.websites.readers.reading import READERS

    rows = bulk.pages(migration.addresses.all(), "source_url", "target_url", "reason", "reason_code")
    fates = {url: fate for url, *fate in rows}
    arrived, listed, decided, missing = Counter[str](), Counter[str](), Counter[str](), []
    counted_records = site.cms_records.exclude(counted_as="").order_by("pk")
    for url, name, entry in counted_records.values_list("url", "counted_as", "entry").iterator():
        new_url, reason, code = fates.get(url, ("", "The crawl did not take it.", ""))
        shares = {name: 1, "comments": len(entry.get("comments", ()))}
        listed.update(shares)
        if new_url:
            arrived.update(shares)
        else:
            decided.update(shares if code in (Reason.DROPPED, Reason.SENT) else {})
            missing.append((url, name, entry.get("title", ""), reason))
    label = READERS[site.system].label
    names = sorted(site.counts, key=lambda name: (_RANKS.get(name, 2), name))
    if counts := {name: site.counts[name] for name in names if site.counts[name]}:
        figures = ", ".join(f"{arrived[name]:,} of {count:,} {name}" for name, count in counts.items())
        is_short = any(arrived[name] + decided[name] < counts[name] for name in counts)
        yield Line(f"Against {label}'s own counts: {figures}.", is_short)
    if left := [f"{name}: {decided[name]:,}" for name in counts if decided[name]]:
        yield Line(f"Left behind by decision ({', '.join(left)}).")
    if hidden := [f"{name}: {count - listed[name]:,}" for name, count in counts.items() if count > listed[name]]:
        yield Line(f"Counted by {label}, but not shown to a visitor ({', '.join(hidden)}).", is_warning=True)
    yield from (Line(notice, is_warning=True) for notice in site.reading["reader"]["notices"])
    yield Table(
        "missing", f"In {label}, and not in the export", "The CMS lists these. See that each is meant to stay behind.",
        ("Old URL", "Counted among", "Title", "Why"), missing,
    )  # fmt: skip
