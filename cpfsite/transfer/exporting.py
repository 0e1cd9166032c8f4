"""Writing a project's file."""

import time
from collections.abc import Iterable
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.db.models import Q

from cpfsite.transfer import contents
from pipelines.formats.archives import open_member
from pipelines.models import Pipeline, Webhook
from pipelines.models.triggers import DocumentState, Flow
from pipelines.sharing import projects_by_pipeline
from pipelines.triggers.domains.modules import foreign_modules
from pipelines.websites.models import Site, SiteUrl
from projects import blobs, confinement
from projects.large_files import pieces
from projects.models import Project, Version


def export_project(project: Project, file: IO[bytes], *, documents: bool = False, webhook: bool = True) -> int:
    """Write the project as a zip, with no secret's value, and return how many documents went in.

    The `webhook`'s address is only for designers to see.
    """
    described = _described(project)
    described["webhook"] = (
        Webhook.objects.filter(project=project).values_list("url", flat=True).first() if webhook else None
    )
    rows = list(_current_documents(project)) if documents else []
    digests = [*described["resources"].values(), *(row[part] for row in rows for part in ("content", "source"))]
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(contents.SETTINGS, orjson.dumps(described, option=orjson.OPT_INDENT_2))
        with archive.open(contents.DOCUMENTS, "w", force_zip64=True) as lines:
            lines.writelines(orjson.dumps(row) + b"\n" for row in rows)
        for digest in dict.fromkeys(digests):
            member = ZipInfo(contents.CONTENT + digest, time.localtime()[:6])
            member.file_size = len(content := blobs.read_one(project.pk, digest))
            with open_member(archive, member) as written:
                written.writelines(pieces(content))
    return len(rows)


def left_out(project: Project, *, documents: bool) -> str:
    """Return a sentence that counts what the project has and its file does not, or nothing."""
    shown, versions = project.documents.filter(hidden=False), Version.objects.filter(document__project=project)
    current = shown.count()
    counts = {
        "documents": 0 if documents else current,
        "earlier or hidden versions": versions.count() - current,
        "documents' states": DocumentState.objects.filter(domain__project=project).count(),
        "jobs": project.jobs.listed().count(),
        "events of the history": project.events.count(),
        "URLs of the site's inventory": SiteUrl.objects.filter(site__project=project).count(),
        "secrets' values": project.secrets.count(),
        "members' accounts": project.members.count(),
        "limited tokens": project.tokens.count(),
    }
    listed = ", ".join(f"{what} ({count:,})" for what, count in counts.items() if count)
    return listed and f"The file leaves out: {listed}."


def _current_documents(project: Project) -> Iterable[dict[str, Any]]:
    fields = contents.DOCUMENT_FIELDS
    found = Version.objects.current(project).values_list("document__uri", "document__origin", *fields)
    return (dict(zip(("uri", "origin", *fields), values, strict=True)) for values in list(found))


def _described(project: Project) -> dict[str, Any]:
    users, site = projects_by_pipeline(past_jobs=False), Site.objects.filter(project=project).first()
    pipelines = [each for each in Pipeline.objects.all() if project.pk in users[each.name]]
    machines = [each for each in pipelines if each.kind == Pipeline.Kind.STATE]
    mappings = [module.mapping for module in (foreign_modules(machines) if machines else ()) if module.mapping]
    attachments = project.attachments.select_related("pipeline")
    granting: list[Any] = [*(each.current for each in pipelines), *mappings, *attachments]
    flows = Flow.objects.filter(Q(source=project) | Q(target=project)).select_related("pipeline", "source", "target")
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
            for each in attachments
        },
        "granted_hosts": sorted({host for each in granting for host in each.grants.get("hosts", ())}),
        "members": dict(project.members.values_list("user__username", "role")),
        "steered_by": confinement.names_of_steerers(project.pk),
        "schedules": [
            contents.SCHEDULES.values_of(each) | {"pipeline": each.pipeline.name}
            for each in project.schedules.select_related("pipeline")
        ],
        "domains": [
            contents.DOMAINS.values_of(each) | {"pipelines": [pipeline.name for pipeline in each.pipelines]}
            for each in project.domains.all()
        ],
        "listeners": [contents.LISTENERS.values_of(each) for each in project.listeners.all()],
        "flows": [
            contents.FLOWS.values_of(each)
            | {part: getattr(each, part).name for part in ("pipeline", "source", "target")}
            for each in flows
        ],
        "templates": [contents.TEMPLATES.values_of(each) for each in project.page_templates.all()],
        "site": site and contents.SITE.values_of(site),
        "menu": site and site.own_menu,
        "approvals": [contents.APPROVALS.values_of(each) for each in (site.approvals.order_by("id") if site else ())],
        "decisions": [contents.DECISIONS.values_of(each) for each in (site.decisions.order_by("id") if site else ())],
    }
