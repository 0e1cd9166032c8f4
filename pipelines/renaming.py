"""What follows a pipeline or a step when it is renamed, since other things know them by name."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import QuerySet

from pipelines.catalogue import Catalogue
from pipelines.models import Job, Pipeline
from pipelines.models.triggers import Listener, ModuleMapping
from pipelines.sdk.definition import Step


def renamed_steps(before: Sequence[Step], after: Sequence[Step]) -> dict[str, str]:
    """Return new ids by old ones. Steps of one task pair up in order, if as many of its ids have gone as have come."""
    gone, come = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for steps, others, ids in ((before, after, gone), (after, before, come)):
        kept = {step.id for step in others}
        for step in steps:
            if step.id not in kept:
                ids[step.task].append(step.id)
    paired = (zip(ids, come[task], strict=True) for task, ids in gone.items() if len(ids) == len(come[task]))
    return {old: new for pairs in paired for old, new in pairs}


def follow_steps(pipeline: Pipeline, renamed: dict[str, str]) -> None:
    """Move the options that panels remember for renamed steps."""

    def moved(key: str) -> str:
        old = next((old for old in renamed if key.rpartition(".")[0] == old or key.startswith(f"{old}/")), None)
        return renamed[old] + key.removeprefix(old) if old else key

    for attachment in pipeline.attachments.select_for_update() if renamed else ():
        attachment.options = {moved(key): texts for key, texts in attachment.options.items()}
        attachment.save(update_fields=["options"])


def consumer_name(pipeline_name: str) -> str:
    """Return the name by which listeners and the analysis queue know a pipeline. A task of that name comes first."""
    return f"pipeline:{pipeline_name}" if pipeline_name in Catalogue.current() else pipeline_name


def listeners_of(pipeline_name: str) -> QuerySet[Listener]:
    return Listener.objects.filter(task__in=_spellings(pipeline_name))


def follow_pipeline(old: str, new: str) -> None:
    """Point listeners, queued analyses and module mappings at a pipeline's new name."""
    name = consumer_name(new)
    listeners_of(old).update(task=name)
    ModuleMapping.objects.filter(target=f"pipeline:{old}").update(target=f"pipeline:{new}")
    queues = Job.objects.filter(kind=Job.Kind.ANALYSIS)
    for pk, project in queues.filter(name__in=_spellings(old)).values_list("pk", "project"):
        is_taken = queues.filter(project=project, key=name[:200]).exists()  # By the queue of a deleted namesake.
        queues.filter(pk=pk).update(name=name, key=f"{pk} {name}"[:200] if is_taken else name[:200])


def _spellings(pipeline_name: str) -> set[str]:
    return {f"pipeline:{pipeline_name}", consumer_name(pipeline_name)}
