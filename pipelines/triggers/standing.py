"""Standing jobs, which triggered items join as they come. Callers hold the project's row lock."""

from collections.abc import Sequence
from typing import Any

from pipelines.engine import rows
from pipelines.engine.plan import Plan
from pipelines.engine.rows import NewItem
from pipelines.models import Job
from pipelines.sdk.definition import Definition
from projects.db import bulk

MAX_HOPS = 100
_STARTERS = {"domain": "changes to documents", "analysis": "the analysis queue", "flow": "flow calls"}


def find(project_id: int, kind: str, key: str) -> tuple[int, str] | None:
    """Return the job's id and status."""
    # The last condition lets the database use the partial index.
    sql = "SELECT id, status FROM pipelines_job j WHERE project_id = %s AND kind = %s AND j.key = %s AND NOT j.key = ''"
    return next(iter(bulk.query(sql, [project_id, str(kind), key])), None)


def job_id(project_id: int, kind: str, key: str, name: str, **fields: Any) -> int:
    """Return the standing job's id, creating the job if need be.

    Its plan has no steps, since workers read the current definitions.
    """
    if found := find(project_id, kind, key):
        return found[0]
    plan = Plan(Definition(name).as_json(), stages=[{"head": "", "slots": None, "finishes": False}]).as_json()
    fields |= {"name": name[:400], "plan": plan, "status": Job.Status.FINISHED, "started_by": _STARTERS[kind]}
    return Job.objects.create(project_id=project_id, kind=kind, key=key, **fields).pk


def join(job_id: int, entries: Sequence[NewItem]) -> dict[str, int]:
    """Add the entries that are not waiting already, and return their ids by key."""
    if not entries:
        return {}
    added = rows.add(Job(pk=job_id), entries)
    wake(job_id, len(added))
    return added


def wake(job_id: int, added: int = 0) -> None:
    """Count the added items, and queue the job if it is idle.

    One that someone has stopped only collects items until it is resumed.
    """
    sql = "UPDATE pipelines_job SET total = total + %s WHERE id = %s RETURNING status"
    if bulk.query(sql, [added, job_id])[0][0] in ("finished", "failed"):
        sql = (
            "UPDATE pipelines_job SET status = 'queued', finished_at = NULL, error = '', false_starts = 0 WHERE id = %s"
        )
        bulk.query(sql, [job_id])
