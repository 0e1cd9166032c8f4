"""Not doing again what has not changed.

A receipt says that a document went through a stage, and has a *stamp*: a digest of all else that the result followed
from, which is the code, the steps with their options, and what each task names as its inputs. A selector may pass over
a document while neither it nor the stamp has changed. A receipt is committed with its item, and states nothing but that
fact, so it stays true whatever becomes of the job.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import orjson
from django.conf import settings
from zstandard import ZstdCompressor, ZstdDecompressor

from pipelines.engine.code import code_digest
from pipelines.models import Receipt
from pipelines.sdk.context import JobContext, Kept
from pipelines.sdk.tasks import Task
from projects.db import bulk
from projects.db.storable import storable_json, storable_uri, uri_key

if TYPE_CHECKING:
    from pipelines.engine.commit import ItemResult

Note = dict[str, Any]
_COLUMNS = "project_id work key fingerprint stamp note content"
_REPLACE = 'ON CONFLICT (project_id, work, "key") DO UPDATE SET ' + ", ".join(
    f"{name} = excluded.{name}" for name in _COLUMNS.split()[3:]
)
_OF_DOCUMENTS = """
    SELECT r.key, d.uri, r.note, CASE WHEN r.fingerprint = d.fingerprint THEN r.stamp END
    FROM pipelines_receipt r JOIN projects_document d ON d.project_id = r.project_id AND d.key = r.key
    WHERE r.project_id = %s AND r.work = %s AND r.key > %s ORDER BY r.key LIMIT 2000"""
_ONE = "SELECT {} FROM pipelines_receipt r WHERE project_id = %s AND work = %s AND r.key = %s"


def digest_of(inputs: object) -> str:
    """Return a digest of a JSON value, in which the order of keys counts."""
    try:
        encoded = orjson.dumps(inputs)
    except TypeError:
        encoded = storable_json(inputs).encode()
    return sha256(encoded).hexdigest()[:32]


class Receipts:
    """A project's receipts for one kind of work."""

    def __init__(self, project_id: int, work: str) -> None:
        self.project_id, self.work = project_id, work
        self._compress, self._decompress = ZstdCompressor(level=1).compress, ZstdDecompressor().decompress

    def notes(self) -> Iterator[tuple[str, Note, str | None]]:
        """Yield each document's URI and note, with the stamp unless the document has changed since."""
        last = ""
        while rows := bulk.query(_OF_DOCUMENTS, [self.project_id, self.work, last]):
            for _, uri, note, stamp in rows:
                yield uri, orjson.loads(self._decompress(note)) if note else {}, stamp
            last = rows[-1][0]

    def content(self, uri: str) -> bytes | None:
        found = bulk.query(_ONE.format("content"), [self.project_id, self.work, uri_key(uri)])
        return self._decompress(found[0][0]) if found and found[0][0] else None

    def once(self, inputs: object, do: Callable[[], Any]) -> Any:
        """Return the JSON value that `do` gives. It is only called if the inputs or the code differ from last time."""
        stamp = digest_of([code_digest(), inputs])
        for earlier, note in bulk.query(_ONE.format("stamp, note"), [self.project_id, self.work, ""]):
            if earlier == stamp:
                return orjson.loads(self._decompress(note))["value"]
        kept = Kept({"value": orjson.loads(storable_json(do()))})
        self._save([("", "", stamp, *self._packed(kept))])
        return kept.note["value"]

    def _packed(self, kept: Kept) -> tuple[bytes, bytes]:
        note = self._compress(storable_json(kept.note).encode()) if kept.note else b""
        return note, b"" if kept.content is None else self._compress(kept.content)

    def _save(self, rows: list[tuple[Any, ...]]) -> None:
        bulk.insert(Receipt, _COLUMNS, ((self.project_id, self.work, *row) for row in rows), _REPLACE)


class StageReceipts(Receipts):
    """Gives receipts for the items of a stage, and tells which of the earlier ones still hold."""

    def __init__(self, job: JobContext, work: str, tasks: Sequence[Task]) -> None:
        super().__init__(job.project.id, work)
        self.job, self.tasks = job, tasks
        self.is_pure = all(vars(type(task)).get("pure") for task in tasks)
        self._particular = [task for task in tasks if type(task).inputs_of is not Task.inputs_of]
        self._due: list[tuple[ItemResult, str, bytes, bytes]] = []

    @cached_property
    def _shared(self) -> str:
        inputs = [(task.name, task.inputs()) for task in self.tasks]
        region = settings.CPF_REGION  # It decides how a step reads a table.
        return digest_of([code_digest(), self.job.digest_of_steps(), inputs, region])[:16]

    def _stamp(self, uri: str, note: Note) -> str:
        return self._shared + digest_of([task.inputs_of(uri, note) for task in self._particular])[:16]

    def holding(self) -> Iterator[tuple[str, Note]]:
        """Yield the URI and the note of each document of which the stage would make what it made last time."""
        for uri, note, stamp in self.notes() if self.is_pure and not self.job.trial else ():
            # What all items share is compared first, since only then is the note sure to be this code's.
            if stamp and stamp.startswith(self._shared) and stamp == self._stamp(uri, note):
                yield uri, note

    def write_out(self, result: "ItemResult", *, read_others: bool) -> None:
        """Prepare an item's receipt. It only has a stamp if the item reached the output, and involved no other."""
        walk, uri, kept = result.walk, result.row.uri, self.job.kept
        is_alone = not (read_others or vars(result.row.item).get("found"))
        is_alone = is_alone and all(write.uri == uri and not write.deletes for write in walk.writes)
        is_known = self.is_pure and is_alone and walk.bin == "output" and not walk.error
        if is_known or kept.note:
            self._due.append((result, self._stamp(uri, kept.note) if is_known else "", *self._packed(kept)))

    def commit(self) -> None:
        """Save the receipts that are prepared, once the writes are applied. A conflict voids a stamp."""
        due, self._due = {uri_key(storable_uri(each[0].row.uri)): each for each in self._due}, []
        sql = "SELECT d.key, version, fingerprint FROM projects_document d WHERE project_id = %s AND d.key IN ({})"
        rows = []
        for key, version, fingerprint in bulk.query_in(sql, [self.project_id], due):
            result, stamp, *packed = due[key]
            if writes := result.walk.writes:
                is_current = writes[-1].version == version
            else:
                is_current = result.row.item.stored == (self.project_id, result.row.uri, version)
            rows.append((key, fingerprint, stamp if is_current else "", *packed))
        self._save(rows)


def void_receipts(project_id: int) -> None:
    """Have the project's next job pass over nothing."""
    Receipt.objects.filter(project=project_id).update(stamp="")
