"""Saving a file of any supported form."""

from collections.abc import Iterable
from typing import NamedTuple

from django.db import transaction

from pipelines.formats import marklogic, marklogic_domain
from pipelines.formats.marklogic_domain import DomainFile
from pipelines.formats.marklogic_source import is_json, tree_of
from pipelines.grants import Actor
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import Domain
from pipelines.revisions import as_text, save_pipeline
from pipelines.triggers.domains import domains, modules
from pipelines.warnings import warnings_of
from projects.errors import CpfError
from projects.models import Project

STATUS_CHANGE_HANDLING = "Status Change Handling"


class Imported(NamedTuple):
    saved: Revision | Domain
    warnings: list[str]


def import_file(content: bytes | str, actor: Actor, project: Project | None = None) -> Imported:
    """Import a pipeline file, or MarkLogic's pipeline or domain. Only a domain needs the project."""
    source = content if is_json(content) else as_text(content)
    root = tree_of(source)
    if marklogic_domain.is_domain(root):
        return _import_domain(marklogic_domain.parse(root), project)
    if not (is_json(source) or marklogic.is_pipeline(root)):
        revision = save_pipeline(source, actor)
        return Imported(revision, warnings_of(revision))
    revision = modules.save_state_pipeline(source, actor)
    unmapped = [
        f"The {module.role} {module.path} cannot run here. Map it to a task or a task pipeline."
        for module in modules.foreign_modules([revision.pipeline])
        if not module.mapping
    ]
    return Imported(revision, [*map(str, marklogic.parse(source).warnings), *unmapped])


@transaction.atomic
def import_files(
    files: Iterable[tuple[str, bytes]], actor: Actor, project: Project | None = None
) -> list[tuple[str, Imported]]:
    """Import files, each given as a name and its content.

    If any is invalid none is saved, and the error says what is wrong with each.
    """
    imports, errors = [], []
    firsts: dict[Pipeline | Domain, tuple[str, bytes]] = {}
    # Domains name their pipelines, so they come last.
    for name, content in sorted(files, key=lambda file: _is_domain_file(file[1])):
        try:
            imported = import_file(content, actor, project)
            saved = imported.saved.pipeline if isinstance(imported.saved, Revision) else imported.saved
            if (first := firsts.setdefault(saved, (name, content)))[1] != content:
                raise CpfError(f"It has the name {saved.name!r}, as {first[0]} has. Rename one, or import only one.")
            imports.append((name, imported))
        except CpfError as error:
            errors += [f"{name}: {line}" for line in str(error).splitlines()]
    if errors:
        raise CpfError("\n".join(errors))
    return imports


def _is_domain_file(content: bytes) -> bool:
    try:
        return marklogic_domain.is_domain(tree_of(content))
    except CpfError:
        return False


def _import_domain(file: DomainFile, project: Project | None) -> Imported:
    if not project:
        raise CpfError(
            "This is a domain, which belongs to a project. Import it on the Domains page, or with --project."
        )
    # What that pipeline does is built in, so it need not have been imported.
    built_in = not Pipeline.objects.filter(name=STATUS_CHANGE_HANDLING).exists()
    names = [name for name in file.pipelines if not (built_in and name == STATUS_CHANGE_HANDLING)]
    domain = project.domains.filter(name=file.name).first() or Domain(project=project, name=file.name)
    domain.description, domain.scope, domain.uri, domain.depth = file.description, file.scope, file.uri, file.depth
    pipelines = domains.state_pipelines(names) if file.pipelines or not domain.pk else domain.pipelines
    domains.save_domain(domain, pipelines)
    return Imported(domain, [] if pipelines else ["The domain has no pipelines yet. Add them in the console."])
