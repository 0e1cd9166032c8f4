"""Form fields that the pages of domains, analyses and flows share."""

from typing import Any

from django import forms

from pipelines.triggers import callables


def task_or_pipeline(label: str, *, role: str = "") -> forms.ChoiceField:
    """Return a field whose value is `task:NAME` or `pipeline:NAME`.

    The role of a condition or an action narrows the tasks.
    """
    names = callables.choices()
    groups = {"condition": ["conditions"], "action": ["tasks"]}.get(role, ["tasks", "conditions"])
    choices: list[Any] = [("", "Choose…")]
    kinds = [("pipelines", "Task pipelines", "pipeline"), *((each, each.title(), "task") for each in groups)]
    for group, title, prefix in kinds:
        choices += [(title, [(f"{prefix}:{name}", name) for name in names[group]])] if names[group] else []
    return forms.ChoiceField(label=label, choices=choices)


def lines(rows: int = 2, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows, "class": "mono", "spellcheck": "false", "placeholder": placeholder})
