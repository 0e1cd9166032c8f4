"""Which pipelines use a task, or another pipeline."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import OuterRef, QuerySet, Subquery

from pipelines.formats import marklogic
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import ModuleMapping


def current_revisions() -> QuerySet[Revision]:
    newest = Revision.objects.filter(pipeline=OuterRef("pipeline")).order_by("-number").values("number")[:1]
    return (
        Revision.objects.filter(pipeline__in=Pipeline.objects.all(), number=Subquery(newest))
        .select_related("pipeline")
        .order_by("pipeline__name")
    )


def pipelines_by_task() -> dict[str, list[Pipeline]]:
    users = defaultdict(list)
    for pipeline, needs in needs_by_pipeline():
        for need in needs:
            if need.startswith("task:"):
                users[need.removeprefix("task:")].append(pipeline)
    return dict(users)


def users_of(name: str) -> list[Pipeline]:
    """Return the pipelines that include or call the one of this name."""
    return [pipeline for pipeline, needs in needs_by_pipeline() if f"pipeline:{name}" in needs]


def needs_by_pipeline() -> Iterator[tuple[Pipeline, set[str]]]:
    """Yield what each pipeline runs, as `task:NAME` and `pipeline:NAME`."""
    mapped = dict(ModuleMapping.objects.values_list("module", "target"))
    for revision in current_revisions():
        if revision.pipeline.kind == Pipeline.Kind.STATE:
            needs = {mapped.get(call.path, call.path) for _, call in marklogic.parse(revision.source).calls()}
        else:
            steps = revision.definition.steps
            included = (name for step in steps if step.task == "include" for name in step.options.get("pipeline", ()))
            needs = {f"task:{step.task}" for step in steps} | {f"pipeline:{name.strip()}" for name in included}
        yield revision.pipeline, needs
