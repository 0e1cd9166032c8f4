"""Starting a site's migration, from the command line or the console."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from pipelines.catalogue import Catalogue
from pipelines.engine import jobs
from pipelines.formats import pipeline_file
from pipelines.grants import COMMAND_LINE, Actor, Grants
from pipelines.http.urls import absolute, folder_of
from pipelines.models import Attachment, Job, Pipeline
from pipelines.revisions import attach, expanded, find_pipeline, saved_pipeline
from pipelines.sdk.definition import Definition, Step
from pipelines.sdk.fields import endpoint
from pipelines.sdk.options import with_overrides
from pipelines.stock import stock_pipelines
from pipelines.websites.models import Site, SiteMigration
from projects.errors import CpfError, NotFoundError
from projects.models import Project
from projects.scope import current_scope


def stock_migration() -> Definition:
    return pipeline_file.parse(stock_pipelines()["migrate"])


def start_url_of(text: str) -> str:
    if not (url := absolute(text)):
        raise CpfError(f"{text!r} is not the address of a site. Write it whole, such as https://example.org/.")
    return url


def project_name_for(start_url: str) -> str:
    """Return the URL's host, port and folder."""
    return re.sub(r"[^\w.]+", "-", unquote(folder_of(start_url).partition("//")[2])).strip("-")[:200]


def site_at(*start_urls: str) -> Site | None:
    """Return the site that a project holds at the folder of one of these URLs.

    Of several, it is that of the project named after the first URL, or else the newest.
    """
    folders = set(map(folder_of, start_urls))
    sites = Site.objects.select_related("project").defer("reading", "menus").order_by("-pk")
    held = [site for site in sites if folder_of(site.start_url) in folders]
    return min(held, key=lambda site: site.project.name != project_name_for(start_urls[0]), default=None)


def project_for(start_url: str, name: str = "") -> Project:
    """Return the named project, or else the one that holds the site or is named after it. A new one is not saved."""
    if not name and (site := site_at(start_url)):
        return site.project
    name, scope = name or project_name_for(start_url), current_scope()
    try:
        # A member of single projects may create none, and is told so at once.
        return Project.named(name, create=bool(scope and scope.projects is not None))
    except NotFoundError:
        return Project(name=name)


def refuse_other_site(project: Project, start_url: str) -> Site | None:
    """Return the project's crawled site, if it has one. A project migrates one site only."""
    crawled = Site.crawled(project.pk)
    if crawled and folder_of(crawled.start_url) != folder_of(start_url):
        raise CpfError(f"The project {project.name!r} holds the site {crawled.start_url}. Choose another project.")
    return crawled


def options_for(pipeline: Pipeline | Definition, by_task: Mapping[str, Mapping[str, object]]) -> dict[str, object]:
    """Return options as `STEP.OPTION`, for each task's first step. A copy of the pipeline may have other ids."""
    steps = expanded(pipeline.current.definition if isinstance(pipeline, Pipeline) else pipeline)[0]
    ids = {step.task: step.id for step in reversed(steps)}
    if missing := [task for task in ("web-selector", "record-crawl", "plan-addresses") if task not in ids]:
        raise CpfError(f"{pipeline.name!r} cannot migrate a site: it has no {' or '.join(missing)} step.")
    return {f"{ids[task]}.{name}": value for task, given in by_task.items() for name, value in given.items()}


def start_migration(
    project: Project,
    pipeline: Pipeline | Definition,
    actor: Actor,
    start_url: str,
    options: Mapping[str, object] = {},
    *,
    offline: bool = False,
    **fields: Any,
) -> Job:
    """Start the job, and make it the site's latest. Offline, it begins after `record-crawl`."""
    crawled = refuse_other_site(project, start_url)
    if offline:
        if not crawled:
            raise CpfError(f"The project {project.name!r} has no stored crawl. Migrate the site once online first.")
        stages = jobs.plan_for(project, pipeline, actor, options).graph.stages
        fields["first_stage"] = 1 + [head.step.task for head, *_ in stages].index("record-crawl")
    job = jobs.start(project, pipeline, actor, options, **fields)
    Site.objects.update_or_create(
        project=project, defaults={"job_id": job.pk} | ({} if crawled else {"start_url": start_url})
    )
    return job


def interrupted(
    project: Project, pipeline: Pipeline | Definition, options: Mapping[str, object], *, offline: bool = False
) -> Job | None:
    """Return the project's unfinished job, if it is the very migration that these arguments would start."""
    if not (job := project.jobs.real().first()) or job.plan["limit"] or job.error:
        return None
    if not (job.is_active or (job.status == Job.Status.STOPPED and not jobs.why_not_resumable(job))):
        return None
    wanted = jobs.plan_for(project, pipeline, COMMAND_LINE, options).as_json()
    same = all(job.plan[part] == wanted[part] for part in ("definition", "properties", "resources", "libraries"))
    # A file of decisions may have been edited since the job read it.
    if any(key.endswith(".decisions_file") for key in options) and SiteMigration.objects.filter(job_id=job.pk).exists():
        return None
    return job if same and bool(job.plan.get("first_stage")) == offline else None


