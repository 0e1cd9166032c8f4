"""Where documents are in their domains, read and written in bulk. Callers hold the project's row lock.

A waiting row only names a document. Its state row says what to do, so changes merge when workers fall behind.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import orjson

from pipelines.engine.rows import NewItem
from pipelines.models import Job, WorkItem
from pipelines.models.triggers import DocumentState, Domain
from pipelines.triggers import standing
from projects.db import bulk
from projects.repository import Effect, Write

ACTIVE, DONE = "active", "done"
TRANSITION = "transition"  # The cause of what a transition writes to its own document.
_PLAIN_COLUMNS = "state status due error turn hops"
_COLUMNS = f"{_PLAIN_COLUMNS} made updated_at"
_plain_values = attrgetter(*_PLAIN_COLUMNS.split())


@dataclass(slots=True)
class StateRow:
    """A `DocumentState`, as plain data."""

    document_id: int
    uri: str
    id: int = 0
    state: str = ""
    status: str = "created"
    due: bool = False
    error: str = ""
    turn: int = 0
    hops: int = 0
    made: dict[str, list[str]] = field(default_factory=dict)
    version: int = 0  # The document's, or 0 while it is hidden.


def read(domain_id: int, document_ids: Iterable[int]) -> dict[int, StateRow]:
    # `+ 0` stops the planner from using the index on domains, which would read the whole domain.
    sql = """SELECT d.id, d.uri, s.id, state, status, due, error, turn, hops, made,
                    CASE WHEN d.hidden THEN 0 ELSE d.version END
             FROM pipelines_documentstate s JOIN projects_document d ON d.id = s.document_id
             WHERE s.domain_id + 0 = %s AND s.document_id IN ({})"""
    found = {}
    for *columns, made, version in bulk.query_in(sql, [domain_id], document_ids):
        found[columns[0]] = state_row = StateRow(*columns)
        state_row.made, state_row.version = orjson.loads(made), version
    return found


def save(domain: Domain, state_rows: Sequence[StateRow]) -> None:
    """Record that the state rows have changed, and queue the documents that have more to do."""
    now, old, new = bulk.timestamp(), [], []
    for state_row in state_rows:
        state_row.turn += 1
        values = *_plain_values(state_row), orjson.dumps(state_row.made).decode(), now
        if state_row.id:
            old.append((state_row.id, *values))
        else:
            new.append((domain.pk, state_row.document_id, *values))
    bulk.update(DocumentState, _COLUMNS, old)
    bulk.insert(DocumentState, f"domain_id document_id {_COLUMNS}", new)
    if entries := [_entry(state_row) for state_row in state_rows if state_row.status != DONE]:
        standing.join(job_id(domain), entries)


def _entry(state_row: StateRow) -> NewItem:
    return NewItem(
        str(state_row.document_id), state_row.uri, f'{{"document":{state_row.document_id}}}', hops=state_row.hops
    )


def job_id(domain: Domain) -> int:
    return standing.job_id(domain.project_id, Job.Kind.DOMAIN, str(domain.pk), domain.name)


def forget(domain_id: int, document_ids: Iterable[int]) -> None:
    sql = "DELETE FROM pipelines_documentstate WHERE domain_id + 0 = %s AND document_id IN ({})"
    bulk.query_in(sql, [domain_id], document_ids)


def record_changes(project_id: int, writes: Sequence[Write]) -> None:
    """Tell each domain what has happened to its documents."""
    for domain in Domain.objects.filter(project=project_id):
        # Only a collection can be joined or left, and a deletion does not say which it was in.
        movable = domain.scope == "collection"
        near = writes if movable else [write for write in writes if domain.covers(write.uri, ())]
        known = read(domain.pk, {write.document_id for write in near})
        changed: dict[int, StateRow] = {}
        left = set()
        for write in near:
            state_row = changed.get(write.document_id) or known.get(write.document_id)
            if write.deletes and not state_row:
                continue
            if movable and not write.deletes and not domain.covers(write.uri, write.collections):
                left.add(write.document_id)
                continue
            left.discard(write.document_id)
            if not state_row:
                state_row = StateRow(write.document_id, write.uri)
            elif write.cause == TRANSITION and write.effect in (Effect.UPDATED, Effect.PROPERTY_UPDATED):
                continue
            else:
                state_row.status = _merged(state_row.status, write.effect.value)
            state_row.hops, changed[write.document_id] = write.hops, state_row
        forget(domain.pk, left & known.keys())
        save(domain, [state_row for state_row in changed.values() if state_row.document_id not in left])


def _merged(unhandled: str, effect: str) -> str:
    """Return the one status that stands for two changes.

    A document that is updated before its creation was handled is still new, and so on.
    """
    absorbs = {"created": ("updated", "property-updated"), "updated": ("property-updated",)}
    return unhandled if effect in absorbs.get(unhandled, ()) else effect


def give_up(job: Job, item: WorkItem, error: str) -> None:
    """Record the error of a row that kept crashing its workers.

    Its document stays in its state with that error, unless a later change has queued it again.
    """
    domain, document_id = Domain.objects.filter(pk=int(job.key)).first(), item.origin["document"]
    if domain and not job.items.filter(uri=item.uri, status__in=("waiting", "running")).exists():
        for state_row in read(domain.pk, [document_id]).values():
            again = {"again": [state_row.id, state_row.turn + 1, state_row.status, state_row.state, state_row.due]}
            WorkItem.objects.filter(pk=item.pk).update(origin=item.origin | again)
            state_row.status, state_row.due, state_row.error = DONE, False, error
            save(domain, [state_row])
