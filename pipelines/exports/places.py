"""Where a project's paths lie under imports/ and exports/."""

from pathlib import Path

from pipelines.exports.ownership import export_at
from projects.confinement import is_confined
from projects.errors import ForbiddenError
from projects.models import Project


def export_place(project: Project, root: Path, path: Path) -> Path:
    """Return where the project writes what a step names as `path`: in its own folder, or else where it did before."""
    if path == root:
        return root / project.slug if is_confined(project.pk) else path
    inside = path.relative_to(root)
    own = root / project.slug / inside
    if export := export_at(path):
        return path if export.project_id == project.pk else own
    is_from_before = path.exists() and not own.exists() and not Project._base_manager.filter(slug=inside.parts[0])
    return path if is_from_before and not is_confined(project.pk) else own


def check_import(project: Project, root: Path, path: Path) -> None:
    """Refuse to read others' files in a job that members can start."""
    if not path.is_relative_to(root / project.slug) and is_confined(project.pk):
        raise ForbiddenError(
            f"Users of this project alone can start its jobs, so those read only under imports/{project.slug}/."
        )
