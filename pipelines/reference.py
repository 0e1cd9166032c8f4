"""What users are told about each task: in the palette, on the Tasks tab and in `docs/tasks.md`."""

import inspect
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from django import forms

from pipelines.builder.synonyms import first_choice_for, synonyms_of
from pipelines.catalogue import Catalogue
from pipelines.forms.options import default_of, is_required
from pipelines.sdk import fields
from pipelines.sdk.options import member_field
from pipelines.sdk.tasks import ProjectTask, Task


class Kind(NamedTuple):
    label: str
    icon: str
    meaning: str


KINDS = {
    "selector": Kind("Selector", "input", "Says which items a stage works on."),
    "object": Kind("Per object", "edit_document", "Does something to each item."),
    "condition": Kind("Condition", "alt_route", "Sends each item one of several ways."),
    "splitter": Kind("Splitter", "account_tree", "Splits each item into children for the next steps."),
    "project": Kind("Per project", "folder_open", "Runs once, alone."),
}
SUBJECTS = {
    "core": "Basics",
    "websites": "Web sites",
    "sources": "Other sources",
    "library": "Your libraries",
    "installed": "Installed packages",
}
# What a field takes. The first that fits counts.
_TAKES: dict[type[forms.Field], str] = {
    fields.PatternField: "regular expression",
    fields.AddressField: "URL",
    fields.ResourceField: "resource",
    fields.SecretField: "secret",
    forms.BooleanField: "true or false",
    forms.FloatField: "number",
    forms.IntegerField: "whole number",
    forms.DateTimeField: "date and time",
    forms.DateField: "date",
    forms.JSONField: "JSON",
    forms.Field: "text",
}


class Option(NamedTuple):
    name: str
    takes: str
    required: bool
    default: str
    help: str


@dataclass
class TaskSheet:
    task: type[Task]
    subject: str

    @classmethod
    def of(cls, name: str, tasks: Catalogue) -> Self:
        subject = tasks.subject(name)
        return cls(tasks[name], SUBJECTS.get(subject, subject.capitalize()))

    @property
    def name(self) -> str:
        return self.task.name

    @property
    def kind_name(self) -> str:
        return self.task.kind

    @property
    def kind(self) -> Kind:
        return KINDS[self.task.kind]

    @cached_property
    def paragraphs(self) -> list[str]:
        return [" ".join(paragraph.split()) for paragraph in inspect.cleandoc(self.task.__doc__ or "").split("\n\n")]

    @property
    def summary(self) -> str:
        return self.paragraphs[0]

    @property
    def search_words(self) -> str:
        """What a search finds it by, besides its name and summary: its synonyms, and the kinds of selector it takes."""
        synonyms = synonyms_of(self.name)
        return " ".join([*synonyms, *(["selector"] if "css" in synonyms else [])])

    @property
    def first_for(self) -> str:
        return " ".join(first_choice_for(self.name))

    @property
    def outcomes(self) -> list[str]:
        return [] if issubclass(self.task, ProjectTask) else [*self.task.outcomes_for({}), "failed"]

    @property
    def remarks(self) -> list[str]:
        own_outcomes = inspect.getattr_static(self.task, "outcomes_for") is not vars(Task)["outcomes_for"]
        remarks = {
            "Its options add outcomes.": own_outcomes,
            "It has outside effects, so previews and dry runs skip it.": self.task.outside_effects,
        }
        return [remark for remark, holds in remarks.items() if holds]

    @property
    def options(self) -> list[Option]:
        form = self.task.Options({})
        return [
            Option(
                name, _takes(field), is_required(form, name), ", ".join(default_of(form, name)), str(field.help_text)
            )
            for name, field in form.fields.items()
        ]


def _takes(field: forms.Field) -> str:
    member = member_field(field)
    if isinstance(member, forms.ChoiceField):
        takes = ", ".join(f"`{value}`" for value, _ in member.choices if value != "")  # type: ignore[misc,union-attr]
    elif isinstance(member, fields.PathField):
        takes = f"path under `{member.folder}/`"
    else:
        takes = next(words for kind, words in _TAKES.items() if isinstance(member, kind))
    return f"list: {takes}" if isinstance(field, fields.ListField | forms.MultipleChoiceField) else takes


def by_subject(tasks: Catalogue) -> dict[str, list[TaskSheet]]:
    """Return the tasks by subject, with selectors first."""
    subjects = defaultdict(list)
    for name in tasks:
        sheet = TaskSheet.of(name, tasks)
        subjects[sheet.subject].append(sheet)
    return {
        subject: sorted(sheets, key=lambda sheet: (list(KINDS).index(sheet.kind_name), sheet.name))
        for subject, sheets in subjects.items()
    }
