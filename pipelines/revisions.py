"""Checking and saving pipelines. Files, the builder and the API all come through here."""

import re
from collections.abc import Mapping
from pathlib import Path

from django.db import transaction

from pipelines import renaming
from pipelines.catalogue import Catalogue
from pipelines.formats import pipeline_file
from pipelines.grants import Actor, Grants
from pipelines.models import Attachment, Pipeline, Revision
from pipelines.models.job import LOG_LEVELS
from pipelines.rights import check_changes
from pipelines.sdk.decoding import decode
from pipelines.sdk.definition import Definition, InvalidPipelineError, Problem, Step, refuse_errors
from pipelines.sdk.graph import Graph, expand
from pipelines.sdk.options import as_texts, clean_options, with_overrides
from pipelines.sharing import check_may_change, check_projects_named, projects_by_pipeline
from pipelines.stock import stock_by_name
from projects import events
from projects.errors import ConflictError, CpfError, ForbiddenError, NotFoundError
from projects.models import Project


def find_pipeline(name: str) -> Pipeline | Definition:
    """Return the saved pipeline of this name, or else the stock one."""
    if saved := Pipeline.objects.filter(name=name).first():
        return saved
    if name not in (stock := stock_by_name()):
        raise NotFoundError(
            f"There is no pipeline with the name {name[:200]!r}. The stock ones are: {', '.join(stock)}."
        )
    return pipeline_file.parse(stock[name])


def saved_pipeline(name: str, actor: Actor) -> Pipeline:
    """Return the pipeline of this name. A stock one is saved on first use, and users may then change it."""
    found = find_pipeline(name)
    return found if isinstance(found, Pipeline) else save_pipeline(stock_by_name()[name], actor).pipeline


def expanded(definition: Definition) -> tuple[list[Step], Grants]:
    """Return the steps with includes replaced, and what the included revisions were granted."""
    grants = Grants()

    def find(name: str) -> Definition | None:
        nonlocal grants
        if not (pipeline := Pipeline.objects.filter(name=name, kind=Pipeline.Kind.TASK).first()):
            return None
        grants |= Grants(**pipeline.current.grants)
        return pipeline.current.definition

    return expand(definition, find), grants


def problems_of(definition: Definition, tasks: Catalogue | None = None) -> list[Problem]:
    """Return errors and warnings, as far as they can be known without a project."""
    try:
        return Graph(expanded(definition)[0], Catalogue.current() if tasks is None else tasks).problems()
    except InvalidPipelineError as error:
        return error.problems


def as_text(source: str | bytes) -> str:
    """Return a file's XML as text. Its declaration then says UTF-8, which is how it will be exported."""
    text = decode(source, "application/xml") if isinstance(source, bytes) else source.removeprefix("\ufeff")
    return re.sub(r"""\A(\s*<\?xml[^>]*encoding=["'])(?!(?i:utf-8))[^"']*""", r"\1UTF-8", text)


def save_pipeline(
    source: str | bytes, actor: Actor, *, pipeline: Pipeline | None = None, base: int | None = None
) -> Revision:
    """Save a pipeline file, exactly as written. See `save_revision` for `pipeline` and `base`."""
    source = as_text(source)
    definition, tasks = pipeline_file.parse(source), Catalogue.current()
    refuse_errors(problems_of(definition, tasks))
    check_projects_named(definition.steps, tasks)
    wishes = Grants.named_in(definition.steps, tasks)
    # In a saved pipeline, a relative path lies under imports/ or exports/, wherever the file was imported from.
    wishes.paths = {text: path for text, path in wishes.paths.items() if Path(text).is_absolute()}
    wishes.machine = wishes.machine if wishes.paths else ""
    kind = Pipeline.Kind.TASK
    return save_revision(definition.name, kind, definition.description, source, actor, wishes, pipeline, base)


