"""What the commands that crawl a site share: their arguments, the project, and going on where they stopped."""

import sys
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.utils.timezone import localtime

from cpfsite.management.base import JobCommand
from cpfsite.run_job import carry_on, this_command
from pipelines.engine.receipts import void_receipts
from pipelines.grants import COMMAND_LINE, Actor
from pipelines.http.urls import absolute
from pipelines.models import Job, Pipeline
from pipelines.sdk.definition import Definition
from pipelines.sdk.fields import endpoint
from pipelines.websites import migrating
from pipelines.websites.checking import check_site
from pipelines.websites.partial import end_crawl
from pipelines.websites.readers.wordpress.wxr import home_in
from projects.errors import CpfError
from projects.models import Project


class SiteCommand(JobCommand):
    """A command that runs the migration's pipeline, or a part of it, on a site."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "url", help="where to begin (the pages under its folder are taken), or a WordPress export file"
        )
        parser.add_argument("--offline", action="store_true", help="start from the stored sources, with no crawl")
        parser.add_argument("--restart", action="store_true", help="begin anew, and redo even what has not changed")
        parser.add_argument("--partial", action="store_true", help="take the interrupted crawl as it stands")
        parser.add_argument("--pipeline", help="your copy of the stock migration: a file, or a saved pipeline's name")
        super().add_arguments(parser)


def checked_project(
    name: str, start_url: str, pipeline: Pipeline | Definition, actor: Actor, given: Mapping[str, object], options: Any
) -> Project:
    """Return the site's project. Before one is made, the address is tried with the `given` options of the steps."""
    project = migrating.project_for(start_url, name)
    if project.pk and not name:
        print(f"The project {project.name!r} holds this site. To use another, give --project.", file=sys.stderr)
    if not (project.pk or options["offline"]):
        check_site(project, pipeline, actor, given)
    return Project.named(project.name, create=True)


def continued(
    project: Project, pipeline: Pipeline | Definition, given: Mapping[str, object], actor: Actor, options: Any
) -> Job | None:
    """Go on with the interrupted job that the same command started, if there is one, and return it."""
    if options["restart"]:
        void_receipts(project.pk)
    job = None if options["restart"] else migrating.interrupted(project, pipeline, given, offline=options["offline"])
    if options["partial"]:
        if not job:
            raise CpfError(
                "No interrupted crawl has these options. Add --partial to the very command that you stopped."
            )
        return end_crawl(job, actor, this_command(), allow_removal=options["allow_removal"])
    if job:
        began = f"{localtime(job.created_at):%Y-%m-%d %H:%M}"
        print(f"Continuing job {job.pk} of {began}. To begin anew, give --restart.", file=sys.stderr)
        return carry_on(job, allow_removal=options["allow_removal"])
    return None


def source_of(given: str) -> tuple[dict[str, str], Actor]:
    """Return the options for an address or an export file, and who asks. A file's word opens no private host."""
    if absolute(given) or not ((path := Path(given).expanduser()).suffix.lower() == ".xml" or path.is_file()):
        return {"start_url": given}, COMMAND_LINE
    home = home_in(path, given)
    crawling = {"start_url": home, "wordpress_export_file": str(path.absolute())}
    return crawling, replace(COMMAND_LINE, only_shown=[endpoint(home)])


def check_writable(folder: Path) -> None:
    """Try the folder, or the nearest one above it that exists, and leave nothing there."""
    try:
        TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()
    except OSError as error:
        raise CpfError(f"Cannot write to {folder}: {error.strerror}.") from None
