"""What our commands share: plain errors, JSON output, and running a job with a progress bar."""

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import orjson
from django.core.management.base import BaseCommand
from django.db import DatabaseError

from cpfsite.management.progress import printable, progress_bar, summary
from cpfsite.run_job import follow
from pipelines.engine import jobs
from pipelines.formats import pipeline_file
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job, Pipeline
from pipelines.revisions import as_text, find_pipeline
from pipelines.sdk.definition import Definition
from pipelines.stock import stock_by_name
from projects.errors import CpfError, NotFoundError
from projects.events import acting
from projects.models import Project

DEFAULT_WORKERS = "by default, one per core and at least 2"


class Command(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version", "--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color",
    }  # fmt: skip

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
            sys.stdout.flush()
        except CpfError as error:
            print(error, file=sys.stderr)
            sys.exit(2)
        except DatabaseError as error:
            sys.exit(f"The database failed: {error}")
        except BrokenPipeError:
            os._exit(0)  # The reader, such as `head`, has had enough.

    def execute(self, *args: Any, **options: Any) -> Any:
        with acting(COMMAND_LINE.name):
            return super().execute(*args, **options)

    def print_json(self, value: object) -> None:
        self.stdout.write(orjson.dumps(value, option=orjson.OPT_UTC_Z).decode())


def read_file(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise CpfError(f"{path} cannot be read: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield the path of a draft, which replaces the file only once it is whole."""
    with TemporaryDirectory(dir=path.parent, prefix=".cpf-draft-") as scratch:
        yield (draft := Path(scratch, "draft"))
        draft.replace(path)


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Say which file an error is in."""
    try:
        yield
    except CpfError as error:
        raise CpfError("\n".join(f"{path}: {line}" for line in str(error).splitlines())) from None


@contextmanager
def interruptions() -> Iterator[Event]:
    """Yield an event that Ctrl-C or SIGTERM sets. The second one ends the process at once."""
    asked = Event()

    def handle(number: int, _: object) -> None:
        if asked.is_set():
            os._exit(128 + number)
        asked.set()

    earlier = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def find_job(project_name: str, job_id: int | None) -> Job:
    """Return the project's job with this id or, with no id, its latest played one."""
    candidates = Project.named(project_name).jobs
    if not (job := (candidates.filter(pk=job_id) if job_id else candidates.played()).first()):
        raise NotFoundError(f"The project {project_name!r} has no job{f' {job_id}' if job_id else 's'}.")
    return job


def pipeline_given(given: str) -> Pipeline | Definition:
    """Return the file at this path, or else the saved pipeline of this name, or else the stock one."""
    if len(given) < 250 and Path(given).is_file():
        with naming(given):
            return pipeline_file.parse(as_text(read_file(given)))
    try:
        return find_pipeline(given)
    except NotFoundError:
        stock = ", ".join(stock_by_name())
        raise CpfError(f"{given!r} is neither a file nor a saved pipeline. The stock ones are: {stock}.") from None


class JobCommand(Command):
    """A command that starts a job and sees it through."""

    resuming = "give `cpf run` the pipeline, the project and --resume"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--set", action="append", default=[], metavar="STEP.OPTION=VALUE", help="repeat it for a list"
        )
        parser.add_argument("--workers", type=count, help=f"if none are running; {DEFAULT_WORKERS}")
        parser.add_argument("--json", action="store_true", help="print the job as JSON, and nothing else")
        parser.add_argument("--allow-removal", action="store_true", help="go on even if much of what is there would go")

    def overrides(self, options: dict[str, Any]) -> dict[str, list[str]]:
        given: dict[str, list[str]] = {}
        for setting in options["set"]:
            key, equals, value = setting.partition("=")
            if not equals:
                raise CpfError(f"Write --set STEP.OPTION=VALUE, not {setting!r}.")
            given.setdefault(key, []).append(value)
        return given

    def tell(self, options: dict[str, Any], *lines: str) -> None:
        """Print the lines that are not empty. With --json they go to standard error."""
        for line in filter(None, lines):
            (sys.stderr if options["json"] else self.stdout).write(f"{printable(line)}\n")

    def see_through(self, job: Job, options: dict[str, Any], then: Callable[[Job], None] | None = None) -> None:
        """Wait for the job, report on it, call `then`, and exit with the status that it has earned."""
        hinted = Event()
        with interruptions() as interrupted, progress_bar(job) as show:

            def watch(job: Job) -> None:
                if interrupted.is_set() and job.status != "stopping":
                    jobs.stop(job, COMMAND_LINE)
                if interrupted.is_set() and not hinted.is_set():
                    hinted.set()
                    print("Stopping after the work in hand. To leave at once, press Ctrl-C again.", file=sys.stderr)
                show(job)

            follow(job, options["workers"], watch)
        if options["json"]:
            self.print_json(job.as_json())
        else:
            self.stdout.write(summary(job, self.resuming))
        if job.error:
            print(*map(printable, job.error.splitlines()), sep="\n", file=sys.stderr)
        if then:
            then(job)
        if status := 1 if job.status != "finished" else 3 if job.failed else 0:
            sys.exit(status)
