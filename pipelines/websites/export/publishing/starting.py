"""Starting a job that publishes an export, from the command line, the console or the API."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db import transaction

from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job
from pipelines.sdk.building import pipeline, step
from pipelines.sdk.fields import endpoint
from pipelines.websites.export.publishing.contents import finished_export, plan_of
from pipelines.websites.models import SiteMigration
from projects.errors import CpfError, NotFoundError
from projects.models import Project
from projects.resources import save_secret

PIPELINE = "Publish to WordPress"
SECRET = "wordpress-publishing"


def start_publishing(
    project: Project,
    actor: Actor,
    folder: Path,
    into: str,
    username: str,
    secret: str,
    *,
    overwrite: bool,
    **fields: Any,
) -> Job:
    """Queue the job. `secret` names the project's secret with the application password."""
    plan_of(project.pk, finished_export(folder))
    if not project.secrets.filter(name=secret).exists():
        raise CpfError(
            f"The project {project.name!r} has no secret {secret!r}. Save the application password with:"
            f" cpf project {project.slug} --secret {secret} HOST"
        )
    options: dict[str, Any] = {
        "folder": folder,
        "into": into,
        "username": username,
        "password": f"${{secret.{secret}}}",
    }
    effects = {effect: f"bin:{effect}" for effect in ("created", "updated", "unchanged")}
    steps = (
        step("export-selector", overwrite=overwrite, **options),
        step("publish-item", on=effects),
        step("record-addresses"),
    )
    return jobs.start(project, pipeline(PIPELINE, *steps), actor, **fields)


@transaction.atomic
def publish_latest(project: Project, actor: Actor, into: str, username: str, password: str, *, overwrite: bool) -> Job:
    """Publish the project's own export. The password is kept as a secret, and with none the kept one serves."""
    if not (migration := SiteMigration.objects.filter(site__project=project, target="wordpress").defer("urls").first()):
        raise NotFoundError("The project has no export for WordPress. Export the site to that target first.")
    if password:
        save_secret(project, SECRET, endpoint(into), password)
    elif not project.secrets.filter(name=SECRET, host=endpoint(into)).exists():
        raise CpfError("Enter the application password. None is saved for this address.")
    # The folder is the one that the project exported to, and no choice of this user's.
    actor, folder = replace(actor, grants_paths=True), Path(migration.folder)
    return start_publishing(project, actor, folder, into, username, SECRET, overwrite=overwrite)


def last_publishing(project: Project) -> Job | None:
    return project.jobs.filter(name=PIPELINE).first()


def published_with(job: Job | None) -> dict[str, str]:
    """Return the address and the username that a job published with."""
    options = job.plan["definition"]["steps"][0].get("options", {}) if job else {}
    return {name: options[name][0] for name in ("into", "username") if options.get(name)}
