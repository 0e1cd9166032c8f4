"""Saving a site's URL map and decisions, and reading them back."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from operator import attrgetter

import orjson
from django.db import transaction

from pipelines.exports.folder import digest_of
from pipelines.models import Job
from pipelines.websites.export.folder import ExportRecord
from pipelines.websites.export.targets import TARGETS, Target
from pipelines.websites.models import Entry, MappedUrl, Site, SiteMigration
from projects.db import bulk
from projects.db.storable import storable_json

_JSON = ("entry", "measures")
_COLUMNS = [field.attname for field in MappedUrl._meta.fields if field.name not in ("id", "migration", *_JSON)]
_GIVEN_ONCE = ("decisions", "decisions_file", "folder", "media_url", "site_url", "target")
_columns_of = attrgetter(*_COLUMNS)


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


def option_notices(site: Site, job: Job) -> list[str]:
    """Return a warning that names the options which the last export had and this one lacks, if they do not last."""
    lacking = site.options.keys() - lasting_options(site, job).keys()
    if names := sorted(key for key in lacking if key.rpartition(".")[2] not in _GIVEN_ONCE):
        return [f"The last run had options that this one lacks: {', '.join(names)}. Repeat those that should hold."]
    return []


def chosen_name(options: Mapping[str, list[str]]) -> str:
    return next(("".join(texts) for key, texts in options.items() if _is_name(key)), "")


def _is_name(key: str) -> bool:
    return key.endswith(".site_name")


@transaction.atomic
def save_plan(migration: SiteMigration, addresses: list[MappedUrl]) -> None:
    migration.site.migrations.filter(target=migration.target).delete()
    migration.save()
    rows = (
        (migration.pk, storable_json(each.entry.as_metadata()), storable_json(each.measures), *_columns_of(each))
        for each in addresses
    )
    bulk.insert(MappedUrl, f"migration_id facts measures {' '.join(_COLUMNS)}", rows)


def planned_site(migration: SiteMigration) -> Target:
    return TARGETS[migration.target](migration, list(_addresses(migration)))


def _addresses(migration: SiteMigration) -> Iterator[MappedUrl]:
    """Yield the plan's rows in their order. The ORM would take three times as long."""
    names = ("id", "migration_id", *_COLUMNS)
    for facts, measures, *values in bulk.pages(migration.addresses.all(), *map(bulk.as_text, _JSON), *names):
        row = bulk.instance(MappedUrl, entry=Entry.from_metadata(orjson.loads(facts)), measures=orjson.loads(measures))
        vars(row).update(zip(names, values, strict=True))
        yield row


# The console shows many pages of one plan, and each plan has a primary key of its own.
remembered_site = lru_cache(maxsize=1)(planned_site)
