"""Going back: to an earlier version of a document, or to before a job."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from projects import repository
from projects.db import bulk
from projects.models import Document, Version
from projects.repository import Effect, Write


def restore(version: Version) -> Write:
    """Make an earlier version the current one again, as a new version."""
    write = Write.restoring(version)
    repository.commit(version.document.project_id, [write])
    return write


def undo(project_id: int, job_id: int, guarded: Callable[[], AbstractContextManager[Any]]) -> int:
    """Put back the documents that the job was the last to change. `guarded` opens each transaction."""

    def writes() -> Iterator[Write]:
        changed = Document.objects.filter(project=project_id, job_id=job_id)
        for pk, uri, version, hidden, before in bulk.pages(changed, "pk", "uri", "version", "hidden", "version_before"):
            earlier = Version.objects.select_related("document").filter(document=pk, number=before).first()
            if earlier or not before:  # Else it has been purged.
                write = Write.restoring(earlier) if earlier else Write(uri, None)
                write.expected = 0 if hidden else version
                yield write

    count = 0
    for batch in repository.batches(project_id, writes()):
        with guarded():
            batch.commit()
        count += sum(write.effect not in (Effect.UNCHANGED, Effect.CONFLICT) for (write,) in batch.groups)
    return count
