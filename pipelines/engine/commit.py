"""Finished walks into the database: versions, report rows and counters."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.db import connection

from pipelines.engine.log import JobLog
from pipelines.engine.rows import ClaimedItem
from pipelines.models import BinValue, Job, WorkItem
from pipelines.models.worker import clock
from pipelines.sdk.walker import Walk
from projects.db import bulk
from projects.db.storable import storable_json, storable_text
from projects.errors import CpfError
from projects.repository import CONFLICT, Effect, Write

PROGRESS_POINTS = 120


@dataclass(slots=True)
class ItemResult:
    """A row whose walk is over."""

    row: ClaimedItem
    walk: Walk
    details: dict[str, Any] = field(default_factory=dict)  # Kept as the row's `result`.


def record(job: Job, results: Sequence[ItemResult], log: JobLog) -> None:
    """Record the rows, once their writes are applied. The caller holds the project's row lock and saves the job."""
    ended = [result for result in results if result.walk.postponed is None]
    now, rows, values = bulk.timestamp(), [], []
    for result in ended:
        row, walk = result.row, result.walk
        _fail_on_conflict(result, log)
        effects = [effect for write in walk.writes if (effect := _effect(write))]
        _count(job, result, [] if job.plan["dry_run"] else effects)
        error, effect = log.clean(walk.error), "".join(effects[-1:])
        cause = f"{walk.failed_step}: {error.replace(row.uri, '…')}"[:300] if error else ""
        trail = [(*visit, round(seconds * 1000, 2), count) for visit, (seconds, count) in walk.trail.items()]
        rows.append(
            (
                row.id, "failed" if walk.failed else "done", None, storable_text(walk.bin), effect, error, cause,
                log.clean(walk.note), orjson.dumps(trail).decode(), _origin(result),
                _json(log.mask_json(result.details)) if result.details else None, now,
            )
        )  # fmt: skip
        values += [(job.pk, row.id, *map(storable_text, key), count) for key, count in walk.values.items()]
    bulk.update(WorkItem, "status lease bin effect error cause note trail origin result finished_at", rows)
    bulk.insert(BinValue, "job_id item_id bin level value count", values)
    # An item that met an error keeps what its selector gave, for a retry or for debugging.
    spent = [result.row.id for result in ended if result.row.has_payload and not result.walk.error]
    bulk.query_in("UPDATE pipelines_workitem SET payload = NULL WHERE id IN ({})", [], spent)
    if len(ended) < len(results):
        _postpone(results, log)
    if ended:
        job.startup_failures = 0
        _note_progress(job)


def _effect(write: Write) -> str:
    """Return what the report says of a write. A hidden document that comes back as it was is unchanged."""
    if write.effect in (Effect.CONFLICT, Effect.DELETED, Effect.REMOVING):
        return "" if write.effect == Effect.CONFLICT else "deleted"
    return "unchanged" if not write.is_new_version else "created" if write.version == 1 else "updated"


def _fail_on_conflict(result: ItemResult, log: JobLog) -> None:
    walk = result.walk
    if walk.writes and walk.writes[0].effect == Effect.CONFLICT and not walk.failed:
        (step, _), visit = walk.trail.popitem()
        walk.trail[step, "failed"] = visit
        walk.bin, walk.error, walk.failed_step = "", CONFLICT, step
        log.turn_to(result.row.id, result.row.uri)
        log.logger(step).log(logging.ERROR, CONFLICT)


def _count(job: Job, result: ItemResult, effects: list[str]) -> None:
    walk, tallies = result.walk, job.tallies
    unchanged = effects.count("unchanged")
    job.stored += len(effects) - unchanged
    job.unchanged += unchanged
    if walk.failed:
        job.failed += 1
    else:
        job.done += 1
        bins = tallies.setdefault("bins", {})
        bins[walk.bin] = bins.get(walk.bin, 0) + 1
    steps = tallies.setdefault("steps", {})
    for (step, outcome), (seconds, count) in walk.trail.items():
        tally = steps.setdefault(step, {}).setdefault(outcome, [0, 0])
        tally[0] += count
        tally[1] += seconds * 1000
    for (bin, level), count in walk.children.items():
        result.details.setdefault("children", {}).setdefault(bin, {})[level] = count
        levels = tallies.setdefault("children", {}).setdefault(bin, {})
        levels[level] = levels.get(level, 0) + count


def _origin(result: ItemResult) -> str:
    """Return the item's origin as JSON, less the headers, which are kept with the document and are large."""
    return _json({name: value for name, value in result.row.item.origin.items() if name != "headers"})


def _json(value: dict[str, Any]) -> str:
    try:
        return storable_json(value)
    except CpfError as error:
        return storable_json({"unstorable": str(error)})


def _postpone(results: Sequence[ItemResult], log: JobLog) -> None:
    now, rows = clock(), []
    for result in results:
        row, walk = result.row, result.walk
        if walk.postponed is not None:
            later = now + walk.postponed, row.item.attempts + 1
            rows.append((row.id, "waiting", None, *later, log.clean(walk.note), _json(row.item.origin)))
    bulk.update(WorkItem, "status lease not_before attempts note origin", rows)


def _note_progress(job: Job) -> None:
    """Add the present to the job's points of progress, and thin the others to keep them few."""
    points = job.tallies.setdefault("progress", [])
    now = round(time.time(), 2)
    if len(points) > 1 and points[-1][0] - points[-2][0] < (now - points[0][0]) / PROGRESS_POINTS:
        points.pop()
    points.append([now, job.ended])
    if len(points) > 2 * PROGRESS_POINTS:
        del points[1:-1:2]


def refresh_statistics(before: int, ended: int) -> None:
    """Have PostgreSQL sample its tables as a job grows. It would take an unsampled job for one row, and scan it."""
    if connection.vendor == "postgresql" and any(before < mark <= ended for mark in (1000, 8000, 64_000, 512_000)):
        bulk.query(
            """ANALYZE (SKIP_LOCKED) projects_document (project_id, hidden, key), projects_blob (project_id, digest),
               projects_version (document_id, number), pipelines_workitem (job_id, status, key)"""
        )
