"""The forms for domains, state pipelines, their transitions and the mapping of modules."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from pipelines.catalogue import Catalogue
from pipelines.formats import marklogic
from pipelines.formats.marklogic import Call, Rule, StatePipeline, Transition
from pipelines.formats.marklogic_source import name_of
from pipelines.formats.pipeline_file import parse_source
from pipelines.models import Pipeline, Revision
from pipelines.models.triggers import Domain, ModuleMapping, full_state, short_state
from pipelines.sdk.fields import as_invalid
from pipelines.triggers import callables, widgets
from pipelines.triggers.domains import marklogic_modules, modules, options
from projects.base.forms import AdminForm
from projects.errors import ConflictError


class _PipelineRows(forms.MultipleHiddenInput):
    """A row for each state pipeline. Rows can be added, removed and put in order."""

    input_type, use_fieldset = "rows", True

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        offered = Pipeline.objects.filter(kind=Pipeline.Kind.STATE).values_list("name", flat=True)
        context = {"names": value, "offered": list(offered)}
        return render_to_string("pipelines/triggers/domains/pipeline_rows.html", context)

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return [*filter(None, super().value_from_datadict(data, files, name) or ())]


class DomainForm(AdminForm):
    fixed = ("project",)

    pipeline = forms.Field(
        label="State pipelines",
        required=False,
        widget=_PipelineRows,
        help_text="Between transitions of equal priority, the earlier pipeline wins.",
    )

    class Meta:
        model = Domain
        fields = ["name", "project", "scope", "uri", "depth", "description"]
        widgets = {"uri": forms.TextInput, "description": forms.Textarea(attrs={"rows": 2})}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        linked = [self.initial["pipeline"]] if "pipeline" in self.initial else []
        self.initial["pipeline"] = [each.name for each in self.instance.pipelines] if self.instance.pk else linked


class _CallWidget(forms.MultiWidget):
    def decompress(self, call: Call | None) -> list[str]:
        return [call.module, _options_text(call), call.annotation] if call else ["", "", ""]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        module, text, annotation = (
            each or "" for each in (value if isinstance(value, list) else self.decompress(value))
        )
        box, _, hidden = self.widgets
        return (
            box.render(f"{name}_0", module, (attrs or {}) | {"data-options-in": f"{name}_1"})
            + options.render_editor(f"{name}_1", f"{box.attrs['aria-label']}: options", module, text)
            + hidden.render(f"{name}_2", annotation)
        )


class CallField(forms.MultiValueField):
    """A module and its options."""

    def __init__(self, label: str, role: str, help_text: str = "") -> None:
        module = forms.TextInput({"list": f"{role}s", "aria-label": label, "autocomplete": "off", "class": "mono"})
        fields = [forms.CharField(required=False) for _ in range(3)]
        widget = _CallWidget([module, forms.Textarea(), forms.HiddenInput()])
        super().__init__(
            fields, widget=widget, label=label, help_text=help_text, required=False, require_all_fields=False
        )
        self.role = role

    def compress(self, values: list[str]) -> Call | None:
        module, text, annotation = values or ("", "", "")
        if not module:
            if text:
                raise forms.ValidationError("Name the task, pipeline or module that these options are for.")
            return None
        # A task's or a pipeline's name alone will do.
        if module in Catalogue.current():
            module = f"task:{module}"
        elif Pipeline.objects.filter(name=module, kind=Pipeline.Kind.TASK).exists():
            module = f"pipeline:{module}"
        with as_invalid():
            if not re.search(r"[/:]|\.\w+\Z", module):  # No module's path, so a name that is mistyped.
                callables.find(module)
            given = options.parse(text)
            call = Call(module, text, annotation) if text.startswith("<") else Call.of(module, given, annotation)
            modules.check(call, self.role)
        return call


def _options_text(call: Call) -> str:
    """Return the call's options as `NAME = VALUE` lines, or as XML if lines would lose something."""
    if not call.options:
        return ""
    element = parse_source(call.options)
    own = str(element.tag).removesuffix("options")
    plain = all(each.tag == own + name_of(each) and not (len(each) or each.keys()) for each in element)
    plain = plain and not element.keys()
    text = options.as_lines(call.values)
    return text if plain and text.count("\n") == len(element) - 1 else call.options


def module_hints() -> dict[str, list[tuple[str, str]]]:
    """Return what can serve as a condition and as an action, each with a line about it."""
    tasks, names = Catalogue.current(), callables.choices()

    def summary(thing: object) -> str:
        return (inspect.getdoc(thing) or "").partition("\n")[0]

    def of_tasks(group: str) -> list[tuple[str, str]]:
        return [(f"task:{name}", summary(tasks[name])) for name in names[group]]

    pipelines = [(f"pipeline:{name}", "A task pipeline.") for name in names["pipelines"]]
    return {
        "conditions": [
            *of_tasks("conditions"),
            *((path, summary(each)) for path, each in marklogic_modules.CONDITIONS.items()),
        ],
        "actions": [
            *pipelines,
            *of_tasks("tasks"),
            *((path, summary(each)) for path, each in marklogic_modules.ACTIONS.items()),
        ],
    }


