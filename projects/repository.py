"""The one path by which documents are written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from django.db import transaction
from django.dispatch import Signal

from projects import blobs
from projects.db import bulk
from projects.db.storable import checked_uri, storable_json, storable_text, uri_key
from projects.errors import ConflictError, CpfError
from projects.models import Document, Version
from projects.models.project import lock_project_row

MAX_METADATA = 4 * 2**20
CONFLICT = "Conflict: the document was changed after it had been read, so this was not stored."

# Sent once a batch, inside its transaction, with `project_id` and `writes`: those that changed something.
documents_changed = Signal()


class Effect(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    PROPERTY_UPDATED = "property-updated"  # A new version with the same content.
    DELETED = "deleted"
    UNCHANGED = "unchanged"
    CONFLICT = "conflict"


class Write:
    """A document's next version or, with no content, its deletion. Making one checks it; `commit` applies it."""

    # The version that the writer read. If another is current by the commit, the write is a conflict.
    expected: int | None = None
    # For listeners: what made this write, and through how many writes before it.
    cause = ""
    hops = 0
    size = 0
    # Set by the commit.
    effect = Effect.UNCHANGED
    document_id = 0
    version = 0
    is_new_version = False  # A hidden document that comes back as it was is created, yet gets no version.

    def __init__(
        self,
        uri: str,
        content: bytes | None,
        media_type: str = "",
        charset: str = "",
        *,
        metadata: Mapping[str, Any] = {},
        collections: Iterable[str] = (),
        source: tuple[bytes, str] | None = None,
        origin: Mapping[str, Any] = {},
    ) -> None:
        self.uri = checked_uri(uri)
        self.key = uri_key(self.uri)
        self.deletes = content is None
        self.contents: dict[str, bytes] = {}
        self.collections = sorted({storable_text(name) for name in collections})
        self.media_type, self.charset = storable_text(media_type), storable_text(charset)
        if content is None:
            return
        fetched, source_type = source or (content, f"{media_type}; charset={charset}" if charset else media_type)
        self.digest = blobs.digest_of(content)
        source_digest = self.digest if fetched is content else blobs.digest_of(fetched)
        self.contents = {self.digest: content, source_digest: fetched}
        if len(metadata_json := storable_json(metadata)) > MAX_METADATA:
            raise CpfError(f"The metadata is larger than the limit of {MAX_METADATA >> 20} MB.")
        self.columns = (
            self.digest, self.media_type, self.charset, metadata_json, storable_json(self.collections),
            source_digest, storable_text(source_type),
        )  # fmt: skip
        self.size, self.origin = len(content), storable_json(origin)
        self.fingerprint = uri_key("\0".join(self.columns))

    @classmethod
    def restoring(cls, version: Version) -> Self:
        """The write that makes an earlier version current again."""
        read = blobs.read(version.document.project_id, [version.content, version.source])
        return cls(
            version.document.uri,
            read[version.content],
            version.media_type,
            version.charset,
            metadata=version.metadata,
            collections=version.collections,
            source=(read[version.source], version.source_type),
        )


@dataclass(slots=True)
class _Head:
    """A document's row, as the batch changes it."""

    id: int = 0
    version: int = 0
    hidden: bool = True
    content: str = ""
    fingerprint: str = ""
    origin: str = "{}"
    job_id: int | None = None
    version_before: int = 0

    @property
    def shown(self) -> int:
        return 0 if self.hidden else self.version

    def apply(self, write: Write, job_id: int | None) -> Effect:
        shown = self.shown
        if write.deletes:
            effect = Effect.DELETED if shown else Effect.UNCHANGED
        elif not shown:
            effect = Effect.CREATED
        elif write.fingerprint == self.fingerprint:
            effect = Effect.UNCHANGED
        else:
            effect = Effect.PROPERTY_UPDATED if write.digest == self.content else Effect.UPDATED
        if effect != Effect.UNCHANGED and job_id != self.job_id:
            self.job_id, self.version_before = job_id, shown
        self.hidden = write.deletes
        if not write.deletes:
            self.version += write.fingerprint != self.fingerprint
            self.content, self.fingerprint = write.digest, write.fingerprint
            if write.origin != "{}":
                self.origin = write.origin
        return effect


