"""Which project each exported file or folder belongs to."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pipelines.exports.folder import OwnedFolder
from pipelines.models import Export
from pipelines.sdk import JobContext, Task
from projects.db.storable import storable_text, uri_key
from projects.errors import CpfError
from projects.models import Project


def export_at(path: Path) -> Export | None:
    return Export.objects.filter(key=_key(path)).select_related("project").first()


def own_export(project_id: int, path: Path, named: str = "") -> Export | None:
    """Return what is known of the export that lies at the path. Refuse one that belongs to another project.

    `named` is the project that the export itself names, which counts if this database knows nothing of it.
    """
    export = export_at(path)
    owner = export.project if export else Project.objects.filter(name=named).first()
    if owner and owner.pk != project_id:
        raise CpfError(f"{path} is an export of the project {owner.name!r}. Use that project, or another path.")
    return export


def note_export(job: JobContext, path: Path, digests: Iterable[str] = ()) -> None:
    """Record that the job writes the export at the path."""
    facts = {"path": storable_text(str(path)), "job_id": job.id, "trial": job.trial, "digests": list(digests)}
    Export.objects.update_or_create(key=_key(path), defaults={"project_id": job.project.id, **facts})


def publish_folder(task: Task, folder: OwnedFolder[Any], job_id: int) -> list[str]:
    """Publish what a job staged in the folder as the task's project's, and return the files that were set aside."""
    if earlier := folder.earlier():
        own_export(task.project.id, folder.root, earlier.project)
    note_export(task.job, folder.root)
    set_aside = folder.publish(job_id)
    for name in set_aside:
        task.log.warning("%s was not as the last export left it, so it was moved to set-aside/.", name)
    return set_aside


def must_spare(job: JobContext, export: Export | None) -> bool:
    """Return whether an export that exists must stay as it is. A trial replaces only what a trial wrote."""
    return job.trial and not (export and export.trial)


def spare(task: Task, place: object) -> None:
    """Have the rest of a trial leave the export at this place as it is."""
    task.log.warning("This is a trial, so %s stays as it was.", place)
    task.job.shared.set(f"spared {place}", True)


def is_spared(task: Task, place: object) -> bool:
    return task.job.trial and bool(task.job.shared.get(f"spared {place}"))


def _key(path: Path) -> str:
    return uri_key(storable_text(str(path.resolve())))
