"""The options of a condition, an action or a mapping: the shared editor's controls, or text for a module.

Forms deal only in the text. `render_editor` turns it into controls, and `read_controls` turns posted ones back.
"""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from django import forms
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from lxml import etree

from pipelines.catalogue import Catalogue
from pipelines.formats.marklogic import Call
from pipelines.formats.marklogic_source import name_of
from pipelines.formats.pipeline_file import parse_source
from pipelines.forms.options import Control, controls_of, overriding_controls
from pipelines.models import Pipeline
from pipelines.revisions import expanded
from pipelines.sdk.definition import Step
from pipelines.sdk.fields import as_invalid
from pipelines.sdk.options import as_texts
from pipelines.triggers import callables
from projects.db.storable import storable_text
from projects.errors import CpfError

if TYPE_CHECKING:
    from lxml.etree import _Element

FEW = 4  # Of more options than these, those that are neither required nor set are folded away.


def parse(text: str) -> dict[str, list[str]]:
    """Return the options in `NAME = VALUE` lines, an `<options>` element or a JSON object. A name may repeat."""
    text = storable_text(text).strip()
    if text.startswith("<"):
        with as_invalid():
            if name_of(parse_source(text)) != "options":
                raise CpfError("Options as XML are one <options> element.")
            return Call("", text).values
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            return {name: as_texts(value) for name, value in json.loads(text).items()}
    options: dict[str, list[str]] = {}
    for line in filter(str.strip, text.split("\n")):
        name, equals, value = line.partition("=")
        if not (equals and name.strip()):
            raise forms.ValidationError(f"Write each option as NAME = VALUE, not {line.strip()[:80]!r}.")
        options.setdefault(name.strip(), []).append(value.strip())
    return options


def as_lines(options: dict[str, list[str]]) -> str:
    return "\n".join(f"{name} = {text}".rstrip() for name, texts in options.items() for text in texts)


def as_text(options: dict[str, list[str]]) -> str:
    """Return the options as `NAME = VALUE` lines, or as JSON if lines would lose something."""
    with suppress(forms.ValidationError):
        if parse(text := as_lines(options)) == options:
            return text
    return json.dumps(options, ensure_ascii=False)


def _controls(target: str, text: str) -> list[Control] | None:
    """Return the controls that show the text, or None if there is no such task or pipeline, or it cannot be read."""
    with suppress(forms.ValidationError, CpfError):
        if target in (tasks := Catalogue.current()):
            options = {name.replace("-", "_"): texts for name, texts in parse(text).items()}
            return controls_of(tasks[target], Step(target, options=options))
        if target and isinstance(pipeline := callables.find(target), Pipeline):
            return _overriding(pipeline, parse(text))
    return None


def _overriding(pipeline: Pipeline, options: dict[str, list[str]]) -> list[Control]:
    """Return a control for each option of each of the pipeline's steps, named `STEP.OPTION`."""
    controls = overriding_controls(expanded(pipeline.current.definition)[0], Catalogue.current(), options)
    for key, control in controls.items():
        control.name, control.label = key, f"{key.rpartition('.')[0]}: {control.label}"
        control.is_set, control.required = key in options, False
    unknown = [
        Control(key, key, "unknown", texts, is_set=True) for key, texts in options.items() if key not in controls
    ]
    return [*unknown, *controls.values()]


def render_editor(name: str, label: str, module: str, text: str) -> SafeString:
    """Return the editor for a form's field. Its controls get unique names, since every rule has the same fields."""
    task, key = module.strip().removeprefix("task:"), uuid4().hex
    controls = _controls(task, text)
    context: dict[str, Any] = {"name": name, "label": label, "text": text}
    if controls is not None:
        for control in controls:
            control.key = f"{key}.{control.name}"
        first = [control for control in controls if control.required or control.is_set or len(controls) <= FEW]
        context |= {"task": task, "key": key, "first": first, "rest": [each for each in controls if each not in first]}
    return render_to_string("pipelines/triggers/domains/options.html", context)


def read_controls(data: Any) -> Any:
    """Return what was posted, with the text of each editor's options in its field."""
    if not isinstance(data, QueryDict):
        return data
    texts = {key: _entered(data, key) for key in data.getlist("editor")}
    read = data.copy()
    for name, values in data.lists():
        read.setlist(name, [texts.get(value, value) for value in values])
    read.pop("editor", None)
    return read


def _entered(data: QueryDict, key: str) -> str:
    """Return the text for one editor's controls. If none was touched, it is the text that they were drawn from."""
    task, text = data.get(f"{key}-task", ""), data.get(f"{key}-text", "")
    controls = _controls(task, text) or []
    shown = {control.name: control.texts for control in controls if control.is_set}
    options, unset = dict(shown), {control.name: control.texts for control in _controls(task, "") or ()}
    for control in controls:
        entered = data.getlist(f"{key}.{control.name}")
        if control.kind == "unknown":
            if not entered:
                del options[control.name]
        elif (texts := control.read(entered)) != control.read(control.posted):
            # An option that is cleared is left out, unless that would bring back its default. So is an override
            # that has been reset to what the pipeline says.
            options[control.name] = texts or [""]
            if texts == unset[control.name] and (control.written or not texts):
                del options[control.name]
    if options == shown:
        return text
    if text.lstrip().startswith("<") and len(element := parse_source(text.strip())):
        with suppress(ValueError):  # XML cannot hold it, which saving will say.
            for name in shown | options:
                if options.get(name) != shown.get(name):
                    _set_in(element, name, options.get(name, []))
            return etree.tostring(element, encoding="unicode")
    return as_text(options)


def _set_in(element: "_Element", name: str, texts: list[str]) -> None:
    """Give an option these texts in an `<options>` element. Its attributes, and the other options, stay as they are."""
    olds = [each for each in element if name in (name_of(each), name_of(each).replace("-", "_"))]
    for old in olds[len(texts) :]:
        element.remove(old)
    tag = olds[0].tag if olds else etree.QName(etree.QName(element).namespace, name)
    for number, text in enumerate(texts):
        option = olds[number] if number < len(olds) else etree.SubElement(element, tag)
        option[:], option.text = [], text