class _RevisionForm(forms.Form):
    base = forms.IntegerField(widget=forms.HiddenInput)  # The revision that the form was filled from,
    over = forms.IntegerField(widget=forms.HiddenInput, required=False)  # and the one that the user agreed to replace.

    def __init__(self, data: QueryDict | None, initial: dict[str, Any]) -> None:
        super().__init__(options.read_controls(data), initial=initial)

    def refuse_once(self, theirs: Revision) -> None:
        """Raise a conflict with what another has saved, unless the user has been told and saves again."""
        if self.cleaned_data["over"] != theirs.number:
            self.data = self.data.copy()  # type: ignore[attr-defined]
            self.data["over"] = str(theirs.number)
            raise ConflictError(
                f"{theirs.author} changed this while you were editing, up to revision {theirs.number}. "
                "Save again to replace their change. It stays in the history."
            )

    def values(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name not in ("base", "over")}


class StatePipelineForm(_RevisionForm):
    name = forms.CharField(max_length=200)
    description = forms.CharField(required=False, widget=forms.Textarea(attrs={"rows": 2}))
    success_action = CallField("Success action", "action", "Runs when a transition has no action that applies.")
    failure_action = CallField("Failure action", "action", "Runs when a condition or an action fails.")

    def changes(self, opened: StatePipeline) -> dict[str, Any]:
        return {name: value for name, value in self.values().items() if value != getattr(opened, name)}


class _StateField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        widget = forms.TextInput({"list": "states", "autocomplete": "off"})
        super().__init__(max_length=marklogic.MAX_STATE, widget=widget, **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return short_state(value or "")


class RuleForm(forms.Form):
    condition = CallField("If", "condition")
    action = CallField("Then", "action")
    note = forms.CharField(required=False, widget=forms.HiddenInput)


class TransitionForm(_RevisionForm):
    kind = forms.ChoiceField(label="Runs on a", choices=[(kind, kind) for kind in marklogic.TRIGGERS])
    trigger = _StateField(label="Named", help_text="A word such as initial is short for a state's URI.")
    on_success = _StateField(required=False, help_text="With none, the document rests where it is.")
    on_failure = _StateField(required=False)
    priority = forms.IntegerField(required=False, help_text="Higher goes first. None is the highest.")
    always = forms.BooleanField(required=False, label="Always run, as well as the transition that wins")
    default_action = CallField("Default action", "action", "Runs if no rule applies.")
    annotation = forms.CharField(label="Note", required=False, widget=forms.Textarea(attrs={"rows": 2}))

    def __init__(self, data: QueryDict | None, transition: Transition, base: int) -> None:
        super().__init__(data, initial=vars(transition) | {"base": base})
        self.blank_rule = RuleForm(auto_id=False)
        if data is None:
            self.rules = [
                RuleForm(initial=vars(each) | {"note": each.annotation}, auto_id=False) for each in transition.rules
            ]
        else:
            # Every rule has the same names, so that the page can add and reorder them without renumbering.
            names = ["note", *(f"{name}_{part}" for name in ("condition", "action") for part in range(3))]
            rows = zip(*map(self.data.getlist, names), strict=False)  # type: ignore[attr-defined]
            self.rules = [RuleForm(dict(zip(names, row, strict=True)), auto_id=False) for row in rows]

    def clean(self) -> None:
        kind, trigger = self.cleaned_data.get("kind", "state"), self.cleaned_data.get("trigger")
        if trigger and (known := marklogic.TRIGGERS[kind]) and trigger.lower() not in known:
            self.add_error("trigger", f"Write one of {', '.join(known)}.")
        if kind == "event" and any(self.cleaned_data.get(name) for name in ("on_success", "on_failure", "always")):
            raise forms.ValidationError("An event moves no document. Leave On success, On failure and Always empty.")
        if not all(rule.is_valid() for rule in self.rules):
            raise forms.ValidationError("A rule below needs correcting.")

    def transition(self) -> Transition:
        given = self.values()
        given["trigger"] = full_state(given["trigger"]) if given["kind"] == "state" else given["trigger"].lower()
        given |= {name: full_state(given[name]) for name in ("on_success", "on_failure")}
        rules = [Rule(*(form.cleaned_data[name] for name in ("condition", "action", "note"))) for form in self.rules]
        return Transition(**given, rules=[rule for rule in rules if rule.condition or rule.action])


class _MappingOptions(forms.Textarea):
    use_fieldset = True
    target: Callable[[], str | None]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        return options.render_editor(name, "Options", self.target() or "", value or "")


class MappingForm(AdminForm):
    fixed = ("module",)

    options = forms.CharField(
        required=False,
        widget=_MappingOptions,
        help_text="A task also gets those of the module's own options that it knows.",
    )

    class Meta:
        model = ModuleMapping
        fields = ["module", "target"]
        help_texts = {"module": "Its path, as state pipelines name it."}

    def __init__(self, data: QueryDict | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(options.read_controls(data), *args, **kwargs)
        role = next((each.role for each in modules.foreign_modules() if each.path == self.initial.get("module")), "")
        self.fields["target"] = widgets.task_or_pipeline("Run instead", role=role)
        self.fields["target"].widget.attrs["data-options-in"] = "options"
        self.fields["options"].widget.target = self["target"].value
        self.initial["options"] = options.as_text(self.instance.options)

    def clean_options(self) -> dict[str, list[str]]:
        return options.parse(self.cleaned_data["options"])


class ReprocessForm(forms.Form):
    start = forms.ChoiceField(label="Start", required=False)

    def __init__(self, data: QueryDict | None, states: list[str]) -> None:
        super().__init__(data)
        choices = [("", "From the beginning, as if new"), *((each, f"From {short_state(each)}") for each in states)]
        self.fields["start"].choices = choices  # type: ignore[attr-defined]