@transaction.atomic
def save_revision(
    name: str,
    kind: str,
    description: str,
    source: str,
    actor: Actor,
    wishes: Grants,
    pipeline: Pipeline | None = None,
    base: int | None = None,
) -> Revision:
    """Add a revision to `pipeline`, which takes the name, or else to the pipeline of that name. No change adds none.

    `base` is the revision that the edit started from, or 0 for a pipeline that must be new.
    """
    check_may_change({name, pipeline.name if pipeline else name}, kind, source)
    pipeline = pipeline or Pipeline._base_manager.get_or_create(name=name, defaults={"kind": kind})[0]
    pipeline = Pipeline._base_manager.select_for_update(no_key=True).get(pk=pipeline.pk)
    latest = pipeline.revisions.first()
    if pipeline.kind != kind:
        raise ConflictError(f"{pipeline.name!r} is a {pipeline.kind} pipeline. Give this one another name.")
    if (latest and base == 0) or Pipeline.objects.filter(name=name).exclude(pk=pipeline.pk).exists():
        raise ConflictError(f"Another pipeline is named {name!r}.")
    if latest and base not in (None, latest.number):
        raise ConflictError(f"Revision {latest.number} was saved by {latest.author} while you were editing.")
    grants = wishes.by(actor, Grants(**latest.grants) if latest else None).as_json()
    if latest and (latest.source, latest.grants) == (source, grants):
        return latest
    if latest and kind == Pipeline.Kind.TASK:
        renaming.follow_steps(
            pipeline, renaming.renamed_steps(latest.definition.steps, pipeline_file.parse(source).steps)
        )
        if pipeline.name != name:
            renaming.follow_pipeline(pipeline.name, name)
    pipeline.name, pipeline.description = name, description
    pipeline.save()
    number = latest.number + 1 if latest else 1
    for project_id in projects_by_pipeline()[name] if latest else ():
        events.note(project_id, "pipeline", name, f"saved revision {number}")
    return pipeline.revisions.create(number=number, source=source, grants=grants, author=actor.name)


def attach(
    project: Project,
    pipeline: Pipeline,
    actor: Actor,
    options: Mapping[str, object] | None = None,
    log_level: str | None = None,
    allow_removal: bool | None = None,
) -> Attachment:
    """Put a pipeline on a project's panel. Options, as `STEP.OPTION`, replace those remembered."""
    if pipeline.kind != Pipeline.Kind.TASK:
        raise CpfError(f"{pipeline.name!r} is a state pipeline. Add it to a domain instead.")
    if log_level not in (None, *LOG_LEVELS):
        raise CpfError(f"The log level is one of {', '.join(LOG_LEVELS)}.")
    attachment = Attachment.objects.filter(project=project, pipeline=pipeline).first()
    attachment = attachment or Attachment(project=project, pipeline=pipeline)
    if options is not None:
        tasks, steps = Catalogue.current(), expanded(pipeline.current.definition)[0]
        given = [Step(step.task, step.id) for step in steps]
        refuse_errors(with_overrides(given, options))
        for step in given:
            problems = clean_options(tasks[step.task], step)[1] if step.task in tasks else []
            refuse_errors(problem for problem in problems if problem.option in step.options)
        check_projects_named(given, tasks)
        check_changes(actor, steps, attachment.options, options, tasks)
        attachment.options = {key: as_texts(value) for key, value in options.items()}
        attachment.grants = Grants.named_in(given, tasks).by(actor, Grants(**attachment.grants)).as_json()
    if allow_removal not in (None, attachment.allow_removal):
        if not actor.designs:
            raise ForbiddenError("Only a designer may decide whether a pipeline's jobs can remove much of a project.")
        attachment.allow_removal = bool(allow_removal)
    attachment.log_level = log_level or attachment.log_level
    attachment.save()
    return attachment


@transaction.atomic
def forget_option(attachment: Attachment, key: str) -> None:
    """Drop one of the options that a panel remembers, and whatever only that option was granted."""
    attachment = Attachment.objects.select_for_update().get(pk=attachment.pk)
    attachment.options.pop(key, None)
    given = [Step(step.task, step.id) for step in expanded(attachment.pipeline.current.definition)[0]]
    with_overrides(given, attachment.options)
    attachment.grants = Grants.named_in(given, Catalogue.current()).by(Actor(""), Grants(**attachment.grants)).as_json()
    attachment.save()
