"""Entries that add themselves when documents change."""

from collections.abc import Sequence

from pipelines.models.triggers import Listener
from pipelines.triggers import standing
from pipelines.triggers.analyses import queue
from projects.errors import CpfError
from projects.patterns import compile_pattern
from projects.repository import Write


def cause_of(task: str) -> str:
    """Return what a consumer's writes are marked with, so that they do not queue the same consumer again."""
    return f"analysis {task}"


def save_listener(listener: Listener) -> Listener:
    if not listener.events:
        raise CpfError("Choose at least one of created, updated and deleted.")
    if listener.uri:
        compile_pattern(listener.uri)
    listener.task = queue.consumer_name(listener.project, listener.task)
    listener.save()
    return listener


def record_changes(project_id: int, writes: Sequence[Write]) -> None:
    """Queue an entry for each write that a listener matches.

    The caller holds the project's row lock. For a deletion, the consumer gets the last version.
    """
    for listener in Listener.objects.filter(project=project_id).order_by("id"):
        events, own = listener.events, cause_of(listener.task)
        pattern = compile_pattern(listener.uri) if listener.uri else None
        entries = [
            queue.entry(write.uri, write.version if write.deletes else None, event, write.hops)
            for write in writes
            if (event := write.effect.removeprefix("property-")) in events
            and write.cause != own
            and (not pattern or pattern.search(write.uri))
        ]
        if entries:
            standing.join(queue.job_id(project_id, listener.task), entries)
