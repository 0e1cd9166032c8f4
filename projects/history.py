"""Going back: to an earlier version of a document, or to before a job."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from django.db.models import F

from projects import repository
from projects.db import bulk
from projects.models import Document, Version, VisibilityChange
from projects.repository import Effect, Write

_COMPARED = ("content", "media_type", "charset", "metadata", "collections", "source", "source_type")


class Change(NamedTuple):
    """The numbers of the versions that a document showed before a job and after it. 0 stands for none."""

    before: int
    after: int


class Undone(NamedTuple):
    documents: int  # Put back.
    changed_since: int  # Left alone, since they are no longer as the job left them.


def restore(version: Version) -> Write:
    """Make an earlier version the current one again, as a new version."""
    write = Write.restoring(version)
    repository.commit(version.document.project_id, [write])
    return write


def changes_by(project_id: int, job_id: int) -> dict[int, Change]:
    """Return what the job did to each document, by its id. If another wrote in between, only what came after counts."""
    changes: dict[int, Change] = {}
    made = Version.objects.filter(document__project=project_id, job_id=job_id)
    for pk, number in made.order_by("document", "number").values_list("document", "number").iterator():
        earlier = changes.get(pk)
        changes[pk] = Change(earlier.before if earlier and earlier.after == number - 1 else number - 1, number)
    toggles = VisibilityChange.objects.filter(document__project=project_id, job_id=job_id)
    for pk, hidden, number in bulk.pages(toggles, "document", "hidden", "version"):
        before, after = changes.get(pk, (number, number))
        changes[pk] = Change(before, 0) if hidden else Change(0, max(after, number))
    return changes


def has_changed(job_id: int, last_version: int) -> bool:
    """Return whether the job changed any document. `last_version` is the highest id of a version when it began."""
    made = Version.objects.filter(pk__gt=last_version, job_id=job_id)
    return VisibilityChange.objects.filter(job_id=job_id).exists() or made.exists()


def undo(project_id: int, job_id: int, guarded: Callable[[], AbstractContextManager[Any]]) -> Undone:
    """Put back the documents that are as the job left them, whatever happened to them meanwhile.

    `guarded` opens each transaction. If this is cut short, calling it again does the rest.
    """
    changes, changed_since = changes_by(project_id, job_id), 0

    def writes() -> Iterator[Write]:
        nonlocal changed_since
        for chunk in bulk.chunks(changes, 200):
            documents = Document.objects.in_bulk(chunk)
            numbers = {number for pk in chunk for number in changes[pk]}
            ours = Version.objects.filter(document__in=chunk)
            found = ours.filter(number__in=numbers) | ours.filter(number=F("document__version"))
            versions = {(each.document_id, each.number): each for each in found}
            for pk, document in documents.items():
                shown = 0 if document.hidden else document.version
                now, before, after = (versions.get((pk, number)) for number in (shown, *changes[pk]))
                purged = (changes[pk].before and not before) or (changes[pk].after and not after)
                if not purged and _are_alike(now, before):
                    continue
                if purged or not _are_alike(now, after):
                    changed_since += 1
                    continue
                write = _going_back(document, before)
                write.expected = shown
                yield write

    count = 0
    for batch in repository.batches(project_id, writes()):
        with guarded():
            batch.commit()
        conflicts = sum(write.effect == Effect.CONFLICT for (write,) in batch.groups)
        count, changed_since = count + len(batch.groups) - conflicts, changed_since + conflicts
    return Undone(count, changed_since)


def _are_alike(one: Version | None, other: Version | None) -> bool:
    return one is other or bool(one and other and all(getattr(one, name) == getattr(other, name) for name in _COMPARED))


def _going_back(document: Document, version: Version | None) -> Write:
    if not version:
        return Write(document.uri, None)
    version.document = document
    write = Write.restoring(version)
    write.leave_unfinished()
    return write
