"""A step's options as controls, and back: the one editor of the builder, the play dialog and domains.

Controls hold text as a file does, placeholders and all. templates/pipelines/option.html draws one.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from django import forms

from pipelines.sdk.definition import Step
from pipelines.sdk.fields import AddressField, ListField, PatternField, ResourceField, SecretField
from pipelines.sdk.options import as_texts, member_field
from pipelines.sdk.tasks import Task
from projects.db.storable import storable_text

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
    is_address: bool = False
    key: str = ""  # Its name in a form that is posted whole.
    disabled: bool = False
    notes: list[str] = field(default_factory=list)
    override: list[str] | None = None  # What a project's panel puts in its place.
    written: "Control | None" = None  # What the pipeline says, if this shows a panel's override.

    @property
    def id(self) -> str:
        return f"play-{self.key}" if self.key else f"option-{self.name}"

    @property
    def posted(self) -> list[str]:
        """What a browser sends for it while it is untouched."""
        if self.kind == "checkbox":
            return ["on"] if self.value == "true" else []
        if self.kind == "choices":
            return [choice for choice in self.choices if choice in self.texts]
        return [self.value.replace("\r\n", "\n")]

    def read(self, entered: Sequence[str]) -> list[str]:
        """Return the option's texts for what a browser sent. An untouched control keeps its own, exactly."""
        texts = [storable_text(text).replace("\r\n", "\n") for text in entered]
        if texts == self.posted:
            texts = self.texts
        elif self.kind == "checkbox" and texts in ([], ["on"]):
            texts = ["true" if texts else "false"]
        elif self.kind == "list":
            texts = [line for text in texts for line in text.split("\n") if line.strip()]
        return [text for text in texts if text]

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
                is_address=isinstance(member_field(option), AddressField),
            )
        )
    return controls


def overriding_controls(
    steps: Sequence[Step], tasks: Mapping[str, type[Task]], overrides: Mapping[str, list[str]]
) -> dict[str, Control]:
    """Return by `STEP.OPTION` a control for each option of the steps. One that is overridden has what is `written`."""
    controls = {}
    for step in (step for step in steps if step.task in tasks):
        keys = {name: f"{step.id}.{name}" for name in tasks[step.task].Options({}).fields}
        given = {name: overrides[key] for name, key in keys.items() if key in overrides}
        written = {control.name: control for control in controls_of(tasks[step.task], step)}
        for control in controls_of(tasks[step.task], replace(step, options=step.options | given)):
            if control.name in keys:
                control.written = written[control.name] if control.texts != written[control.name].texts else None
                controls[keys[control.name]] = control
    return controls


def default_of(form: forms.Form, name: str) -> list[str]:
    initial = form.get_initial_for_field(form.fields[name], name)
    is_switch = isinstance(form.fields[name], forms.BooleanField)
    return [text for text in as_texts(bool(initial) if is_switch else initial) if text]


def is_required(form: forms.Form, name: str) -> bool:
    return form.fields[name].required and not default_of(form, name)


def texts_from(task: type[Task], name: str, entered: Sequence[str]) -> list[str]:
    """Return the texts to write to the file for what was entered in a control, or none for the default."""
    if not (default := next((each for each in controls_of(task, Step(task.name)) if each.name == name), None)):
        return []
    texts = default.read(entered)
    return [] if texts == default.texts else texts or [""]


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
