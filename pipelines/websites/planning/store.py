"""Saving a site's URL map and decisions, and reading them back."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import orjson
from django.db import transaction

from pipelines.exports.folder import digest_of
from pipelines.models import Job
from pipelines.websites.export.folder import ExportRecord
from pipelines.websites.export.targets import TARGETS, Target
from pipelines.websites.models import Entry, MappedUrl, Site, SiteMigration
from projects.db import bulk
from projects.db.storable import storable_json

_COLUMNS = [
    field.attname for field in MappedUrl._meta.fields if field.name not in ("id", "migration", "entry", "measures")
]


def mark_changed_entries(record: ExportRecord, written: Iterable[MappedUrl]) -> None:
    """List a page as changed if its date, author or the like has, and note each entry in the record."""
    entries = {}
    for address in written:
        if address.kind == MappedUrl.Kind.PAGE:
            url = address.source_url
            entries[url] = digest_of([storable_json(address.entry.as_metadata()).encode()])[:16]
            if not address.change and record.entries.get(url, entries[url]) != entries[url]:
                address.change = MappedUrl.Change.CHANGED
    record.entries = entries


def lasting_options(site: Site, job: Job) -> dict[str, list[str]]:
    """Return the job's options, over the site's name and the options of any stages that the job passed over."""
    skipped = {stage["head"] for stage in job.plan["stages"][: job.plan.get("first_stage", 0)]}
    kept = {key: texts for key, texts in site.options.items() if key.rpartition(".")[0] in skipped or _is_name(key)}
    return kept | dict(job.plan["options"])


def chosen_name(options: Mapping[str, list[str]]) -> str:
    return next(("".join(texts) for key, texts in options.items() if _is_name(key)), "")


def _is_name(key: str) -> bool:
    return key.endswith(".site_name")


@transaction.atomic
def save_plan(migration: SiteMigration, addresses: list[MappedUrl]) -> None:
    migration.site.migrations.filter(target=migration.target).delete()
    migration.save()
    rows = (
        (
            migration.pk,
            storable_json(each.entry.as_metadata()),
            storable_json(each.measures),
            *(getattr(each, name) for name in _COLUMNS),
        )
        for each in addresses
    )
    bulk.insert(MappedUrl, f"migration_id facts measures {' '.join(_COLUMNS)}", rows)


def planned_site(migration: SiteMigration) -> Target:
    return TARGETS[migration.target](migration, list(_addresses(migration)))


def _addresses(migration: SiteMigration) -> Iterator[MappedUrl]:
    """Yield the plan's rows in their order. The ORM would take twice as long."""
    *names, _, _ = (f"a.{field.column}" for field in MappedUrl._meta.fields)
    sql = f"""SELECT {", ".join(names)}, facts, measures FROM {MappedUrl._meta.db_table} a
              WHERE migration_id = %s AND id > %s ORDER BY id LIMIT 2000"""
    last = 0
    while rows := bulk.query(sql, [migration.pk, last]):
        for *values, facts, measures in rows:
            yield MappedUrl(*values, Entry.from_metadata(orjson.loads(facts)), orjson.loads(measures))
        last = rows[-1][0]


# A worker takes up a stage many times, and each plan has a primary key of its own.
remembered_site = lru_cache(maxsize=1)(planned_site)
