"""Items into waiting rows, and waiting rows into a worker's hands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson
from django.conf import settings

from pipelines.engine.plan import Plan
from pipelines.models import Job, Omission, WorkItem
from pipelines.models.worker import clock
from pipelines.sdk.exceptions import ItemError
from pipelines.sdk.item import Item
from projects import blobs
from projects.db import bulk
from projects.db.storable import MAX_URI, checked_uri, storable_json, storable_text, storable_uri, uri_key
from projects.errors import CpfError

BYTES_A_CLAIM = 2**24


class NewItem(NamedTuple):
    """A row that is ready to be added."""

    key: str | None
    uri: str
    origin: str = "{}"
    payload: bytes | None = None
    hops: int = 0
    spends: bool = True


def key_of(stage: int, uri: str) -> str:
    return uri_key(f"{stage} {uri}")


def new_item(item: Item, stage: int, *, spends: bool = True) -> NewItem:
    """Return the row to add for an item. One that cannot be kept becomes a row that fails with the cause."""
    key = key_of(stage, item.uri)
    try:
        uri, payload = checked_uri(item.uri), None
        if not item.is_reference or item.media_type or item.metadata or vars(item).get("collections"):
            blobs.check_size(content := item.content)
            facts = [item.content_type, item.metadata, sorted(item.collections), not item.is_reference]
            payload = b"\n".join((storable_json(facts).encode(), content))
        return NewItem(key, uri, storable_json(item.origin), payload, spends=spends)
    except CpfError as error:
        return NewItem(key, storable_uri(item.uri[:MAX_URI]), payload=storable_json(str(error)).encode(), spends=spends)


def add(job: Job, entries: Sequence[NewItem], plan: Plan | None = None, budget: int | None = None) -> dict[Any, int]:
    """Add the entries whose keys are new to the job, and return their ids by key.

    With a plan, its limits hold. The caller holds the project and saves the job.
    """
    if plan and entries:
        entries = _admitted(job, entries, plan, budget)
    rows = [(job.pk, job.stage, *entry[:5]) for entry in entries]
    columns = "job_id stage key uri origin payload hops"
    added = bulk.insert(WorkItem, columns, rows, 'ON CONFLICT DO NOTHING RETURNING "key", id')
    job.total += len(added)
    job.taken += len(added)
    return dict(added)


def _admitted(job: Job, entries: Sequence[NewItem], plan: Plan, budget: int | None) -> Sequence[NewItem]:
    room = min(settings.CPF_MAX_ITEMS - job.total, plan.limit - job.taken if plan.limit else len(entries))
    # A retry leaves alone what its forerunners have done.
    forerunners = plan.earlier_jobs if job.stage == plan.retried_stage else []
    if room >= len(entries) and budget is None and not forerunners:
        return entries
    fresh = {entry.key: entry for entry in reversed(entries)}
    for job_id in (job.pk, *forerunners):
        sql = "SELECT i.key FROM pipelines_workitem i WHERE job_id = %s AND i.key IN ({})"
        for (key,) in bulk.query_in(sql, [job_id], list(fresh)):
            del fresh[key]
    admitted: list[NewItem] = []
    omitted = []
    for entry in reversed(fresh.values()):
        if plan.limit and job.taken + len(admitted) >= plan.limit:
            reason = "trial"
        elif entry.spends and budget is not None and job.spent >= budget:
            reason = "budget"
        elif len(admitted) >= room:
            reason, job.tallies["overflowed"] = "limit of items a job", settings.CPF_MAX_ITEMS
        else:
            admitted.append(entry)
            job.spent += entry.spends
            continue
        omitted.append((entry.uri, reason, orjson.loads(entry.origin).get("referrer") or ""))
    omit(job, omitted)
    return admitted


def omit(job: Job, omissions: Sequence[tuple[str, str, str]]) -> None:
    rows = [
        (job.pk, job.stage, key_of(job.stage, uri), storable_uri(uri[:MAX_URI]), storable_text(why), storable_uri(by))
        for uri, why, by in omissions
    ]
    bulk.insert(Omission, "job_id stage key uri reason referrer", rows, "ON CONFLICT DO NOTHING")


@dataclass(slots=True)
class ClaimedItem:
    """A row in a worker's hands."""

    id: int
    item: Item
    uri: str
    control: bool
    hops: int
    alone: bool
    has_payload: bool
    error: ItemError | None = None


def claim(job: Job, lease_id: int, count: int, *, holding: bool) -> list[ClaimedItem]:
    """Take the oldest rows that are due. One that must run alone comes alone, and only to a worker that has no rows."""
    due = bulk.query(
        """SELECT id, control OR losses > 0, LENGTH(payload) FROM pipelines_workitem
           WHERE job_id = %s AND status = 'waiting' AND not_before <= %s ORDER BY not_before, id LIMIT %s""",
        [job.pk, clock(), count],
    )
    ids: list[int] = []
    size = 0
    for item_id, alone, length in due:
        if (alone and (ids or holding)) or size > BYTES_A_CLAIM:
            break
        ids.append(item_id)
        size += length or 0
        if alone:
            break
    # Once a triggered item runs, a new request for the same thing is no longer a duplicate.
    forget = "" if job.kind == Job.Kind.PLAYED else ', "key" = NULL'
    sql = f"""UPDATE pipelines_workitem SET status = 'running', lease = %s {forget} WHERE id IN ({{}})
              RETURNING id, uri, origin, payload, control, attempts, losses, hops"""
    return [_row(*values) for values in sorted(bulk.query_in(sql, [lease_id], ids))]


def _row(
    id: int, uri: str, origin: str, payload: Any, control: bool, attempts: int, crash_score: int, hops: int
) -> ClaimedItem:
    row = ClaimedItem(
        id,
        Item(uri, origin=orjson.loads(origin)),
        uri,
        control,
        hops,
        bool(control or crash_score),
        payload is not None,
    )
    if payload is not None:
        header, _, content = bytes(payload).partition(b"\n")
        if isinstance(facts := orjson.loads(header), str):
            row.error = ItemError(facts)
        else:
            content_type, metadata, collections, has_content = facts
            row.item = Item(uri, content if has_content else None, content_type, metadata, row.item.origin)
            row.item.collections = set(collections)
    row.item.attempts = attempts
    return row
