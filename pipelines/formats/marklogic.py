"""MarkLogic's state pipelines: read in any of their three forms, and written as XML."""

import re
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element

from pipelines.formats.marklogic_source import name_of, text_of, tree_of
from pipelines.formats.pipeline_file import MAX_NAME, parse_source, refuse
from pipelines.sdk.definition import Problem
from pipelines.sdk.options import suggestion
from projects.errors import CpfError

NAMESPACE = "http://marklogic.com/cpf/pipelines"
NAMESPACES = (NAMESPACE, "http://marklogic.com/manage/pipeline/properties")
MAX_STATE = 500
OURS = ("task:", "pipeline:")  # In place of a module's path, these name what runs here.
# What can set off a transition of each kind. Any text names a state.
TRIGGERS: dict[str, tuple[str, ...]] = {
    "state": (),
    "status": ("created", "updated", "property-updated", "deleted", "active", "done"),
    "event": ("updated", "property-updated"),
}


@dataclass(frozen=True)
class Call:
    """A condition or an action."""

    module: str
    options: str = ""  # The whole element, since options may nest and have namespaces of their own.
    annotation: str = field(default="", compare=False)

    @classmethod
    def of(cls, module: str, values: Mapping[str, Sequence[str]] = {}, annotation: str = "") -> Self:
        options = etree.Element("options")
        for name, texts in values.items():
            try:
                for text in texts:
                    etree.SubElement(options, name).text = text or None
            except ValueError:
                refuse(f"The option {name!r} cannot be written as XML. A name has no spaces, and text no controls.")
        return cls(module, _options_xml(options, module), annotation)

    @cached_property
    def path(self) -> str:
        """The module in one spelling: from the root, and with MarkLogic's own folder in its usual case."""
        if self.module.startswith(OURS):
            return self.module
        return re.sub("(?i)^/marklogic/", "/MarkLogic/", "/" + self.module.lstrip("/"))

    @property
    def name(self) -> str:
        """For a label: the task, the pipeline, or the module's file."""
        return self.path.partition(":")[2] if self.path.startswith(OURS) else self.path.rpartition("/")[2]

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """Each option's texts. One that has elements inside gives their XML."""
        values: dict[str, list[str]] = {}
        options = parse_source(self.options or "<options/>")
        if not len(options) and (text := (options.text or "").strip()).startswith("<"):
            options = parse_source(text)  # JSON may give the element as a string.
        # Markup in an option inherits the module's namespace, which is not meant for it.
        for element in list(options.iter(f"{{{etree.QName(options).namespace or ''}}}*")):
            element.tag = name_of(element)
        etree.cleanup_namespaces(options)
        for option in options:
            inner = "".join(etree.tostring(child, encoding="unicode") for child in option)
            values.setdefault(name_of(option), []).append(f"{option.text or ''}{inner}".strip())
        return values


@dataclass
class Rule:
    condition: Call | None = None
    action: Call | None = None
    annotation: str = ""


@dataclass
class Transition:
    kind: str
    trigger: str  # The state, status or event.
    on_success: str = ""
    on_failure: str = ""
    priority: int | None = None
    always: bool = False
    default_action: Call | None = None
    rules: list[Rule] = field(default_factory=list)
    annotation: str = ""


@dataclass
class StatePipeline:
    name: str
    description: str = ""
    success_action: Call | None = None
    failure_action: Call | None = None
    transitions: list[Transition] = field(default_factory=list)
    annotation: str = ""
    id: str = ""
    warnings: list[Problem] = field(default_factory=list, compare=False)

    def calls(self) -> Iterator[tuple[str, Call]]:
        """Yield each call with its role: `condition` or `action`."""
        found = [("action", self.success_action), ("action", self.failure_action)]
        for transition in self.transitions:
            for rule in transition.rules:
                found += [("condition", rule.condition), ("action", rule.action)]
            found.append(("action", transition.default_action))
        return ((role, call) for role, call in found if call)


def is_pipeline(root: _Element) -> bool:
    return etree.QName(root).namespace in NAMESPACES or root.find("{*}pipeline-name") is not None


def parse(source: str | bytes) -> StatePipeline:
    """Parse MarkLogic's XML or JSON for a pipeline. What has no meaning in a pipeline is ignored, with a warning."""
    root = tree_of(source)
    if name_of(root) not in ("pipeline", "pipeline-properties"):
        refuse(f"The root element is <{name_of(root)}>, not <pipeline> or <pipeline-properties>.", root)
    if not 0 < len(name := text_of(root, "pipeline-name")) <= MAX_NAME:
        refuse(f"A state pipeline needs a pipeline-name of 1 to {MAX_NAME} characters.", root)
    pipeline = StatePipeline(name, text_of(root, "pipeline-description"))
    pipeline.annotation, pipeline.id = text_of(root, "annotation"), text_of(root, "pipeline-id")
    reader, kinds = _Reader(pipeline.warnings), {f"{kind}-transition": kind for kind in TRIGGERS}
    reader.expect(root, "pipeline-id pipeline-name pipeline-description success-action failure-action", *kinds)
    pipeline.success_action = reader.call(root, "success-action")
    pipeline.failure_action = reader.call(root, "failure-action")
    pipeline.transitions = [reader.transition(each, kinds[name_of(each)]) for each in root if name_of(each) in kinds]
    return pipeline


