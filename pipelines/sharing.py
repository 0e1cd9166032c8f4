"""Which projects use a pipeline, and so which members may see or change it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pipelines.builder.usage import needs_by_pipeline
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import Listener
from pipelines.sdk.definition import Step
from pipelines.sdk.options import PLACEHOLDER
from pipelines.sdk.tasks import Task
from pipelines.stock import stock_by_name
from projects.errors import ConflictError, ForbiddenError
from projects.models import Project
from projects.roles import Role
from projects.scope import Scope, current_scope, scoped

_USES = (
    "attachments__project",
    "schedules__project",
    "domain_links__domain__project",
    "flows__source",
    "flows__target",
)


@scoped(None)
def projects_by_pipeline(*, past_jobs: bool = True) -> dict[str, set[int]]:
    """Return by its name the projects that use or have run each pipeline, itself or through another."""
    users: dict[str, set[int]] = defaultdict(set)
    for relation in (*_USES, "jobs__project") if past_jobs else _USES:
        for name, project in Pipeline.objects.values_list("name", relation).order_by().distinct():
            users[name] |= {project} - {None}
    for task, project in Listener.objects.values_list("task", "project"):
        users[task.removeprefix("pipeline:")].add(project)
    calls = [
        (pipeline.name, need.removeprefix("pipeline:"))
        for pipeline, needs in needs_by_pipeline()
        for need in needs
        if need.startswith("pipeline:")
    ]
    while lagging := [(caller, called) for caller, called in calls if users[caller] - users[called]]:
        for caller, called in lagging:
            users[called] |= users[caller]
    return users


@scoped(None)
def visible_pipelines(scope: Scope) -> list[int]:
    """Return the ids of those that the user's projects use, the stock ones, and the user's own that none uses yet."""
    if "pipelines" not in scope.found:
        users, stock = projects_by_pipeline(), stock_by_name()
        own = set(Revision.objects.filter(number=1, author=scope.user).values_list("pipeline", flat=True))
        scope.found["pipelines"] = [
            pk
            for pk, name in Pipeline.objects.values_list("pk", "name")
            if scope.access.role
            or name in stock
            or (users[name] & scope.access.projects.keys() if users[name] else pk in own)
        ]
    return list(scope.found["pipelines"])


def check_may_change(names: Iterable[str], kind: str, source: str = "") -> None:
    """Refuse a member's saving of this source, or with none their deletion, if that could reach other projects."""
    if not (scope := current_scope()) or scope.access.role >= Role.DESIGNER:
        return
    if kind == Pipeline.Kind.STATE:
        raise ForbiddenError("State pipelines are changed only with the role Designer in the whole installation.")
    for name in names:
        pipeline = Pipeline._base_manager.filter(name=name).first()
        if pipeline and pipeline.pk not in visible_pipelines(scope):
            raise ConflictError(f"Another pipeline is named {name!r}.")
        if not pipeline and source == stock_by_name().get(name):
            continue
        users = projects_by_pipeline()[name]
        is_theirs = not pipeline or pipeline.revisions.filter(number=1, author=scope.user).exists()
        if name in stock_by_name() or not (scope.access.role_in(users) >= Role.DESIGNER if users else is_theirs):
            raise ForbiddenError(f"{name!r} is shared with other projects. Save a copy under another name instead.")
    scope.found.clear()  # What they see is about to change.


def check_projects_named(
    steps: Iterable[Step], tasks: Mapping[str, type[Task]], properties: Mapping[str, str] = {}
) -> None:
    """Refuse steps that name a project which the user cannot see, or that set up others.

    A job that members can steer is also checked as it runs (`projects.confinement`). This tells them earlier.
    """
    if not (scope := current_scope()) or scope.access.role:
        return
    for step in steps:
        if step.task in tasks and tasks[step.task].sets_up_projects:
            raise ForbiddenError(f"The step {step.id!r} sets up projects, which needs a role in the installation.")
        for text in step.options.get("project", ()):
            name = PLACEHOLDER.sub(lambda found: properties.get(found[2], found[0]), text).strip()
            with scoped(None):
                visible = Project.objects.filter(pk__in=scope.access.projects).values_list("name", "slug")
                if name and not any(name in names for names in visible):
                    raise ForbiddenError(f"The step {step.id!r} reads {name!r}, which is none of your projects.")
