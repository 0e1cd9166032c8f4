"""The SDK's `Project`, on the database."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Q

from pipelines.sdk.item import Item, Source
from projects import blobs, confinement, repository, resources
from projects.db import bulk
from projects.db.storable import storable_uri, uri_key
from projects.errors import NotFoundError
from projects.models import Project
from projects.repository import Write

BYTES_A_READ = 2**23
_VERSIONS = """
    SELECT d.id, d.uri, d.origin, v.number, v.media_type, v.charset, v.metadata, v.collections,
           v.size, v.content, v.source, v.source_type
    FROM projects_document d JOIN projects_version v ON v.document_id = d.id AND v.number = {}
    WHERE d.project_id = %s"""
_CURRENT = _VERSIONS.format("d.version")


def write_of(item: Item, project_id: int, *, delete: bool = False) -> Write:
    """Return the item's write. If the item was read from that document, it expects the version that was read."""
    write = Write(
        item.uri,
        None if delete else item.raw,
        item.media_type or "application/octet-stream",
        item.charset,
        metadata=item.metadata,
        collections=item.collections,
        source=item.source,
        origin=item.origin,
    )
    if item.stored and item.stored[:2] == (project_id, write.uri):
        write.expected = item.stored[2]
    return write


class StoredProject:
    hops = 0  # Given to its writes, so that work which causes itself comes to an end.
    reads = 0  # How often documents have been read from it.

    def __init__(
        self,
        record: Project,
        *,
        job_id: int | None = None,
        dry_run: bool = False,
        frozen: tuple[dict[str, str], Mapping[str, str]] | None = None,
        fenced: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
        removing_jobs: Sequence[int] = (),
    ) -> None:
        """`frozen` is a plan's properties and resources. `fenced` opens the transaction for each write.

        `removing_jobs` are a played job and those that it retries. What they have deleted is hidden only from them.
        """
        self.removing_jobs = removing_jobs
        self.not_removed = f"COALESCE(d.removing_job, 0) NOT IN ({', '.join(map(str, [-1, *removing_jobs]))})"
        self.record, self.id, self.name, self.slug = record, record.pk, record.name, record.slug
        self.job_id, self.dry_run, self.fenced = job_id, dry_run, fenced
        self.properties: dict[str, str] = frozen[0] if frozen else record.properties
        self._resources: Mapping[str, str] = frozen[1] if frozen else self._saved_resources()

    def _saved_resources(self) -> dict[str, str]:
        return dict(self.record.resources.values_list("name", "digest")) if self.id else {}

    def resource(self, name: str) -> bytes:
        if name not in self._resources:
            raise NotFoundError(f"The project has no resource {name!r}.")
        return blobs.read_whole(self.id, self._resources[name])

    def resource_names(self) -> Collection[str]:
        return self._resources.keys()

    def documents(
        self, *, changed_since: datetime | None = None, but: Container[str] = (), after: str = ""
    ) -> Iterator[Item]:
        self.reads += 1
        since = "AND v.created_at > %s" if changed_since else ""
        values = [bulk.timestamp(changed_since)] if changed_since else []
        shown = f"{_CURRENT} AND d.hidden = FALSE AND {self.not_removed}"
        sql = f"{shown} AND d.id > %s AND d.id <= %s {since} ORDER BY d.id LIMIT 1000"
        # Documents that are stored meanwhile are left out, or a stage could feed itself for ever.
        last, end = 0, bulk.query("SELECT MAX(id) FROM projects_document")[0][0] or 0
        if after:
            last = self.record.documents.filter(key=uri_key(after)).values_list("id", flat=True).first() or 0
        while rows := bulk.query(sql, [self.id, last, end, *values]):
            yield from (self._item(row) for row in rows if row[1] not in but)
            last = rows[-1][0]

    def load(self, uris: Iterable[str], *, hidden: bool = False, max_size: int = 2**62) -> Iterator[Item]:
        # `hidden` is compared in a way that no index serves, so that the one on keys is chosen.
        shown = "" if hidden else f"AND NOT d.hidden AND {self.not_removed}"
        sql = f"{_CURRENT} {shown} AND v.size <= %s AND d.key IN ({{}})"
        for keys in bulk.chunks(uri_key(storable_uri(uri)) for uri in uris):
            self.reads += 1
            yield from self._filled(sorted(bulk.query_in(sql, [self.id, max_size], keys)))

    def load_version(self, uri: str, number: int) -> Item | None:
        sql = f"{_VERSIONS.format('%s')} AND d.key = %s"
        return next(self._filled(bulk.query(sql, [number, self.id, uri_key(storable_uri(uri))])), None)

    def _item(self, row: Any) -> Item:
        _, uri, origin, number, media_type, charset, metadata, collections, *_ = row
        item = Item(uri, None, media_type, orjson.loads(metadata), orjson.loads(origin))
        item.charset, item.collections, item.stored = charset, set(orjson.loads(collections)), (self.id, uri, number)
        return item

    def _filled(self, rows: list[Any]) -> Iterator[Item]:
        """Content is read some megabytes at a time."""
        while rows:
            count, size = 0, 0
            while count < len(rows) and size < BYTES_A_READ:
                count, size = count + 1, size + rows[count][-4]
            now, rows = rows[:count], rows[count:]
            contents = blobs.read(self.id, (digest for row in now for digest in row[-3:-1]))
            for row in now:
                item = self._item(row)
                item.content, item.source = contents[row[-3]], Source(contents[row[-2]], row[-1])
                yield item

    def store(self, items: Iterable[Item]) -> None:
        self._commit(write_of(item, self.id) for item in items)

    def delete(self, uris: Iterable[str]) -> None:
        self._commit(Write(uri, None) for uri in uris)

    def _commit(self, writes: Iterable[Write]) -> None:
        kept = (write for write in writes if not self.dry_run)  # Making a write checks it, in a dry run too.
        for batch in repository.batches(self.id, kept, self.job_id, deferring=bool(self.removing_jobs)):
            for (write,) in batch.groups:
                write.hops = self.hops
            with self.fenced():
                batch.commit()
            batch.refuse_conflicts()

    def set_property(self, name: str, value: str | None) -> None:
        """Later jobs see the new value. This one keeps what it froze."""
        if not self.dry_run:
            resources.set_properties(self.record, {name: value})

    def import_resource(self, name: str, content: bytes) -> None:
        if not self.dry_run:
            resources.save_resource(self.record, name, content)

    def other(self, name: str) -> "StoredProject":
        record = Project.objects.filter(Q(name=name) | Q(slug=name)).exists() and Project.named(name)
        confinement.check_may_read(self.id, record.pk if record else 0, name)
        return self._sibling(record or Project.named(name))

    def create(self, name: str) -> "StoredProject":
        confinement.check_may_set_up(self.id)
        try:
            record = Project.named(name, create=not self.dry_run)
        except NotFoundError:
            record = Project(name=name)
        return self._sibling(record)

    def _sibling(self, record: Project) -> "StoredProject":
        sibling = StoredProject(record, job_id=self.job_id, dry_run=self.dry_run, removing_jobs=self.removing_jobs)
        sibling.hops = self.hops
        return sibling
