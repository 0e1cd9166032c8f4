"""Changes to a tree that lose none of the text around them."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from html.entities import html5
from typing import Any, Literal

from django import forms
from lxml import etree
from lxml.etree import _Element

from pipelines.formats.values import fill
from pipelines.sdk import ItemError
from pipelines.sdk.markup import parse_xml

Slot = tuple[_Element, Literal["text", "tail"]]
# Elements whose text HTML does not escape.
CODE = frozenset({"script", "style", "iframe", "noembed", "noframes", "plaintext", "xmp"})
_INLINE = frozenset({
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "ins",
    "kbd", "mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr",
})  # fmt: skip
_MARK = "cpf-marked-for-removal"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RUNS_IN_PAGE = re.compile(r"javascript:|vbscript:|data:(?!image/(?!svg))", re.IGNORECASE)
_ADDRESSES = frozenset({"href", "src", "action", "formaction", "data"})


def xml_text(text: str) -> str:
    """Return the text with a space for each character that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def local_name(element: _Element) -> str:
    """Return the tag without its namespace, or nothing for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def remove(root: _Element, elements: Iterable[_Element], *, keep_content: bool = False) -> None:
    """Take the elements out in one pass. The text after each stays."""
    for element in elements:
        if element is root:
            raise ItemError(f"The root element, {local_name(root)}, cannot be taken out.")
        element.tag = _MARK
    if keep_content:
        etree.strip_tags(root, _MARK)
    else:
        etree.strip_elements(root, _MARK, with_tail=False)


def outermost(elements: list[_Element]) -> list[_Element]:
    chosen = set(elements)
    return [element for element in elements if chosen.isdisjoint(element.iterancestors())]


def text_slots(element: _Element, skipped: frozenset[str] = frozenset()) -> Iterator[Slot]:
    """Yield where the element's text lies, less that inside the `skipped` elements and comments."""
    pending = [element]
    while pending:
        parent = pending.pop()
        if (name := local_name(parent)) and name not in skipped:
            if parent.text:
                yield parent, "text"
            for child in list(parent):
                pending.append(child)
                if child.tail:
                    yield child, "tail"


def graft(holder: _Element, anchor: _Element, position: str) -> None:
    """Move what the holder holds to `start` or `end` inside the anchor, or `before` or `after` it."""
    parent = anchor if position in ("start", "end") else anchor.getparent()
    if parent is None:
        raise ItemError(f"Nothing can be put beside the root element, {local_name(anchor)}.")
    if namespace := parent.nsmap.get(None):
        for element in holder.iter("{}*"):
            element.tag = f"{{{namespace}}}{local_name(element)}"
    if position == "start":
        holder.tail, anchor.text = anchor.text, None
        anchor.insert(0, holder)
    elif position == "end":
        anchor.append(holder)
    elif position == "before":
        anchor.addprevious(holder)
    else:
        holder.tail, anchor.tail = anchor.tail, None
        anchor.addnext(holder)


def filled(template: _Element, look_up: Callable[[str], Any]) -> _Element:
    """Return a copy with its placeholders filled. Values stay text: none goes into a script, or becomes one."""
    copy = deepcopy(template)
    for element, slot in text_slots(copy, CODE):
        if "{{" in (text := getattr(element, slot)):
            setattr(element, slot, xml_text(fill(text, look_up)))
    for element in copy.iter(etree.Element):
        for name, value in element.items():
            if "{{" in value and not name.lower().startswith(("on", "srcdoc")):
                value = xml_text(fill(value, look_up))
                if name.rpartition("}")[2] in _ADDRESSES and _RUNS_IN_PAGE.match("".join(value.split())):
                    raise ItemError(f"{value[:60]!r} would run a script, and is not put in {name}.")
                element.set(name, value)
    return copy


class FragmentField(forms.CharField):
    """Well-formed markup, which may use HTML's entities. The task gets an element that holds it."""

    widget = forms.Textarea(attrs={"rows": 3})

    def clean(self, value: Any) -> _Element:
        def numbered(entity: re.Match[str]) -> str:
            return "".join(f"&#{ord(each)};" for each in html5.get(entity[1], "")) or entity[0]

        markup = re.sub(r"&(\w+;)", numbered, super().clean(value))
        try:
            return parse_xml(f"<fragment>{markup}</fragment>".encode(errors="replace"))
        except ItemError as error:
            raise forms.ValidationError(f"{error}. Close every tag, as in <br/>.") from None


def readable_text(element: _Element) -> str:
    """Return the text on one line, without scripts. Blocks are set apart, so that two cells' words do not join."""
    if not len(element):
        return " ".join((element.text or "").split())
    pieces: list[str] = []
    walk = etree.iterwalk(element, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        name = local_name(node)
        if name and name not in _INLINE:
            pieces.append(" ")
        if event != "start":
            pieces.append("" if node is element else node.tail or "")
        elif name in CODE:
            walk.skip_subtree()
        else:
            pieces.append(node.text or "")
    return " ".join("".join(pieces).split())
