"""Writing a project's file."""

from collections.abc import Iterable
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from cpfsite.transfer import contents
from pipelines.models import Pipeline
from pipelines.sharing import projects_by_pipeline
from pipelines.triggers.domains.modules import foreign_modules
from pipelines.websites.models import Site
from projects import blobs
from projects.db import bulk
from projects.models import Project, Version


def export_project(project: Project, file: IO[bytes], *, documents: bool = False) -> int:
    """Write the project as a zip, with no secret's value, and return how many documents went in."""
    described = _described(project)
    rows = list(_current_documents(project)) if documents else []
    digests = [*described["resources"].values(), *(row[part] for row in rows for part in ("content", "source"))]
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(contents.SETTINGS, orjson.dumps(described, option=orjson.OPT_INDENT_2))
        with archive.open(contents.DOCUMENTS, "w", force_zip64=True) as lines:
            lines.writelines(orjson.dumps(row) + b"\n" for row in rows)
        for digest in dict.fromkeys(digests):
            archive.writestr(contents.CONTENT + digest, blobs.read_one(project.pk, digest))
    return len(rows)


def _current_documents(project: Project) -> Iterable[dict[str, Any]]:
    fields = contents.DOCUMENT_FIELDS
    found = bulk.pages(Version.objects.current(project), "document", "document__uri", "document__origin", *fields)
    # A job that stores meanwhile can make a document come twice. The later version counts.
    by_document = {pk: dict(zip(("uri", "origin", *fields), values, strict=True)) for pk, *values in found}
    return (by_document[pk] for pk in sorted(by_document))


def _described(project: Project) -> dict[str, Any]:
    users, site = projects_by_pipeline(past_jobs=False), Site.objects.filter(project=project).first()
    pipelines = [each for each in Pipeline.objects.all() if project.pk in users[each.name]]
    machines = [each for each in pipelines if each.kind == Pipeline.Kind.STATE]
    mappings = [module.mapping for module in (foreign_modules(machines) if machines else ()) if module.mapping]
    return {
        "format": contents.FORMAT,
        "name": project.name,
        "slug": project.slug,
        "description": project.description,
        "properties": project.properties,
        "secrets": dict(project.secrets.values_list("name", "host")),
        "resources": dict(project.resources.values_list("name", "digest")),
        "pipelines": {each.name: each.current.source for each in pipelines},
        "modules": [{"path": each.module, "target": each.target, "options": each.options} for each in mappings],
        "attachments": {
            each.pipeline.name: {name: getattr(each, name) for name in ("options", "log_level", "allow_removal")}
            for each in project.attachments.select_related("pipeline")
        },
        "schedules": [
            contents.SCHEDULES.values_of(each) | {"pipeline": each.pipeline.name}
            for each in project.schedules.select_related("pipeline")
        ],
        "domains": [
            contents.DOMAINS.values_of(each) | {"pipelines": [pipeline.name for pipeline in each.pipelines]}
            for each in project.domains.all()
        ],
        "listeners": [contents.LISTENERS.values_of(each) for each in project.listeners.all()],
        "templates": [contents.TEMPLATES.values_of(each) for each in project.page_templates.all()],
        "site": site and contents.SITE.values_of(site),
        "decisions": [contents.DECISIONS.values_of(each) for each in (site.decisions.order_by("id") if site else ())],
    }
