"""From a commit of documents to the work that it sets off, in the same transaction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from projects.db import bulk

if TYPE_CHECKING:
    from pipelines.models import Job, WorkItem
    from projects.repository import Write

_WATCHERS = """SELECT EXISTS (SELECT 1 FROM pipelines_domain WHERE project_id = %s),
                      EXISTS (SELECT 1 FROM pipelines_listener WHERE project_id = %s)"""


def on_documents_changed(project_id: int, writes: Sequence["Write"], **_: Any) -> None:
    """Tell domains and listeners of the writes.

    Every commit calls this, so a project with neither pays one query and no import.
    """
    has_domains, has_listeners = bulk.query(_WATCHERS, [project_id, project_id])[0]
    if has_domains:
        from pipelines.triggers.domains import document_states

        document_states.record_changes(project_id, writes)
    if has_listeners:
        from pipelines.triggers.analyses import listeners

        listeners.record_changes(project_id, writes)


def on_item_lost(job: "Job", item: "WorkItem", error: str, **_: Any) -> None:
    if job.kind == "domain":
        from pipelines.triggers.domains import document_states

        document_states.give_up(job, item, error)
