"""Small questions about a page and its elements."""

import re
from collections.abc import Container, Iterable
from itertools import groupby

from turbohtml import Axis, Document, Element, Node, Text, parse

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
ANY_HEADING = ",".join(HEADINGS)
WRAPPERS = frozenset({
    "article", "aside", "body", "center", "div", "footer", "form", "header", "hgroup", "main", "nav", "section",
})  # fmt: skip
BLOCKS = WRAPPERS | {
    "address", "blockquote", "caption", "dd", "details", "dialog", "dir", "dl", "dt", "fieldset", "figcaption",
    "figure", "hr", "legend", "li", "menu", "ol", "p", "pre", "summary", "table", "tbody", "td", "tfoot", "th",
    "thead", "tr", "ul", *HEADINGS,
}  # fmt: skip
ANY_BLOCK = ",".join(sorted(BLOCKS))
MAIN = "main, [role=main]"

# Scripts without spaces between words count a word for each character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


def wrap_loose_runs(parent: Element, besides: Container[Node] = ()) -> None:
    """Wrap in a `div` each run of text, links and pictures that lies loose between the parent's blocks."""
    for loose, nodes in groupby(list(parent.children), lambda node: node not in besides and _is_inline(node)):
        run = list(nodes)
        if loose and any(node.text.strip() or (isinstance(node, Element) and node.select_one("img")) for node in run):
            run[0].wrap_siblings(Element("div"), until=run[-1])


def _is_inline(node: Node) -> bool:
    return not isinstance(node, Element) or (node.tag not in BLOCKS and node.select_one(ANY_BLOCK) is None)


def body_of(page: Document) -> Element:
    """Return the body, or an empty one for a frameset, which has none."""
    return part_of(page, "body") or Element("body")


def parse_body(markup: str) -> Element:
    """Return a body that holds this fragment of HTML."""
    return body_of(parse(f"<body>{markup}", positions=False))


def part_of(page: Document, tag: str) -> Element | None:
    """Return the head, the body or the frameset, without searching the whole page."""
    return page.root and page.root.find(tag, axis=Axis.CHILDREN)


def head_title(page: Document) -> str:
    element = page.select_one("title:not(svg *)")
    return squeeze(element.text) if element else ""


def children_of(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]  # `find_all` takes more memory.


def element_before(element: Element) -> Element | None:
    return element.find(axis=Axis.PREVIOUS_SIBLINGS)


def matches_in(element: Element, selector: str) -> list[Element]:
    """Return the selector's matches in the element, which may itself be the first."""
    return [element, *element.select(selector)] if element.matches(selector) else element.select(selector)


def wrappers_of(element: Element) -> list[Element]:
    """Return the element's ancestors as far as the body, the nearest first."""
    ancestors = element.find_all(axis=Axis.ANCESTORS)
    return ancestors[:-1] if ancestors and ancestors[-1].tag == "html" else ancestors


def lineage(element: Element) -> list[Element]:
    """Return the element, then its wrappers."""
    return [element, *wrappers_of(element)]


def holds(outer: Element, inner: Element | None) -> bool:
    return inner is not None and (outer is inner or outer in inner.ancestors)


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Return the elements, once each, less those that lie inside another."""
    found = dict.fromkeys(elements)
    return [element for element in found if found.keys().isdisjoint(element.ancestors)]


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def squeeze(text: str) -> str:
    return " ".join(text.split())


def length(node: Node) -> int:
    """Return how many characters a reader sees."""
    return len(squeeze(node.text))


def line_of(element: Element) -> str:
    """Return the element's text on one line, with a space where it breaks."""
    if element.select_one(f"br, {ANY_BLOCK}") is None:
        return squeeze(element.text)
    parts = (
        node.data if isinstance(node, Text) else " "
        for node in element.descendants
        if isinstance(node, Text) or (isinstance(node, Element) and (node.tag in BLOCKS or node.tag == "br"))
    )
    return squeeze("".join(parts))


def length_before(element: Element, root: Element) -> int:
    """Return how much of the root's text comes ahead of the element."""
    total = 0
    for each in lineage(element):
        if each is root:
            break
        total += sum(length(node) for node in each.previous_siblings if isinstance(node, Element | Text))
    return total


def has_text(nodes: Iterable[Node]) -> bool:
    return any(node.text.strip() for node in nodes)


def anchor_names(element: Element) -> list[str]:
    """Return the names by which a link can reach the element."""
    names = (element.attr("id"), element.attr("name") if element.tag == "a" else None)
    return [name for name in dict.fromkeys(names) if name]


def anchor(name: str) -> Element:
    return Element("span", {"id": name})
