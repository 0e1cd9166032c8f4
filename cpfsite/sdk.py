"""All that outside code needs: the kinds of task, and the few calls that reach the database."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from pipelines.sdk import *  # noqa: F403
from pipelines.sdk.building import pipeline as pipeline
from pipelines.sdk.building import step as step
from pipelines.sdk.definition import Definition
from pipelines.sdk.testing import Trial as Trial
from pipelines.sdk.testing import try_task as try_task
from projects.errors import CpfError as CpfError

if TYPE_CHECKING:
    from concurrent.futures import Future

    from pipelines.models import Job

# Options are Django forms, which need settings even in a unit test or a script.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "cpfsite.settings.engine")


@cache
def _connect() -> None:
    """Set Django and the database up, once. Models can be imported only after this."""
    import django
    from django.apps import apps

    from cpfsite.auto_migrate import ensure_schema

    if not apps.ready:
        django.setup()
        ensure_schema()


def run(
    pipeline: Definition | str,
    project: str,
    options: Mapping[str, object] = {},
    *,
    workers: int | None = None,
    max_workers: int | None = None,
    dry_run: bool = False,
    limit: int | None = None,
    log_level: str | None = None,
    allow_removal: bool = False,
) -> "Job":
    """Do what `cpf run` does, and return the job. Give a pipeline built by `pipeline()`, or the name of one."""
    _connect()
    from cpfsite.run_job import follow, free_abandoned_lock, this_command
    from pipelines.engine import jobs
    from pipelines.grants import COMMAND_LINE
    from pipelines.revisions import find_pipeline
    from projects.models import Project

    found = find_pipeline(pipeline) if isinstance(pipeline, str) else pipeline
    free_abandoned_lock(target := Project.named(project, create=True))
    fields: dict[str, Any] = {"max_workers": max_workers, "dry_run": dry_run, "limit": limit, "log_level": log_level}
    fields |= {"allow_removal": allow_removal, "command": this_command()}
    return follow(jobs.start(target, found, COMMAND_LINE, options, **fields), workers)


def analyse(project: str, uri: str, task: str, version: int | None = None) -> "Future[dict[str, Any]]":
    """Queue a task or task pipeline for a document. The future gives the metadata that it sets."""
    _connect()
    from pipelines.triggers.analyses import futures

    return futures.analyse(project, uri, task, version)


def analyse_all(project: str, uris: Iterable[str], task: str) -> "list[Future[dict[str, Any]]]":
    """Do what `analyse` does for many documents, in one transaction."""
    _connect()
    from pipelines.triggers.analyses import futures

    return list(futures.analyse_all(project, uris, task))


def queue_sizes(project: str | None = None) -> dict[str, Any]:
    """Return how many analyses remain: `total`, `by_task` and `by_project`."""
    _connect()
    from pipelines.triggers.analyses import queue

    return queue.queue_sizes(project)


def bin_values(job: "Job", bin: str) -> dict[str, int]:
    """Return how often each value reached one of the job's named bins, the commonest first."""
    from pipelines.bins import value_counts

    return {row["value"]: row["total"] for row in value_counts(job, bin)}
