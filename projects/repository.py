"""The one path by which documents are written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import orjson
from django.db import transaction
from django.dispatch import Signal

from projects import blobs, events
from projects.db import bulk
from projects.db.storable import checked_uri, storable_json, storable_text, uri_key
from projects.errors import ConflictError, CpfError
from projects.large_files import Content, whole
from projects.models import Document, Version, VisibilityChange
from projects.models.project import lock_project_row

MAX_METADATA = 4 * 2**20
CONFLICT = "Conflict: the document was changed after it had been read, so this was not stored."
# The key of an origin that holds a digest of the steps which the item then completed.
COMPLETED_STEPS = "completed_steps"

# Sent once a batch, inside its transaction, with `project_id` and `writes`: those that changed something.
documents_changed = Signal()


class Effect(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    PROPERTY_UPDATED = "property-updated"  # A new version with the same content.
    DELETED = "deleted"
    REMOVING = "removing"  # It will be deleted when the job finishes.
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
        content: Content | None,
        media_type: str = "",
        charset: str = "",
        *,
        metadata: Mapping[str, Any] = {},
        collections: Iterable[str] = (),
        source: tuple[Content, str] | None = None,
        origin: Mapping[str, Any] = {},
    ) -> None:
        self.uri = checked_uri(uri)
        self.key = uri_key(self.uri)
        self.deletes = content is None
        self.contents: dict[str, Content] = {}
        self.collections = sorted({storable_text(name) for name in collections})
        self.media_type, self.charset = storable_text(media_type), storable_text(charset)
        if content is None:
            return
        fetched, source_type = source or (content, f"{media_type}; charset={charset}" if charset else media_type)
        # A page is never a large file, so whatever reads all of a project's pages can.
        self.digest = blobs.digest_of(whole(content) if "html" in media_type else content)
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
        """Return the write that makes an earlier version current again."""
        read = blobs.read(version.document.project_id, [version.content, version.source])
        return cls(
            version.document.uri,
            read[version.content],
            version.media_type,
            version.charset,
            metadata=version.metadata,
            collections=version.collections,
            source=(read[version.source], version.source_type),
            origin=version.document.origin,
        )

    def leave_unfinished(self) -> None:
        """Take the note of completed steps out of the origin, so that the next job does the item again."""
        if not self.deletes and COMPLETED_STEPS in self.origin:
            self.origin = storable_json(orjson.loads(self.origin) | {COMPLETED_STEPS: None})


@dataclass(slots=True)
class _Head:
    """A document's row, as the batch changes it."""

    id: int = 0
    version: int = 0
    hidden: bool = True
    content: str = ""
    fingerprint: str = ""
    origin: str = "{}"
    removing_job: int | None = None

    @property
    def shown(self) -> int:
        return 0 if self.hidden else self.version

    def apply(self, write: Write, removing_job: int | None) -> Effect:
        shown = self.shown
        self.removing_job = removing_job if write.deletes and shown else None
        if self.removing_job:
            return Effect.REMOVING
        if write.deletes:
            effect = Effect.DELETED if shown else Effect.UNCHANGED
        elif not shown:
            effect = Effect.CREATED
        elif write.fingerprint == self.fingerprint:
            effect = Effect.UNCHANGED
        else:
            effect = Effect.PROPERTY_UPDATED if write.digest == self.content else Effect.UPDATED
        self.hidden = write.deletes
        if not write.deletes:
            self.version += write.fingerprint != self.fingerprint
            self.content, self.fingerprint = write.digest, write.fingerprint
            if write.origin != "{}":
                self.origin = write.origin
        return effect


