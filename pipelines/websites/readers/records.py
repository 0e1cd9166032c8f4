"""A site's records in the database, where every worker finds them by URL."""

import zlib
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import unquote

import orjson

from pipelines.websites.models import CmsRecord
from pipelines.websites.readers.base import Record
from projects.db import bulk
from projects.db.storable import storable_json, storable_text, storable_uri, uri_key

_TABLE = CmsRecord._meta.db_table
_COLUMNS = "url entry body leads_to counted_as is_listed is_made"
_AT_ONCE = 200


def _key(url: str) -> str:
    return uri_key(unquote(url, errors="surrogateescape"))


def clear_records(site_id: int) -> None:
    records = CmsRecord.objects.filter(site=site_id)
    while ids := list(records.values_list("pk", flat=True)[:2000]):
        bulk.query_in(f"DELETE FROM {_TABLE} WHERE id IN ({{}})", [], ids)


def save_records(site_id: int, records: Iterable[Record]) -> None:
    """Add records as they come. The first for a URL holds."""
    for chunk in bulk.chunks(records, _AT_ONCE):
        rows = (
            (
                site_id, _key(each.url), storable_uri(each.url), storable_json(each.entry),
                zlib.compress(storable_text(each.body).encode(), 1) if each.body else b"", storable_uri(each.leads_to),
                storable_text(each.counted_as), each.is_listed, each.is_made,
            )
            for each in chunk
        )  # fmt: skip
        bulk.insert(CmsRecord, f"site_id key {_COLUMNS}", rows, "ON CONFLICT DO NOTHING")


def find_record(site_id: int, url: str) -> Record | None:
    """Return the record of a URL, however either is escaped."""
    sql = f"SELECT {', '.join(_COLUMNS.split())} FROM {_TABLE} r WHERE site_id = %s AND r.key = %s"
    for known, entry, body, *rest in bulk.query(sql, [site_id, _key(url)]):
        return Record(known, orjson.loads(entry), zlib.decompress(body).decode() if body else "", *rest)
    return None


def are_made(project_id: int, urls: list[str]) -> bool:
    """Return whether all these pages were made from their records, and so show nothing of the site's own layout."""
    keys = set(map(_key, urls))
    return CmsRecord.objects.filter(site__project=project_id, key__in=keys, is_made=True).count() == len(keys)


class Bodies:
    """The digests of the bodies of all a site's records, which are read at once."""

    def __init__(self, site_id: int) -> None:
        rows = CmsRecord.objects.filter(site=site_id).values_list("key", "body").iterator(200)
        self._digests = {key: sha256(body).hexdigest() for key, body in rows if body}

    def digest_of(self, url: str) -> str | None:
        return self._digests.get(_key(url)) if self._digests else None


def listed_urls(site_id: int) -> list[str]:
    return list(CmsRecord.objects.filter(site=site_id, is_listed=True).order_by("pk").values_list("url", flat=True))
