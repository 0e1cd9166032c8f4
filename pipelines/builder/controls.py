"""A step's options as the controls of its form, and back. They hold text as the file does, placeholders and all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from django import forms

from pipelines.sdk.definition import Step
from pipelines.sdk.fields import ListField, PatternField, ResourceField, SecretField
from pipelines.sdk.options import as_texts, member_field
from pipelines.sdk.tasks import Task

_ACRONYMS = re.compile(r"(?i)\b(ur[il]|xml|html|css|sql|json|ca)(?=s?\b)")


@dataclass
class Control:
    name: str
    label: str
    kind: Literal["line", "text", "list", "checkbox", "choice", "choices", "unknown"]
    texts: list[str]
    help: str = ""
    required: bool = False
    is_set: bool = False
    error: str = ""
    choices: dict[str, str] = field(default_factory=dict)
    suggests: str = ""  # What of the project's it may name: `secrets`, `resources` or `properties`. Or `pipelines`.
    is_code: bool = False

    @property
    def value(self) -> str:
        return "\n".join(self.texts)

    @property
    def rows(self) -> int:
        return min(max(self.value.count("\n") + 1, 2), 12)


def controls_of(task: type[Task], step: Step, errors: Mapping[str, str] = {}) -> list[Control]:
    """Return a control for each of the task's options, after one for each unknown option that the step sets."""
    form = task.Options({})
    controls = [
        Control(name, name, "unknown", texts, is_set=True, error=errors.get(name, ""))
        for name, texts in step.options.items()
        if name not in form.fields
    ]
    for name, option in form.fields.items():
        texts = step.options.get(name, default_of(form, name))
        choices = {str(value): str(label) for value, label in getattr(option, "choices", ())}
        if choices and not isinstance(option, forms.MultipleChoiceField) and not (texts and option.required):
            choices = {"": ""} | choices
        controls.append(
            Control(
                name,
                _ACRONYMS.sub(lambda word: word[0].upper(), str(form[name].label)),
                _kind(option, texts),
                texts,
                str(option.help_text),
                required=is_required(form, name),
                is_set=name in step.options,
                error=errors.get(name, ""),
                choices=choices and choices | {text: text for text in texts if text not in choices},
                suggests="pipelines" if (task.name, name) == ("include", "pipeline") else _suggests(option),
                is_code=isinstance(member_field(option), PatternField),
            )
        )
    return controls


def default_of(form: forms.Form, name: str) -> list[str]:
    initial = form.get_initial_for_field(form.fields[name], name)
    is_switch = isinstance(form.fields[name], forms.BooleanField)
    return [text for text in as_texts(bool(initial) if is_switch else initial) if text]


def is_required(form: forms.Form, name: str) -> bool:
    return form.fields[name].required and not default_of(form, name)


def texts_from(task: type[Task], name: str, entered: Sequence[str]) -> list[str]:
    """Return what a file says for what was entered in a control. It says nothing for the default."""
    form = task.Options({})
    if name not in form.fields:
        return []
    if isinstance(form.fields[name], ListField):
        entered = [line for text in entered for line in text.split("\n") if line.strip()]
    texts = [text for text in entered if text]
    return [] if texts == default_of(form, name) else texts or [""]


def _kind(option: forms.Field, texts: list[str]) -> Literal["line", "text", "list", "checkbox", "choice", "choices"]:
    match option:
        case ListField():
            return "list"
        case forms.MultipleChoiceField():
            return "choices"
        case forms.ChoiceField():
            return "choice"
        case forms.BooleanField() if texts in (["true"], ["false"]):
            return "checkbox"
    return "text" if isinstance(option.widget, forms.Textarea) or "\n" in "\n".join(texts) else "line"


def _suggests(option: forms.Field) -> str:
    if isinstance(option, SecretField):
        return "secrets"
    return "resources" if isinstance(option, ResourceField) else "properties"
