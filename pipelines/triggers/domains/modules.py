"""What runs for a module that a state pipeline names."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db import transaction

from pipelines import revisions
from pipelines.builder.usage import current_revisions
from pipelines.catalogue import Catalogue
from pipelines.engine.plan import Plan
from pipelines.formats import marklogic
from pipelines.formats.marklogic import OURS, Call, StatePipeline
from pipelines.formats.marklogic_source import is_json, tree_of
from pipelines.grants import Actor, Grants
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import ModuleMapping
from pipelines.sdk.definition import InvalidPipelineError, Problem, Step, refuse_errors
from pipelines.sdk.graph import Graph
from pipelines.sdk.options import as_texts, with_overrides
from pipelines.sdk.tasks import Condition
from pipelines.triggers import callables
from pipelines.triggers.callables import Options
from pipelines.triggers.domains import marklogic_modules
from pipelines.triggers.domains.machine import definition_of
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.models import Project

STYLESHEETS = (".xsl", ".xslt")


class ForeignModule(NamedTuple):
    """A module that cannot run here as it is."""

    path: str
    role: str
    pipelines: list[Pipeline]
    mapping: ModuleMapping | None


def is_foreign(call: Call) -> bool:
    return not (
        call.path in marklogic_modules.MODULES or call.path.startswith(OURS) or call.path.lower().endswith(STYLESHEETS)
    )


def foreign_modules(pipelines: Iterable[Pipeline] | None = None) -> list[ForeignModule]:
    """Return the modules that these state pipelines name and that cannot run here.

    By default that covers all state pipelines, and any other module that has a mapping.
    """
    mappings = {mapping.module: mapping for mapping in ModuleMapping.objects.all()}
    found: dict[str, ForeignModule] = {}
    current = current_revisions().filter(pipeline__kind=Pipeline.Kind.STATE)
    for revision in current if pipelines is None else current.filter(pipeline__in=pipelines):
        pipeline = revision.pipeline
        pipeline.current = revision
        for role, call in definition_of(pipeline).calls():
            if is_foreign(call):
                users = found.setdefault(
                    call.path, ForeignModule(call.path, role, [], mappings.get(call.path))
                ).pipelines
                users += [] if pipeline in users else [pipeline]
    unused = {path: ForeignModule(path, "", [], each) for path, each in mappings.items()} if pipelines is None else {}
    return [module for _, module in sorted((unused | found).items())]


def plan_of(project: Project, call: Call, mapping: ModuleMapping | None, grants: Grants) -> Plan:
    """Return the plan that runs a call of any but a stock module. `grants` are those of the state pipeline."""
    if mapping:
        target = callables.find(mapping.target)
        fields = () if isinstance(target, Pipeline) else target.Options.base_fields
        # The module's own options were not written for this task, so it gets only those that it knows.
        known = {name: texts for written, texts in call.values.items() if (name := written.replace("-", "_")) in fields}
        return callables.plan_of(project, target, known | mapping.options, Grants(**mapping.grants))
    if call.path.startswith(OURS):
        return callables.plan_of(project, callables.find(call.path), call.values, grants)
    if is_foreign(call):
        raise CpfError(f"The module {call.module} cannot run here. Map it to a task or a task pipeline.")
    names = [call.path, call.path[1:], call.path.rpartition("/")[2]]
    saved = set(project.resources.filter(name__in=names).values_list("name", flat=True))
    parameters = [f"{option}={texts[0]}" for option, texts in call.values.items()]
    name = next((name for name in names if name in saved), names[-1])
    return callables.plan_of(project, callables.find("task:xslt"), {"stylesheet": [name], "parameters": parameters})


def _steps(name: str, options: Options, role: str) -> tuple[list[Step], list[Problem]]:
    """Return the steps, with only the options that are given here, and what is wrong with running them."""
    tasks, target = Catalogue.current(), callables.find(name)
    if isinstance(target, Pipeline):
        steps = revisions.expanded(target.current.definition)[0]
        given = [Step(step.task, step.id) for step in steps]
        refuse_errors(with_overrides(given, options))
        with_overrides(steps, options)
        callables.stage_of(Graph(steps, tasks))
        return given, []
    if role and issubclass(target, Condition) != (role == "condition"):
        raise CpfError(
            f"The task {target.name!r} cannot serve as {'a condition' if role == 'condition' else 'an action'}."
        )
    steps = [callables.step_for(target, options)]
    return steps, Graph(steps, tasks).problems()


def check(call: Call, role: str) -> list[Step]:
    """Refuse a call of a task or a task pipeline that could never run. Returns the steps that it configures."""
    steps, problems = _steps(call.path, call.values, role) if call.path.startswith(OURS) else ([], [])
    refuse_errors(problems)
    return steps


def _requested_grants(steps: list[Step]) -> Grants:
    """Return the grants that the steps ask for.

    These are only hosts, since a path here always lies under imports/ or exports/.
    """
    return Grants(Grants.named_in(steps, Catalogue.current()).hosts)


def hosts_in(calls: Iterable[tuple[str, Call]]) -> list[str]:
    """Return the hosts that the options of these calls name. Each call comes with its role."""
    return _requested_grants([step for role, call in calls for step in check(call, role)]).hosts


@transaction.atomic
def map_module(path: str, target: str, options: Mapping[str, object], actor: Actor) -> ModuleMapping:
    """Map a module to a task or a task pipeline, which then runs wherever a state pipeline names the module."""
    path = Call(storable_text(path.strip())).path
    if path.startswith(OURS) or not 1 < len(path) <= marklogic.MAX_STATE + 1:
        raise CpfError("Give the path of a module, such as /app/add-copyright.xqy.")
    uses = [
        (role, call)
        for pipeline in Pipeline.objects.filter(kind=Pipeline.Kind.STATE)
        for role, call in definition_of(pipeline).calls()
        if call.path == path
    ]
    texts = {name: [storable_text(text) for text in as_texts(value)] for name, value in options.items()}
    steps, problems = _steps(target, texts, uses[0][0] if uses else "")
    # An option that the pipelines give need not be given here.
    written = {name.replace("-", "_") for _, call in uses for name in call.values} - texts.keys()
    refuse_errors(problem for problem in problems if problem.option not in written)
    found = callables.find(target)
    mapping = ModuleMapping.objects.filter(module=path).first() or ModuleMapping(module=path)
    if isinstance(found, Pipeline):
        mapping.target, mapping.options = f"pipeline:{found.name}", texts
    else:
        mapping.target, mapping.options = f"task:{found.name}", steps[0].options
    mapping.grants = _requested_grants(steps).by(actor, Grants(**mapping.grants)).as_json()
    mapping.save()
    return mapping


def unmap_module(path: str) -> bool:
    """Remove the module's mapping, and return whether it had one."""
    return bool(ModuleMapping.objects.filter(module=Call(storable_text(path.strip())).path).delete()[0])


def save_state_pipeline(
    source: str | bytes | StatePipeline, actor: Actor, *, pipeline: Pipeline | None = None, base: int | None = None
) -> Revision:
    """Save a state pipeline, as `save_revision` does.

    MarkLogic's XML is kept as written, and any other form is converted to it.
    """
    if isinstance(source, StatePipeline):
        source = marklogic.write(source)
    definition = marklogic.parse(source)
    as_written = not is_json(source) and str(tree_of(source).tag).startswith(
        tuple(f"{{{n}}}" for n in marklogic.NAMESPACES)
    )
    text = revisions.as_text(source) if as_written else marklogic.write(definition)
    steps, problems = [], []
    for role, call in dict.fromkeys(definition.calls()):
        try:
            steps += check(call, role)
        except CpfError as error:
            problems += [Problem(f"{call.module}: {line}") for line in str(error).splitlines()]
    if problems:
        raise InvalidPipelineError(problems)
    kind, requested = Pipeline.Kind.STATE, _requested_grants(steps)
    return revisions.save_revision(
        definition.name, kind, definition.description, text, actor, requested, pipeline, base
    )
