"""Starting a job that publishes an export, from the command line or the console."""

from pathlib import Path
from typing import Any

from pipelines.engine import jobs
from pipelines.grants import Actor
from pipelines.models import Job
from pipelines.sdk.building import pipeline, step
from pipelines.websites.export.publishing.contents import finished_export, plan_of
from projects.errors import CpfError
from projects.models import Project

PIPELINE = "Publish to WordPress"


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


def last_publishing(project: Project) -> dict[str, str]:
    """Return the address and the username that the project was last published with, if it has been."""
    job = project.jobs.filter(name=PIPELINE).first()
    options = job.plan["definition"]["steps"][0].get("options", {}) if job else {}
    return {name: options[name][0] for name in ("into", "username") if options.get(name)}