class Batch:
    """Writes to one project. Those in a group belong together: if one is a conflict, none of them is applied.

    Making the batch compresses its content, so make it before a transaction and commit it inside.
    """

    def __init__(self, project_id: int, groups: Sequence[Sequence[Write]], job_id: int | None = None) -> None:
        self.project_id, self.job_id, self.groups = project_id, job_id, groups
        self.packed = blobs.pack(project_id, _contents(write for group in groups for write in group))

    def commit(self) -> None:
        with transaction.atomic(savepoint=False):
            lock_project_row(self.project_id)
            heads = self._heads()
            applied, versioned = [], []
            for group in self.groups:
                if any(write.expected not in (None, heads[write.key].shown) for write in group):
                    for write in group:
                        write.effect = Effect.CONFLICT
                    continue
                for write in group:
                    head = heads[write.key]
                    before = head.version
                    write.effect, write.version = head.apply(write, self.job_id), head.version
                    if head.version:
                        applied.append(write)
                    write.is_new_version = head.version > before
                    if write.is_new_version:
                        versioned.append(write)
            self._save(heads, applied, versioned)
            if changed := [write for write in applied if write.effect != Effect.UNCHANGED]:
                documents_changed.send(Document, project_id=self.project_id, writes=changed)

    def refuse_conflicts(self) -> None:
        for group in self.groups:
            if group and group[0].effect == Effect.CONFLICT:
                raise ConflictError(f"{group[0].uri}: {CONFLICT}")

    def _heads(self) -> dict[str, _Head]:
        heads = {write.key: _Head() for group in self.groups for write in group}
        sql = """SELECT "key", id, version, hidden, content, fingerprint, origin, job_id, version_before
                 FROM projects_document WHERE project_id = %s AND "key" IN ({})"""
        return heads | {key: _Head(*row) for key, *row in bulk.query_in(sql, [self.project_id], heads)}

    def _save(self, heads: dict[str, _Head], applied: list[Write], versioned: list[Write]) -> None:
        columns = "version hidden content fingerprint origin job_id version_before"
        old, new = [], []
        for key, uri in {write.key: write.uri for write in applied}.items():
            head = heads[key]
            values = head.version, head.hidden, head.content, head.fingerprint, head.origin, head.job_id
            if head.id:
                old.append((head.id, *values, head.version_before))
            else:
                new.append((self.project_id, uri, key, *values, head.version_before))
        bulk.update(Document, columns, old)
        for key, document_id in bulk.insert(Document, f"project_id uri key {columns}", new, 'RETURNING "key", id'):
            heads[key].id = document_id
        for write in applied:
            write.document_id = heads[write.key].id
        blobs.save(self.project_id, _contents(versioned), self.packed)
        now = bulk.timestamp()
        bulk.insert(
            Version,
            "document_id number content media_type charset metadata collections source source_type size job_id"
            " created_at",
            [(each.document_id, each.version, *each.columns, each.size, self.job_id, now) for each in versioned],
        )


def _contents(writes: Iterable[Write]) -> dict[str, bytes]:
    return {digest: content for write in writes for digest, content in write.contents.items()}


def batches(project_id: int, writes: Iterable[Write], job_id: int | None = None) -> Iterator[Batch]:
    """Writes that are independent of each other, a few hundred or some megabytes at a time."""
    groups: list[list[Write]] = []
    size = 0
    for write in writes:
        groups.append([write])
        size += write.size
        if len(groups) >= 500 or size > 2**23:
            yield Batch(project_id, groups, job_id)
            groups, size = [], 0
    if groups:
        yield Batch(project_id, groups, job_id)


def commit(project_id: int, writes: Iterable[Write], job_id: int | None = None) -> None:
    """Apply independent writes. Each then knows its effect."""
    for batch in batches(project_id, writes, job_id):
        batch.commit()
