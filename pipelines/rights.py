"""The options that only a designer may change: those that decide where a secret goes, or what is deleted."""

from collections.abc import Iterator, Mapping, Sequence

from django import forms

from pipelines.grants import Actor
from pipelines.sdk.definition import Problem, Step, refuse_errors
from pipelines.sdk.fields import PatternField, SecretField
from pipelines.sdk.options import as_texts, member_field
from pipelines.sdk.tasks import Task

# These cannot name a place, so they are an operator's even in a step that has a secret.
_HARMLESS = (forms.IntegerField, forms.BooleanField, PatternField)


def designers_options(steps: Sequence[Step], tasks: Mapping[str, type[Task]]) -> Iterator[tuple[Step, str, str]]:
    """Yield the step and the name of each option that only a designer may change, with the reason."""
    known = [step for step in steps if step.task in tasks]
    deletes = any(tasks[step.task].deletes for step in known)
    for step in known:
        fields = {name: member_field(field) for name, field in tasks[step.task].Options({}).fields.items()}
        secrets = [name for name, field in fields.items() if isinstance(field, SecretField) or name == "cookies_file"]
        has_secret = any(text for name in secrets for text in step.options.get(name, ()))
        for name, field in fields.items():
            if deletes:
                yield step, name, "this pipeline deletes documents"
            elif name in secrets or (has_secret and not isinstance(field, _HARMLESS)):
                yield step, name, "it decides where a secret goes"


def check_changes(
    actor: Actor,
    steps: Sequence[Step],
    before: Mapping[str, object],
    after: Mapping[str, object],
    tasks: Mapping[str, type[Task]],
) -> None:
    """Refuse an operator's change to a designer's option. `before` and `after` override the steps, as STEP.OPTION."""
    if actor.designs:
        return

    def value(step: Step, name: str, overrides: Mapping[str, object]) -> list[str]:
        default = tasks[step.task].Options({}).fields[name].initial
        return [text for text in as_texts(overrides.get(f"{step.id}.{name}", step.options.get(name, default))) if text]

    current = [Step(step.task, step.id, step.options | _options_of(step, before)) for step in steps]
    written = {step.id: step for step in steps}
    refuse_errors(
        Problem(f"Only a designer may change this option, since {why}.", step.id, name)
        for step, name, why in designers_options(current, tasks)
        if value(written[step.id], name, before) != value(written[step.id], name, after)
    )


def _options_of(step: Step, overrides: Mapping[str, object]) -> dict[str, list[str]]:
    keys = ((key.rpartition("."), value) for key, value in overrides.items())
    return {name: as_texts(value) for (step_id, _, name), value in keys if step_id == step.id}
