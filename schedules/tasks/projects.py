"""Many projects at once, from a spreadsheet."""

import re
from collections import Counter
from typing import Any
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.db import transaction

from pipelines import revisions
from pipelines.formats.tables import Row
from pipelines.grants import Actor
from pipelines.inputs.file import TableOptions, given_table
from pipelines.models import Pipeline
from pipelines.sdk import JobError, ProjectTask
from pipelines.sdk import Project as TaskProject
from pipelines.sdk.options import suggestion
from pipelines.stock import stock_by_name
from projects.confinement import check_may_set_up
from projects.errors import CpfError
from projects.models import Project
from projects.resources import set_properties
from projects.wording import counted
from schedules.models import Schedule, default_zone, zone_names
from schedules.tasks.cells import read_interval, read_moment

MAX_ROWS, FAULTS_SHOWN = 2000, 10
# What a spreadsheet says grants no reach and no path, whoever plays the job.
SPREADSHEET = Actor("spreadsheet")
_TIMING = ("every", "starts", "ends", "timezone", "notify")
_OWN = ("project", "description", "pipeline", *_TIMING)
_SYNONYMS = {
    "pipelines": "pipeline", "interval": "every", "schedule": "every", "start": "starts", "starts_at": "starts",
    "end": "ends", "ends_at": "ends", "time_zone": "timezone",
}  # fmt: skip
_OPTION = re.compile(r"\S+\.\w+")


class SetUpProjects(ProjectTask):
    """Create or update many projects from a spreadsheet, with their properties, pipelines and schedules.

    The columns are `project`, `description`, `pipeline`, and for a schedule `every`, `starts`, `ends`, `timezone` and
    `notify`. A column headed `STEP.OPTION` is an option of the pipeline, and any other is a property. A project may
    have several rows. If a row is wrong, nothing is changed. A dry run checks every row.
    """

    name = "set-up-projects"
    sets_up_projects = True

    class Options(TableOptions):
        pass

    def run(self, project: TaskProject) -> None:
        check_may_set_up(project.id)
        table, source = given_table(self, ["project"])
        if len(rows := list(table)) > MAX_ROWS:
            raise JobError(f"{source} has {len(rows):,} rows, and the limit is {MAX_ROWS:,}.")
        setup, faults = _Setup(table.headings), []
        with transaction.atomic():
            for row in rows:
                try:
                    with transaction.atomic():
                        setup.apply(row)
                except (CpfError, ValidationError) as error:
                    cause = " ".join(error.messages) if isinstance(error, ValidationError) else error
                    faults.append(f"{source}, row {row.number}: {cause}")
            transaction.set_rollback(bool(faults) or self.job.dry_run)
        if faults:
            more = [f"And {counted(len(rest), 'more wrong row')}."] if (rest := faults[FAULTS_SHOWN:]) else []
            raise JobError("\n".join(["Nothing was changed.", *faults[:FAULTS_SHOWN], *more]))
        verb = "Checked" if self.job.dry_run else "Set up"
        projects, schedules = counted(len(setup.projects), "project"), counted(setup.schedules.total(), "schedule")
        self.log.info("%s %s and %s.", verb, projects, schedules)


class _Setup:
    def __init__(self, headings: dict[str, str]) -> None:
        self.options = {column: heading for column, heading in headings.items() if _OPTION.fullmatch(heading)}
        self.projects: dict[int, dict[str, str]] = {}  # With what earlier rows have said of each.
        self.schedules: Counter[tuple[int, int]] = Counter()

    def apply(self, row: Row) -> None:
        cells = {_SYNONYMS.get(column, column): cell for column, cell in row.items() if cell}
        options = {key: cells.pop(column).splitlines() for column, key in self.options.items() if column in cells}
        project = self._project(cells)
        pipelines = _pipelines(cells.get("pipeline", ""))
        scheduled = "every" in cells or "starts" in cells
        if (options or scheduled) and not pipelines:
            raise CpfError("Options and schedules need a pipeline. Name one in the column pipeline.")
        unused = {key.casefold() for key in options}
        for pipeline in pipelines:
            own = _own_options(pipeline, options) if options else {}
            unused -= {key.casefold() for key in own}
            attachment = revisions.attach(project, pipeline, SPREADSHEET)
            if own:
                revisions.attach(project, pipeline, SPREADSHEET, attachment.options | own)
            if scheduled:
                self._schedule(project, pipeline, cells)
        if unused:
            raise CpfError(f"The column {min(unused)} names no step of the row's pipeline.")

    def _project(self, cells: dict[str, str]) -> Project:
        project = Project.named(cells.get("project", ""), create=True)
        said = self.projects.setdefault(project.pk, {})
        for column, cell in cells.items():
            if (column == "description" or column not in _OWN) and said.setdefault(column, cell) != cell:
                raise CpfError(f"An earlier row gives {project.name} another {column}.")
        set_properties(project, {column: cell for column, cell in cells.items() if column not in _OWN})
        if "description" in cells:
            Project.objects.filter(pk=project.pk).update(description=cells["description"])
        return project

    def _schedule(self, project: Project, pipeline: Pipeline, cells: dict[str, str]) -> None:
        """Create or update the row's schedule. A second run finds it again by its name."""
        self.schedules[project.pk, pipeline.pk] += 1
        number = self.schedules[project.pk, pipeline.pk]
        name = f"{project.name}: {pipeline.name}"[:190] + (f" ({number})" if number > 1 else "")
        identity: dict[str, Any] = {"name": name, "project": project, "pipeline": pipeline}
        schedule = Schedule.objects.filter(**identity).first() or Schedule(**identity)
        schedule.timezone = _zone(cells.get("timezone") or default_zone())
        zone = ZoneInfo(schedule.timezone)
        schedule.interval_seconds = read_interval(cells.get("every", ""))
        schedule.starts_at = read_moment(cells["starts"], zone) if "starts" in cells else schedule.starts_at
        schedule.ends_at = read_moment(cells["ends"], zone) if "ends" in cells else None
        schedule.notify = cells.get("notify", "")
        schedule.full_clean()
        schedule.save()


def _pipelines(cell: str) -> list[Pipeline]:
    """Return the saved or stock pipelines that a cell names, with semicolons, commas or line breaks between them."""
    exact = [*stock_by_name(), *Pipeline.objects.values_list("name", flat=True)]
    known = {name.casefold(): name for name in exact}
    names = [cell] if cell.casefold() in known else [name.strip() for name in re.split(r"[;,\n]", cell) if name.strip()]
    for name in names:
        if name.casefold() not in known:
            raise CpfError(f"There is no pipeline named {name!r}.{suggestion(name, exact)}")
    return [revisions.saved_pipeline(name if name in exact else known[name.casefold()], SPREADSHEET) for name in names]


def _own_options(pipeline: Pipeline, options: dict[str, list[str]]) -> dict[str, list[str]]:
    """Return the options that name one of the pipeline's steps, spelled as the pipeline spells it."""
    steps = revisions.expanded(pipeline.current.definition)[0] if pipeline.kind == Pipeline.Kind.TASK else []
    ids = {step.id.casefold(): step.id for step in steps}
    parts = ((*key.casefold().rpartition("."), value) for key, value in options.items())
    return {f"{ids[step]}.{name}": value for step, _, name, value in parts if step in ids}


def _zone(name: str) -> str:
    zones = {zone.casefold(): zone for zone in zone_names()}
    if (zone := zones.get(name.casefold().replace(" ", "_"))) is None:
        raise CpfError(f"{name!r} is not a time zone, such as Europe/London.{suggestion(name, zone_names())}")
    return zone
