"""A pipeline file that is being edited. Changes are made in its XML, so that comments and layout survive them."""

import re
from copy import deepcopy
from typing import TYPE_CHECKING

from lxml import etree

from pipelines.formats import pipeline_file
from pipelines.sdk.definition import Wire
from projects.models.project import free_name

if TYPE_CHECKING:
    from lxml.etree import _Element


class Draft:
    """Edits a pipeline's XML. Steps are given by their place, from 0, since two may have the same id for a while."""

    def __init__(self, source: str) -> None:
        self._source, self._opened = source, pipeline_file.parse(source)
        parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", strip_cdata=False)
        self._root = etree.fromstring(source.lstrip().encode(errors="replace"), parser)

    @property
    def source(self) -> str:
        """The edited file. If its meaning has not changed, this is exactly the text that it was opened with."""
        root = self._root
        nodes = [*reversed(list(root.itersiblings(preceding=True))), root, *root.itersiblings()]
        declaration = re.findall(r"\A<\?xml\s[^>]*>", self._source.lstrip())
        text = "\n".join([*declaration, *(etree.tostring(node, encoding="unicode") for node in nodes), ""])
        if pipeline_file.parse(text) == self._opened:
            return self._source
        return text.replace("\n", "\r\n") if "\r\n" in self._source else text

    @property
    def _steps(self) -> list["_Element"]:
        return self._root.findall("step")

    def __len__(self) -> int:
        return len(self._steps)

    def id_at(self, place: int) -> str:
        return _id(self._steps[place])

    def free_id(self, stem: str) -> str:
        taken = {_id(step) for step in self._steps}
        return free_name(stem, taken.__contains__, "-")

    def set_name(self, name: str) -> None:
        self._root.set("name", name)

    def set_description(self, description: str) -> None:
        for old in self._root.findall("description"):
            _remove_line(old)
        if description:
            element = etree.Element("description")
            element.text = description
            _insert_line(self._root, 0, element)

    def add(self, place: int, task: str, id: str = "") -> None:
        """Add a step, by default with an id that is made from its task."""
        self._insert(place, step := etree.Element("step", task=task))
        _set_id(step, id or _id(step))

    def set_task(self, place: int, task: str) -> None:
        step, id = self._steps[place], self.id_at(place)
        step.set("task", task)
        _set_id(step, id)

    def duplicate(self, place: int) -> None:
        self._insert(place + 1, deepcopy(self._steps[place]))

    def _insert(self, place: int, step: "_Element") -> None:
        _set_id(step, self.free_id(re.sub(r"(?<=.)-\d+\Z", "", _id(step)) if step.get("id") else _id(step)))
        _insert_line(self._root, self._index_for(place), step)

    def _index_for(self, place: int) -> int:
        """Return where in the XML a new step goes.

        A comment belongs to the step below it, so the new step goes above that.
        """
        earlier = self._steps[:place] or self._root.findall("description")
        return self._root.index(earlier[-1]) + 1 if earlier else 0

    def move(self, place: int, to: int) -> None:
        group = [self._steps[place]]
        while (above := group[0].getprevious()) is not None and not isinstance(above.tag, str):
            group.insert(0, above)
        for node in group:
            _remove_line(node)
        for index, node in enumerate(group, self._index_for(to)):
            _insert_line(self._root, index, node)

    def remove(self, place: int, successor: Wire | None) -> None:
        """Remove a step. Wires that led to the step lead to `successor`, or else take their defaults."""
        wires = self._wires_to(place)
        _remove_line(self._steps[place])
        for wire in wires:
            _point_wire(wire, successor)

    def rename(self, place: int, id: str) -> None:
        for wire in self._wires_to(place):
            wire.set("step", id)
        _set_id(self._steps[place], id)

    def _wires_to(self, place: int) -> list["_Element"]:
        """Return the wires that lead to a step. Of steps that share an id, the first has them."""
        if [_id(step) for step in self._steps].index(id := self.id_at(place)) != place:
            return []
        return _having(self._root, "step/on", "step", id)

    def set_option(self, place: int, name: str, texts: list[str]) -> None:
        """Set a step's option. With no texts, remove it."""
        step = self._steps[place]
        olds = _having(step, "option", "name", name)
        first_wire = step.find("on")
        anchor = olds[0] if olds else first_wire
        for index, text in enumerate(texts, len(step) if anchor is None else step.index(anchor)):
            option = etree.Element("option", name=name)
            option.text = etree.CDATA(text) if "<" in text and not re.search(r"\]\]>|\r", text) else text
            _insert_line(step, index, option)
        for old in olds:
            _remove_line(old)

    def set_wire(self, place: int, outcome: str, wire: Wire | None) -> None:
        """Set where a step's outcome leads. With no wire, it takes its default."""
        step = self._steps[place]
        if not _having(step, "on", "outcome", outcome):
            _insert_line(step, len(step), etree.Element("on", outcome=outcome))
        _point_wire(_having(step, "on", "outcome", outcome)[0], wire)


def _id(step: "_Element") -> str:
    return (step.get("id") or step.get("task", "")).strip()


def _set_id(step: "_Element", id: str) -> None:
    if id == step.get("task"):
        step.attrib.pop("id", "")
    else:
        step.set("id", id)


def _having(parent: "_Element", path: str, attribute: str, value: str) -> list["_Element"]:
    return [element for element in parent.iterfind(path) if element.get(attribute, "").strip() == value]


def _point_wire(element: "_Element", wire: Wire | None) -> None:
    if wire is None:
        _remove_line(element)
    else:
        element.attrib.pop("bin" if wire.kind == "step" else "step", "")
        element.set(*wire)


def _insert_line(parent: "_Element", index: int, node: "_Element") -> None:
    """Insert a node on a line of its own, indented as its siblings are."""
    above = parent.getparent()
    outer = "" if above is None else (above.text or "").rpartition("\n")[2]
    line = "\n" + ((parent.text or "").rpartition("\n")[2] if len(parent) else outer + (outer or "  "))
    parent.insert(index, node)
    if (previous := node.getprevious()) is None:
        node.tail, parent.text = parent.text if len(parent) > 1 else f"\n{outer}", line
    else:
        node.tail, previous.tail = previous.tail, line


def _remove_line(node: "_Element") -> None:
    parent, previous = node.getparent(), node.getprevious()
    assert parent is not None
    if len(parent) == 1:
        parent.text = None
    elif previous is not None and (node.getnext() is None or len(node.tail or "") > len(previous.tail or "")):
        previous.tail = node.tail  # The indent of the closing tag, or a blank line.
    parent.remove(node)