class Batch:
    """Writes to one project. Those in a group belong together: if one is a conflict, none of them is applied.

    Making the batch compresses its content, so make it before a transaction and commit it inside. With `deferring`,
    a deletion only marks its document, for the job to hide when it finishes.
    """

    def __init__(
        self, project_id: int, groups: Sequence[Sequence[Write]], job_id: int | None = None, *, deferring: bool = False
    ) -> None:
        self.project_id, self.job_id, self.groups = project_id, job_id, groups
        self.removing_job = job_id if deferring else None
        self.packed = blobs.pack(project_id, _contents(write for group in groups for write in group))

    def commit(self) -> None:
        with transaction.atomic(savepoint=False):
            lock_project_row(self.project_id)
            heads = _heads(self.project_id, self.groups)
            applied = _apply(self.groups, heads, self.removing_job)
            self._save(heads, applied)
            if changed := [write for write in applied if write.effect not in (Effect.UNCHANGED, Effect.REMOVING)]:
                events.note_each(self.project_id, "document", map(_deed, () if self.job_id else changed))
                documents_changed.send(Document, project_id=self.project_id, writes=changed)

    def refuse_conflicts(self) -> None:
        for group in self.groups:
            if group and group[0].effect == Effect.CONFLICT:
                raise ConflictError(f"{group[0].uri}: {CONFLICT}")

    def _save(self, heads: dict[str, _Head], applied: list[Write]) -> None:
        columns = "version hidden content fingerprint origin removing_job"
        old, new = [], []
        for key, uri in {write.key: write.uri for write in applied}.items():
            head = heads[key]
            values = head.version, head.hidden, head.content, head.fingerprint, head.origin, head.removing_job
            if head.id:
                old.append((head.id, *values))
            else:
                new.append((self.project_id, uri, key, *values))
        bulk.update(Document, columns, old)
        for key, document_id in bulk.insert(Document, f"project_id uri key {columns}", new, 'RETURNING "key", id'):
            heads[key].id = document_id
        for write in applied:
            write.document_id = heads[write.key].id
        versioned = [write for write in applied if write.is_new_version]
        blobs.save(self.project_id, _contents(versioned), self.packed)
        user, now = events.acting_user() or None, bulk.timestamp()
        bulk.insert(
            Version,
            "document_id number content media_type charset metadata collections source source_type size job_id"
            " user created_at",
            [(each.document_id, each.version, *each.columns, each.size, self.job_id, user, now) for each in versioned],
        )
        if self.job_id:
            rows = [(each.document_id, self.job_id, each.deletes, each.version) for each in applied if _toggles(each)]
            bulk.insert(VisibilityChange, "document_id job_id hidden version", rows)


def _heads(project_id: int, groups: Sequence[Sequence[Write]]) -> dict[str, _Head]:
    heads = {write.key: _Head() for group in groups for write in group}
    sql = """SELECT "key", id, version, hidden, content, fingerprint, origin, removing_job
             FROM projects_document WHERE project_id = %s AND "key" IN ({})"""
    return heads | {key: _Head(*row) for key, *row in bulk.query_in(sql, [project_id], heads)}


def _apply(groups: Sequence[Sequence[Write]], heads: dict[str, _Head], removing_job: int | None) -> list[Write]:
    """Give each write its effect, change the heads to match, and return the writes that concern a document."""
    applied = []
    for group in groups:
        if any(write.expected not in (None, heads[write.key].shown) for write in group):
            for write in group:
                write.effect = Effect.CONFLICT
            continue
        for write in group:
            head = heads[write.key]
            before = head.version
            write.effect, write.version = head.apply(write, removing_job), head.version
            write.is_new_version = head.version > before
            if head.version:
                applied.append(write)
    return applied


def _deed(write: Write) -> tuple[str, str]:
    return write.uri, "deleted" if write.deletes else f"stored version {write.version}"


def _toggles(write: Write) -> bool:
    """Return whether the write hid its document, or brought back a hidden one."""
    if write.effect == Effect.CREATED:
        return write.version > 1 or not write.is_new_version
    return write.effect == Effect.DELETED


def reprieve(project_id: int, uris: Iterable[str]) -> None:
    """Take the marks for removal off these documents. The caller holds the project's row lock."""
    sql = """UPDATE projects_document SET removing_job = NULL WHERE project_id = %s AND "key" IN ({})"""
    bulk.query_in(sql, [project_id], map(uri_key, uris))


def foresee(project_id: int, groups: Sequence[Sequence[Write]]) -> None:
    """Give each write the effect that it would have, and store nothing."""
    _apply(groups, _heads(project_id, groups), None)


def _contents(writes: Iterable[Write]) -> dict[str, Content]:
    return {digest: content for write in writes for digest, content in write.contents.items()}


def batches(
    project_id: int, writes: Iterable[Write], job_id: int | None = None, *, deferring: bool = False
) -> Iterator[Batch]:
    """Yield writes that are independent of each other, a few hundred or some megabytes at a time."""
    groups: list[list[Write]] = []
    size = 0
    for write in writes:
        groups.append([write])
        size += write.size
        if len(groups) >= 500 or size > 2**23:
            yield Batch(project_id, groups, job_id, deferring=deferring)
            groups, size = [], 0
    if groups:
        yield Batch(project_id, groups, job_id, deferring=deferring)


def commit(project_id: int, writes: Iterable[Write], job_id: int | None = None) -> None:
    """Apply independent writes. Each then knows its effect."""
    for batch in batches(project_id, writes, job_id):
        batch.commit()