def play_migration(
    project: Project,
    actor: Actor,
    start_url: str,
    planning: Mapping[str, object],
    once: Mapping[str, object] = {},
    *,
    crawling: Mapping[str, object] = {},
    options: Mapping[str, object] = {},
    offline: bool = False,
    allow_removal: bool = False,
) -> Job:
    """Start the migration that `remember` sets up. `once` has options of `plan-addresses` for this job alone."""
    pipeline = remember(project, actor, start_url, planning, crawling, options)
    given = options_for(pipeline, {"plan-addresses": once})
    return start_migration(
        project, pipeline, actor, start_url_of(start_url), given, offline=offline, allow_removal=allow_removal
    )


def export_again(
    site: Site,
    actor: Actor,
    planning: Mapping[str, object] = {},
    once: Mapping[str, object] = {},
    *,
    crawl: bool = False,
    allow_removal: bool = False,
) -> Job:
    """Export the site as it last was, but for these options. Nobody types its address, so no new host is granted."""
    last: Mapping[str, object] = site.migrations.values("target").first() or {}
    actor = granting_only(actor, site.project)
    return play_migration(
        site.project, actor, site.start_url, {**last, **planning}, once, offline=not crawl, allow_removal=allow_removal
    )


def granting_only(actor: Actor, project: Project, *typed: str) -> Actor:
    """Return an actor who grants no hosts but those of the URLs that they typed, and those that the last job had."""
    return replace(actor, only_hosts=[*_reached(project), *map(endpoint, typed)])


def remember(
    project: Project,
    actor: Actor,
    start_url: str,
    planning: Mapping[str, object] = {},
    crawling: Mapping[str, object] = {},
    options: Mapping[str, object] = {},
) -> Pipeline:
    """Put the migration on the project's panel, with the options of the last one beneath these, and return it.

    `planning` has options of `plan-addresses`, `crawling` of `web-selector`, and `options` any as STEP.OPTION.
    """
    pipeline = saved_pipeline(pipeline_of(project).name, actor)
    kept = remembered_options(project, pipeline)
    typed = options_for(pipeline, {"web-selector": {"start_url": start_url, **crawling}, "plan-addresses": planning})
    typed = {**options, **typed}
    # What others once typed is not granted by starting it again, unless the last job had that reach.
    unseen = _hosts_in(pipeline, kept) - _hosts_in(pipeline, typed)
    attach(project, pipeline, replace(actor, only_shown=unseen.difference(_reached(project))), kept | typed)
    return pipeline


def pipeline_of(project: Project) -> Pipeline | Definition:
    """Return the saved pipeline that last migrated the project, or else the one with the stock migration's name."""
    if not project.pk:
        return find_pipeline(stock_migration().name)
    exported = project.jobs.filter(pk__in=SiteMigration.objects.filter(site__project=project).values("job_id"))
    last = job if (job := last_migration(project)) and is_migration(job) else exported.first()
    return (last and last.pipeline) or find_pipeline(stock_migration().name)


def remembered_options(project: Project, pipeline: Pipeline | Definition) -> dict[str, list[str]]:
    """Return the options on the project's panel, or else those of its last job."""
    panel, site = _panel(project, pipeline), Site.objects.filter(project=project.pk)
    earlier = panel.options if panel else site.values_list("options", flat=True).first() or {}
    # The console has one folder for each target, and a file of decisions is applied only once.
    passing = options_for(pipeline, {"plan-addresses": dict.fromkeys(("folder", "decisions", "decisions_file"))})
    return {key: value for key, value in earlier.items() if key not in passing}


def earlier_grants(project: Project, pipeline: Pipeline | Definition, actor: Actor) -> Grants:
    """Return what the project's migration may reach before the actor types anything."""
    grants = Grants(_reached(project) if project.pk and actor.grants_hosts else [])
    if isinstance(pipeline, Pipeline):
        grants |= Grants(**pipeline.current.grants)
    return grants | Grants(**panel.grants) if (panel := _panel(project, pipeline)) else grants


def _panel(project: Project, pipeline: Pipeline | Definition) -> Attachment | None:
    return Attachment.objects.filter(project=project.pk, pipeline__name=pipeline.name).first()


def _reached(project: Project) -> list[str]:
    return list(last.plan["grants"]["hosts"]) if (last := last_migration(project)) else []


def _hosts_in(pipeline: Pipeline, options: Mapping[str, object]) -> set[str]:
    steps = [Step(step.task, step.id) for step in expanded(pipeline.current.definition)[0]]
    with_overrides(steps, options)
    return set(Grants.named_in(steps, Catalogue.current()).hosts)


def is_migration(job: Job) -> bool:
    return any(step["task"] == "plan-addresses" for step in job.plan["definition"]["steps"])


def last_migration(project: Project) -> Job | None:
    """Return the migration that is running on the project, or else its latest one."""
    running = filter(is_migration, project.jobs.played().active())
    return (
        next(running, None) or project.jobs.filter(pk__in=Site.objects.filter(project=project).values("job_id")).first()
    )
