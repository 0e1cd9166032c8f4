from argparse import ArgumentParser
from typing import Any

from cpfsite.management.base import JobCommand, count
from cpfsite.run_job import free_abandoned_lock, resume_latest, this_command
from pipelines.grants import COMMAND_LINE
from pipelines.models.job import LOG_LEVELS
from pipelines.triggers.flows import running
from projects.errors import CpfError
from projects.models import Project


class Command(JobCommand):
    help = "Run a harmonize flow to its end: its collector, and then every identifier. It exits as `cpf run` does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("entity")
        parser.add_argument("flow")
        parser.add_argument("--options", default="", metavar="JSON", help="an object for tasks to read")
        parser.add_argument("--source", metavar="PROJECT", help="instead of the flow's")
        parser.add_argument("--target", metavar="PROJECT", help="instead of the flow's")
        super().add_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="store nothing, and skip outside effects")
        parser.add_argument("--resume", action="store_true", help="continue the target's stopped or interrupted job")
        parser.add_argument("--limit", type=count, help="try only this many identifiers")
        parser.add_argument("--log-level", choices=LOG_LEVELS)

    def handle(self, **options: Any) -> None:
        flow = running.find(options["entity"], options["flow"])
        source, target = (
            Project.named(options[end]) if options[end] else getattr(flow, end) for end in ("source", "target")
        )
        fields = {name: options[name] for name in ("dry_run", "limit", "log_level")}
        if options["resume"]:
            if options["set"] or options["options"] or options["source"] or any(fields.values()):
                raise CpfError("A resumed job keeps the options that it started with.")
            job = resume_latest(target, flow.pipeline.name, allow_removal=options["allow_removal"])
            return self.see_through(job, options)
        given = running.options_in(options["options"])
        free_abandoned_lock(target)
        fields |= {"overrides": self.overrides(options), "command": this_command()}
        fields["allow_removal"] = options["allow_removal"]
        job = running.start(flow, COMMAND_LINE, given, source=source, target=target, **fields)
        return self.see_through(job, options)
