"""Where a project's paths lie under imports/ and exports/."""

from pathlib import Path

from pipelines.exports.ownership import export_at
from pipelines.sdk import JobContext
from projects.confinement import check_unconfined, is_confined
from projects.models import Project
from projects.models.project import free_name


def export_place(project: Project, root: Path, path: Path) -> Path:
    """Return where the project writes what a step names as `path`: in its own folder, or else where it did before."""
    folder = own_folder(project.pk, project.slug, root)
    if path == root:
        return folder if is_confined(project.pk) else path
    inside = path.relative_to(root)
    own = folder / inside
    if export := export_at(path):
        return path if export.project_id == project.pk else own
    is_from_before = path.exists() and not own.exists() and not _is_a_projects_folder(inside.parts[0])
    return path if is_from_before and not is_confined(project.pk) else own


def own_folder(project_id: int, slug: str, root: Path) -> Path:
    """Return exports/SLUG or, if that is another project's export, exports/SLUG.2. No slug has a dot."""

    def is_taken(name: str) -> bool:
        return bool((export := export_at(root / name)) and export.project_id != project_id)

    return root / free_name(slug, is_taken, ".")


def default_folder(job: JobContext, kind: str) -> Path:
    """Return exports/SLUG-KIND, with a number if that is another project's export or own folder."""
    root = (job.home / "exports").resolve()

    def is_taken(name: str) -> bool:
        export = export_at(root / name)
        if export and export.project_id == job.project.id:
            return False
        return bool(export and (root / name).exists()) or _is_a_projects_folder(name)

    return root / free_name(f"{job.project.slug}-{kind}", is_taken, "-")


def _is_a_projects_folder(name: str) -> bool:
    stem, _, number = name.rpartition(".")
    return Project._base_manager.filter(slug=stem if stem and number.isdecimal() else name).exists()


def check_import(project: Project, root: Path, path: Path) -> None:
    """Refuse to read others' files in a job that members can start."""
    if not path.is_relative_to(root / project.slug):
        check_unconfined(project.pk, f"read only under imports/{project.slug}/")