@dataclass
class _Reader:
    warnings: list[Problem]

    def warn(self, element: _Element, message: str) -> None:
        self.warnings.append(Problem(message, line=element.sourceline or 0, warning=True))

    def expect(self, parent: _Element, once: str, *repeated: str) -> None:
        known, seen = ["annotation", *once.split(), *repeated], set()
        for child in parent:
            if (name := name_of(child)) not in known:
                self.warn(child, f"<{name}> means nothing in <{name_of(parent)}>.{suggestion(name, known)}")
            elif name in seen and name in once.split():
                self.warn(child, f"Only the first <{name}> in <{name_of(parent)}> counts.")
            seen.add(name)

    def transition(self, element: _Element, kind: str) -> Transition:
        self.expect(element, f"{kind} on-success on-failure priority always default-action", "execute")
        trigger, on_success, on_failure = states = [
            text_of(element, name) for name in (kind, "on-success", "on-failure")
        ]
        if max(map(len, states)) > MAX_STATE:
            refuse(f"A state has at most {MAX_STATE} characters.", element)
        if not trigger:
            self.warn(element, f"This transition names no {kind}, so it never runs.")
        elif TRIGGERS[kind] and trigger.lower() not in TRIGGERS[kind]:
            self.warn(element, f"There is no {kind} {trigger!r}. Write one of {', '.join(TRIGGERS[kind])}.")
        if not re.fullmatch(r"([+-]?[0-9]{1,20})?", priority := text_of(element, "priority").removesuffix(".0")):
            refuse(f"A priority is a whole number, not {priority[:40]!r}.", element)
        if (always := text_of(element, "always").lower()) not in ("true", "1", "false", "0", ""):
            refuse(f"<always> is true or false, not {always[:40]!r}.", element)
        return Transition(
            kind,
            trigger,
            on_success,
            on_failure,
            int(priority) if priority else None,
            always in ("true", "1"),
            self.call(element, "default-action"),
            [self.rule(rule) for rule in element.iterfind("{*}execute")],
            text_of(element, "annotation"),
        )

    def rule(self, element: _Element) -> Rule:
        self.expect(element, "condition action")
        return Rule(self.call(element, "condition"), self.call(element, "action"), text_of(element, "annotation"))

    def call(self, parent: _Element, name: str) -> Call | None:
        if (element := parent.find(f"{{*}}{name}")) is None:
            return None
        self.expect(element, "module options")
        if not (module := text_of(element, "module")):
            self.warn(element, f"This <{name}> names no module, so it is left out.")
            return None
        if len(module) > MAX_STATE:
            refuse(f"A module's path has at most {MAX_STATE} characters.", element)
        options = element.find("{*}options")
        call = Call(module, "" if options is None else _options_xml(options, module), text_of(element, "annotation"))
        try:
            call.values  # noqa: B018
        except CpfError as error:
            self.warn(element, f"The options of {module} are left out. {error}")
            return Call(module, "", call.annotation)
        return call


def _options_xml(options: _Element, module: str) -> str:
    """Return a call's options as XML.

    Options that came with no namespace get the module's, where MarkLogic looks for them.
    """
    if not len(options) and not (options.text or "").strip():
        return ""
    if etree.QName(options).namespace is None:
        scheme = next(filter(module.startswith, OURS), "")
        namespace, plain = scheme + quote(module.removeprefix(scheme)), deepcopy(options)
        options = etree.Element(f"{{{namespace}}}options", nsmap={None: namespace})
        options.text = plain.text
        options.extend(list(plain))
        for element in options.iter("{}*"):
            element.tag = f"{{{namespace}}}{element.tag!s}"
    else:
        options = deepcopy(options)
    return etree.tostring(options, encoding="unicode", with_tail=False)


def write(pipeline: StatePipeline) -> str:
    root = etree.Element(f"{{{NAMESPACE}}}pipeline", nsmap={None: NAMESPACE})
    _add(root, annotation=pipeline.annotation, pipeline_id=pipeline.id, pipeline_name=pipeline.name)
    _add(root, pipeline_description=pipeline.description)
    _add(root, success_action=pipeline.success_action, failure_action=pipeline.failure_action)
    for transition in pipeline.transitions:
        element = _child(root, f"{transition.kind}-transition")
        _add(element, annotation=transition.annotation, **{transition.kind: transition.trigger})
        _add(element, on_success=transition.on_success, on_failure=transition.on_failure)
        _add(element, priority="" if transition.priority is None else str(transition.priority))
        _add(element, always="true" if transition.always else "", default_action=transition.default_action)
        for rule in transition.rules:
            _add(_child(element, "execute"), annotation=rule.annotation, condition=rule.condition, action=rule.action)
    return etree.tostring(root, encoding="unicode", pretty_print=True)


def _child(parent: _Element, name: str) -> _Element:
    return etree.SubElement(parent, f"{{{NAMESPACE}}}{name.replace('_', '-')}")


def _add(parent: _Element, **children: str | Call | None) -> None:
    for name, value in children.items():
        if isinstance(value, Call):
            _add(element := _child(parent, name), annotation=value.annotation, module=value.module)
            if xml := value.options and _options_xml(parse_source(value.options), value.module):
                element.append(options := parse_source(xml))
                options.text = options.text or ""  # With text in it, it is not indented, which could change values.
        elif value:
            try:
                _child(parent, name).text = value
            except ValueError:
                refuse("A pipeline cannot hold control characters.")
