"""The form with which a template is corrected, or defined by hand."""

import re
from dataclasses import asdict, replace
from typing import Any

from django import forms

from pipelines.engine.project import StoredProject
from pipelines.sdk.fields import as_invalid
from pipelines.websites.extraction.rule_preview import uncorrected_rules
from pipelines.websites.extraction.rules import Rules, check_selector
from pipelines.websites.extraction.templates import saved_rules
from pipelines.websites.models.page_template import UNCLASSIFIED, PageTemplate
from pipelines.websites.models.site import Site
from projects.patterns import compile_pattern

NAMED_FIELDS = ("title", "date", "author", "breadcrumb")
_FIELD_LINE = re.compile(r"([\w-]+)\s*=\s*(.+)")


def _checked(selector: str) -> str:
    with as_invalid():
        check_selector(selector)
    return selector


class LinesField(forms.CharField):
    def __init__(self, rows: int = 1, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "mono", "spellcheck": "false"})
        super().__init__(required=False, max_length=10_000, widget=widget, **kwargs)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(LinesField.clean(self, data) != (initial or []))

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class SelectorsField(LinesField):
    def clean(self, value: Any) -> list[str]:
        return [_checked(line) for line in super().clean(value)]


class TemplateForm(forms.ModelForm):  # type: ignore[type-arg]
    content = SelectorsField(2, label="Keep", help_text="A CSS selector or an XPath a line. Empty: guess on each page.")
    remove = SelectorsField(4)
    title = SelectorsField(help_text="In each field, the first line that finds some text wins.")
    date = SelectorsField()
    author = SelectorsField()
    breadcrumb = SelectorsField()
    other_fields = LinesField(help_text="A line each, such as: price = span.price")

    class Meta:
        model = PageTemplate
        fields = ["name", "uri_pattern", "marker"]

    def __init__(self, data: Any = None, *, instance: PageTemplate) -> None:
        self.uncorrected = uncorrected_rules(StoredProject(instance.project), instance)
        self.saved = self.uncorrected if instance.own_rules is None else saved_rules(instance)
        others = [
            f"{name} = {selector}"
            for name, selectors in self.saved.fields.items()
            for selector in selectors
            if name not in NAMED_FIELDS
        ]
        initial = {name: self.saved.fields.get(name, []) for name in NAMED_FIELDS}
        initial |= {"content": self.saved.content, "remove": self.saved.remove, "other_fields": others}
        super().__init__(data, instance=instance, initial=initial)

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        others = PageTemplate.objects.filter(project=self.instance.project).exclude(pk=self.instance.pk)
        if name.lower() == UNCLASSIFIED or others.filter(name=name).exists():
            raise forms.ValidationError(f"The name “{name}” is taken.")
        return name

    def clean_uri_pattern(self) -> str:
        pattern: str = self.cleaned_data["uri_pattern"]
        with as_invalid():
            compile_pattern(pattern)
        return pattern

    def clean_marker(self) -> str:
        marker: str = self.cleaned_data["marker"]
        return marker and _checked(marker)

    def clean_other_fields(self) -> dict[str, list[str]]:
        fields: dict[str, list[str]] = {}
        for line in self.cleaned_data["other_fields"]:
            if not (parts := _FIELD_LINE.fullmatch(line)):
                raise forms.ValidationError(f"Write “{line}” as a name, an equals sign and a selector.")
            fields.setdefault(parts[1], []).append(_checked(parts[2]))
        return fields

    def clean(self) -> None:
        super().clean()
        says_which = any(self.data.get(name, "").strip() for name in ("uri_pattern", "marker"))
        if not self.instance.is_learnt and not says_which:
            self.add_error("uri_pattern", "Say which pages are this template's: by their URI, by a marker, or both.")

    def rules(self) -> Rules | None:
        """Return the rules as they stand, even if the name is wrong. None if one of the rules is wrong."""
        if not self.is_bound:
            return self.saved
        if self.errors.keys() - self.Meta.fields:
            return None
        given = self.cleaned_data
        fields = given["other_fields"] | {name: given[name] for name in NAMED_FIELDS if given[name]}
        # A learnt selector becomes the user's own by being written a second time, as picking its block does.
        written = given["content"] + given["remove"]
        learnt = [each for each in self.saved.learnt if written.count(each) == 1]
        content, remove = (list(dict.fromkeys(given[name])) for name in ("content", "remove"))
        return replace(self.saved, content=content, remove=remove, fields=fields, learnt=learnt)

    def save(self, commit: bool = True) -> PageTemplate:
        """Save the template. Rules that are as they were learnt are no correction, and stay open to relearning."""
        template: PageTemplate = super().save(commit=False)
        rules, learnt = replace(self.rules() or self.saved, shared=None), self.uncorrected
        template.own_rules = None if rules == replace(learnt, shared=None) and template.is_learnt else asdict(rules)
        if template.pk and "name" in self.changed_data:
            template.former_names = list(dict.fromkeys([*template.former_names, self.initial["name"]]))
        template.save(update_fields=[*self.Meta.fields, "own_rules", "former_names"] if template.pk else None)
        if set(self.changed_data) - {"name"}:
            Site.note_edited_rules(template.project_id)
        return template
