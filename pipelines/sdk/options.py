"""From a step's options as text to the values that its task gets."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from django import forms

from pipelines.sdk.context import JobContext
from pipelines.sdk.definition import Problem, Step
from pipelines.sdk.exceptions import TRANSIENT_DB_ERRORS, describe
from pipelines.sdk.fields import ListField, PathField, ResourceField, SecretField
from pipelines.sdk.tasks import Task
from projects.errors import CpfError

PLACEHOLDER = re.compile(r"\$\{(project|secret)\.([^{}]*)\}")
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0", ""), False)


def suggestion(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word, list(known), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def as_texts(value: object) -> list[str]:
    """Return an option's value from JSON or Python, as a file would spell it."""
    values = value if isinstance(value, list | tuple) else [value]
    return [str(each).lower() if isinstance(each, bool) else "" if each is None else str(each) for each in values]


def member_field(field: forms.Field) -> forms.Field:
    return field.of if isinstance(field, ListField) else field


def clean_options(task: type[Task], step: Step, job: JobContext | None = None) -> tuple[dict[str, Any], list[Problem]]:
    """Return the step's cleaned options and their problems.

    Without a job, what depends on the project is not checked, and the values cannot be used.
    """
    form = task.Options({})
    data: dict[str, Any] = {}
    errors = {
        name: f"{task.name} has no such option.{suggestion(name, form.fields)}"
        for name in step.options
        if name not in form.fields
    }
    unjudged = set()
    for name, field in form.fields.items():
        if isinstance(field, forms.BooleanField):
            field.required = False
        if name not in step.options:
            data[name] = form.get_initial_for_field(field, name)
            continue
        try:
            texts = [_substitute(text, field, job) for text in step.options[name]]
            if not job and any("${project." in text for text in texts):
                unjudged.add(name)
            else:
                data[name] = _form_value(texts, field)
        except CpfError as error:
            errors[name] = str(error)
    form.data = data
    try:
        form.full_clean()
    except TRANSIENT_DB_ERRORS:
        raise
    except Exception as error:
        if not form.errors:  # Else the task's own check has probably only missed a value that was refused.
            form.add_error(None, f"The task failed to check its options: {describe(error)}")
    for name, messages in form.errors.items():
        if name not in unjudged and not (name == "__all__" and unjudged):
            errors.setdefault(name, " ".join(map(str, messages)).replace("This field", "This option"))
    values = form.cleaned_data
    if job:
        for name, value in values.items():
            try:
                values[name] = _resolve(value, form.fields.get(name), job)
            except CpfError as error:
                errors.setdefault(name, str(error))
    return values, [Problem(text, step.id, name.replace("__all__", ""), step.line) for name, text in errors.items()]


def _substitute(text: str, field: forms.Field, job: JobContext | None) -> str:
    def replace(found: re.Match[str]) -> str:
        kind, name = found.groups()
        if kind == "secret" and not isinstance(member_field(field), SecretField):
            raise CpfError("This option does not take a secret.")
        if kind == "secret" or not job:
            return found[0]
        if name not in (properties := job.project.properties):
            raise CpfError(f"The project has no property {name!r}.{suggestion(name, properties)}")
        return properties[name]

    return PLACEHOLDER.sub(replace, text)


def _form_value(texts: list[str], field: forms.Field) -> Any:
    if isinstance(field, ListField | forms.MultipleChoiceField):
        return [text for text in texts if text]
    if len(texts) > 1:
        raise CpfError(f"This option takes one value, and has {len(texts)}.")
    text = texts[0] if texts else ""
    if not isinstance(field, forms.BooleanField):
        return text.strip() if isinstance(field, forms.ChoiceField) else text
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        raise CpfError("Write true or false.")
    return truth


def _resolve(value: Any, field: forms.Field | None, job: JobContext) -> Any:
    match field:
        case ListField():
            return [_resolve(each, field.of, job) for each in value]
        case PathField():
            return job.path(value, field.folder) if value else None
        case SecretField():
            return job.secret(value.removeprefix("${secret.").removesuffix("}")) if value else None
        case ResourceField() if value and value not in (names := job.project.resource_names()):
            raise CpfError(f"The project has no resource {value!r}.{suggestion(value, names)}")
    return value


def with_overrides(steps: list[Step], overrides: Mapping[str, object]) -> list[Problem]:
    """Apply values given as `STEP.OPTION` to the steps, in place."""
    by_id, problems = {step.id: step for step in steps}, []
    for key, value in overrides.items():
        step_id, _, name = key.rpartition(".")
        if step_id in by_id:
            by_id[step_id].options[name] = as_texts(value)
        else:
            hint = suggestion(step_id, by_id) or f" Write STEP.OPTION; the steps are {', '.join(by_id)}."
            problems.append(Problem(f"{key!r} names no step of this pipeline.{hint}"))
    return problems
