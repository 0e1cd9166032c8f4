from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cpfsite.management.base import JobCommand, count, naming, pipeline_given
from cpfsite.run_job import free_abandoned_lock, resume_latest, this_command
from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.models.job import LOG_LEVELS
from projects.errors import CpfError
from projects.models import Project


class Command(JobCommand):
    help = "Run a pipeline to its end. Exits 0 if all went well, 3 if items failed, and 1 if the job failed or stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("pipeline", help="a pipeline file, or the name of a saved or stock pipeline")
        parser.add_argument("--project", required=True, help="made if it does not exist")
        super().add_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="store nothing, and skip outside effects")
        parser.add_argument("--resume", action="store_true", help="continue the project's stopped or interrupted job")
        parser.add_argument("--limit", type=count, help="try only this many items a stage")
        parser.add_argument("--max-workers", type=count, help="use at most this many workers of all that are running")
        parser.add_argument("--log-level", choices=LOG_LEVELS)

    def handle(self, **options: Any) -> None:
        given, fields = options["pipeline"], ("dry_run", "limit", "max_workers", "log_level")
        if options["resume"]:
            if options["set"] or any(options[name] for name in fields):
                raise CpfError("A resumed job keeps the options that it started with. Leave the others out.")
            name = pipeline_given(given).name if Path(given).is_file() else given
            job = resume_latest(Project.named(options["project"]), name, allow_removal=options["allow_removal"])
            return self.see_through(job, options)
        pipeline, overrides = pipeline_given(given), self.overrides(options)
        project = Project.named(options["project"], create=True)
        free_abandoned_lock(project)
        with naming(given):
            settings = {name: options[name] for name in (*fields, "allow_removal")}
            job = jobs.start(project, pipeline, COMMAND_LINE, overrides, command=this_command(), **settings)
        return self.see_through(job, options)
