"""HTML as the blocks of WordPress's editor.

The editor accepts a block only if it would have saved the same markup itself. So an element becomes a block only
where that block can hold all of it, and anything else becomes a block of custom HTML, which holds anything.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, groupby

from turbohtml import Element, Node, Text, parse

from pipelines.html.page import ANY_BLOCK, BLOCKS, HEADINGS, body_of, children_of
from pipelines.websites.export.targets.wordpress.block_markup import NOT_TEXT, block, id_of, parts_of, shielded, text_of
from pipelines.websites.export.targets.wordpress.figures import figure_block, table_block


def to_blocks(content: str) -> str:
    """Return the blocks. Anchors ahead of all content are left out: a link to them lands at the top in any case."""
    elements = _elements(body_of(parse(f"<body>{content}", positions=False)).children)
    kept = list(dropwhile(_is_blank, elements))
    try:
        return "\n\n".join(_blocks(kept))
    except RecursionError:  # Quotations or lists are nested hundreds deep, as when their end tags are missing.
        return block("html", shielded(content))


def _blocks(nodes: Iterable[Node]) -> Iterator[str]:
    """Yield a block for each element, and a paragraph for each run of text. A bare anchor joins what follows it."""
    anchors = ""
    for element in _elements(nodes):
        if _is_blank(element):
            anchors += "".join(each.html for each in children_of(element) if each.tag != "br")
            continue
        if anchors and element.tag in ("p", *HEADINGS) and element.text.strip():
            element.set_inner_html(anchors + element.inner_html)
        elif anchors:
            yield block("html", anchors)
        anchors = ""
        if element.tag == "div" and not element.attrs:
            yield from _blocks(element.children)
        else:
            yield _native(element) or block("html", shielded(element.html))
    if anchors:
        yield block("html", anchors)


def _elements(nodes: Iterable[Node]) -> Iterator[Element]:
    kept = [node for node in nodes if isinstance(node, Element | Text)]
    for is_block, run in groupby(kept, _is_block):
        if is_block:
            yield from (each for each in run if isinstance(each, Element))
        else:
            yield Element("p", None, list(run))


def _is_block(node: Node) -> bool:
    return isinstance(node, Element) and (node.tag in BLOCKS or node.select_one(ANY_BLOCK) is not None)


def _is_blank(element: Element) -> bool:
    """Return whether it is a paragraph of nothing but anchors."""
    is_bare = element.tag == "p" and not element.attrs
    return is_bare and not element.text.strip() and not element.select_one(":not(span, br)")


def _native(element: Element) -> str | None:
    tag, allowed = element.tag, {"id", "start", "reversed"} if element.tag == "ol" else {"id"}
    if tag == "pre":
        return _code(element)
    if set(element.attrs) - allowed:
        return None
    if tag in ("p", "figure") and (figure := figure_block(element)):
        return figure
    if tag == "p" or tag in HEADINGS:
        level = int(tag[1]) if tag in HEADINGS and tag != "h2" else None
        markup = f"<{tag}{id_of(element)}>{text_of(element)}</{tag}>"
        name = "paragraph" if tag == "p" else "heading"
        return None if element.select_one(NOT_TEXT) else block(name, markup, level=level)
    if tag == "hr":
        return block("separator", f'<hr{id_of(element)} class="wp-block-separator has-alpha-channel-opacity"/>')
    if tag == "blockquote":
        inner = "\n\n".join(_blocks(element.children))
        return block("quote", f'<blockquote{id_of(element)} class="wp-block-quote">{inner}</blockquote>')
    if tag == "figure" and not element.attrs and [each.tag for each in parts_of(element) or ()] == ["blockquote"]:
        return _native(children_of(element)[0])
    return _list(element) if tag in ("ul", "ol") else table_block(element) if tag == "table" else None


def _code(pre: Element) -> str | None:
    parts = parts_of(pre)
    code = parts[0] if parts and len(parts) == 1 and parts[0].tag == "code" and not parts[0].attrs else None
    language = pre.attr("class") or None
    if set(pre.attrs) - {"id", "class"} or pre.select_one(NOT_TEXT) or not re.fullmatch(r"(\w+-\w+)?", language or ""):
        return None
    is_code = code is not None or language is not None
    text = f"<code>{(code or pre).inner_html}</code>" if is_code else pre.inner_html.lstrip("\n")
    name = "code" if is_code else "preformatted"
    classes = " ".join(filter(None, (f"wp-block-{name}", language)))
    return block(name, shielded(f'<pre{id_of(pre)} class="{classes}">{text}</pre>'), className=language)


def _list(element: Element) -> str | None:
    items = [_item(each) for each in parts_of(element) or ()]
    start, is_reversed = element.attr("start") or "", "reversed" in element.attrs
    if not items or None in items or not re.fullmatch(r"-?\d{0,9}", start) or start == "-":
        return None
    said = id_of(element) + (" reversed" if is_reversed else "") + (f' start="{int(start)}"' if start else "")
    markup = f"<{element.tag}{said}>" + "\n\n".join(filter(None, items)) + f"</{element.tag}>"
    ordered = element.tag == "ol" or None
    return block("list", markup, ordered=ordered, start=int(start) if start else None, reversed=is_reversed or None)


def _item(item: Element) -> str | None:
    """Return the block for an item of one line or one paragraph, which a list may follow."""
    nodes: list[Node] = [each for each in item.children if isinstance(each, Element | Text)]
    while nodes and isinstance(nodes[-1], Text) and not nodes[-1].data.strip():
        nodes.pop()
    nested: str | None = ""
    if nodes and isinstance(last := nodes[-1], Element) and last.tag in ("ul", "ol"):
        nested = None if set(last.attrs) - {"id", "start", "reversed"} else _list(last)
        nodes.pop()
    solid = [each for each in nodes if isinstance(each, Element) or each.text.strip()]
    if len(solid) == 1 and isinstance(only := solid[0], Element) and only.tag == "p" and not only.attrs:
        nodes = list(only.children)
    elements = [each for each in nodes if isinstance(each, Element)]
    if item.tag != "li" or item.attrs or nested is None:
        return None
    if any(each.matches(NOT_TEXT) or each.select_one(NOT_TEXT) for each in elements):
        return None
    text = shielded("".join(each.html for each in nodes).strip(" \t\r\n"))
    return block("list-item", f"<li>{text}{nested}</li>")
