"""The pipeline file: XML, as `pipeline.xsd` describes it."""

from collections.abc import Iterator
from typing import NoReturn

from lxml import etree
from lxml.etree import _Element

from pipelines.sdk.definition import Definition, InvalidPipelineError, Problem, Step, Wire
from pipelines.sdk.options import suggestion

MAX_BYTES = 2 * 2**20
MAX_NAME = 200


def parse_source(source: str | bytes) -> _Element:
    """Return the root of a definition in XML. Text is taken as already decoded, whatever it declares."""
    check_source_size(source)
    encoding = "utf-8" if isinstance(source, str) else None
    data = source.encode(errors="replace") if isinstance(source, str) else source
    parser = etree.XMLParser(encoding=encoding, resolve_entities="internal", remove_comments=True, remove_pis=True)
    # Editors and shells often leave a blank line above the declaration, which XML forbids.
    blank = data[: len(data) - len(data.lstrip())] if data.lstrip().startswith(b"<?xml") else b""
    try:
        return etree.fromstring(data.removeprefix(blank).replace(b"?>", b"?>" + blank, 1) if blank else data, parser)
    except etree.XMLSyntaxError as error:
        problem = Problem(f"This is not well-formed XML. {error.msg}", line=error.lineno or 1)
        raise InvalidPipelineError([problem]) from None


def parse(source: str | bytes) -> Definition:
    root = parse_source(source)
    if root.tag != "pipeline":
        refuse(f"The root element is <{root.tag!s}>, not <pipeline>.", root)
    definition = Definition(_attributes(root, ["name"])["name"])
    for child in _children(root, ["description", "step"]):
        if child.tag == "description":
            definition.description = _text(child).strip()
        else:
            definition.steps.append(_step(child))
    return definition


def _step(element: _Element) -> Step:
    given = _attributes(element, ["task"], ["id"])
    step = Step(given["task"], given.get("id", ""), line=element.sourceline or 0)
    for child in _children(element, ["option", "on"]):
        if child.tag == "option":
            step.options.setdefault(_attributes(child, ["name"])["name"], []).append(_text(child))
            continue
        wire = _attributes(child, ["outcome"], ["step", "bin"])
        if len(wire) != 2:
            refuse("<on> takes either step or bin.", child)
        if wire["outcome"] in step.wires:
            refuse(f"The outcome {wire['outcome']!r} is wired twice.", child)
        step.wires[wire["outcome"]] = Wire("step", wire["step"]) if "step" in wire else Wire("bin", wire["bin"])
    return step


def _attributes(element: _Element, required: list[str], optional: list[str] | None = None) -> dict[str, str]:
    # Attributes in a namespace, such as the schema's location, are for editors.
    given = {name: value.strip() for name, value in element.items() if not name.startswith("{")}
    known = required + (optional or [])
    for name, value in given.items():
        if name not in known:
            refuse(f"<{element.tag!s}> has no attribute {name!r}.{suggestion(name, known)}", element)
        if not 0 < len(value) <= MAX_NAME:
            refuse(f"The attribute {name!r} takes 1 to {MAX_NAME} characters.", element)
    for name in required:
        if name not in given:
            refuse(f"<{element.tag!s}> needs the attribute {name!r}.", element)
    return given


def _children(element: _Element, known: list[str]) -> Iterator[_Element]:
    if stray := "".join([element.text or "", *(child.tail or "" for child in element)]).strip():
        refuse(f"<{element.tag!s}> holds stray text: {stray[:40]!r}.", element)
    for child in element:
        if child.tag not in known:
            refuse(f"<{element.tag!s}> holds <{known[0]}> and <{known[1]}>, not <{child.tag!s}>.", child)
        yield child


def _text(element: _Element) -> str:
    if len(element):
        refuse(f"<{element.tag!s}> holds only text. Put markup inside <![CDATA[ and ]]>.", element)
    return element.text or ""


def refuse(message: str, element: _Element | None = None) -> NoReturn:
    raise InvalidPipelineError([Problem(message, line=0 if element is None else element.sourceline or 0)]) from None


def check_source_size(source: str | bytes) -> None:
    if len(source) > MAX_BYTES:
        refuse(f"A pipeline's file has at most {MAX_BYTES >> 20} MB.")


def write(definition: Definition) -> str:
    try:
        root = etree.Element("pipeline", name=definition.name)
        if definition.description:
            etree.SubElement(root, "description").text = definition.description
        for step in definition.steps:
            element = etree.SubElement(root, "step", task=step.task)
            if step.id != step.task:
                element.set("id", step.id)
            for name, values in step.options.items():
                for value in values or [""]:
                    etree.SubElement(element, "option", name=name).text = value
            for outcome, (kind, target) in step.wires.items():
                etree.SubElement(element, "on", {"outcome": outcome, kind: target})
    except ValueError:
        refuse("A pipeline cannot hold control characters.")
    return etree.tostring(root, encoding="unicode", pretty_print=True)
