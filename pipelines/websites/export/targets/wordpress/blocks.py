"""HTML as the blocks of WordPress's editor.

The editor accepts a block only if it would have saved the same markup itself. So an element becomes a block only
where that block can hold all of it, and anything else becomes a block of custom HTML, which holds anything.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import dropwhile, groupby

import orjson
from turbohtml import Element, Node, Text, parse

from pipelines.html.page import ANY_BLOCK, BLOCKS, HEADINGS, body_of, children_of

# What the editor's text fields would lose, or cannot show.
_RICH = "audio, embed, iframe, map, math, object, picture, svg, video"
_NOT_TEXT = f"{ANY_BLOCK}, {_RICH}"
_VERBATIM_OR_TEXT = re.compile(r'(?s)(<pre\b.*?</pre>)|(<(?:"[^"]*"|[^">])*>)|([^<]+)')


def to_blocks(content: str) -> str:
    """Return the blocks. Anchors ahead of all content are left out: a link to them lands at the top in any case."""
    elements = _elements(body_of(parse(f"<body>{content}", positions=False)).children)
    return "\n\n".join(_blocks(list(dropwhile(_is_blank, elements))))


def shielded(content: str) -> str:
    """Return the HTML so spelled that WordPress makes no line break of a newline, no shortcode, no dash of `--`."""

    def shield(found: re.Match[str]) -> str:
        markup = found[0] if found[1] else re.sub(r"\s*[\r\n]\s*", " ", found[0], flags=re.ASCII)
        return markup if found[2] else markup.replace("[", "&#91;").replace("--", "-&#45;" if found[3] else "--")

    return _VERBATIM_OR_TEXT.sub(shield, content)


def _block(name: str, markup: str, **attributes: object) -> str:
    said = {key: value for key, value in attributes.items() if value is not None}
    return f"<!-- wp:{name} {orjson.dumps(said).decode() + ' ' if said else ''}-->\n{markup}\n<!-- /wp:{name} -->"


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
            yield _block("html", anchors)
        anchors = ""
        if element.tag == "div" and not element.attrs:
            yield from _blocks(element.children)
        else:
            yield _native(element) or _block("html", shielded(element.html))
    if anchors:
        yield _block("html", anchors)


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
    """Whether it is a paragraph of nothing but anchors."""
    is_bare = element.tag == "p" and not element.attrs
    return is_bare and not element.text.strip() and not element.select_one(":not(span, br)")


def _native(element: Element) -> str | None:
    tag, allowed = element.tag, {"id", "start", "reversed"} if element.tag == "ol" else {"id"}
    if tag == "pre":
        return _code(element)
    if set(element.attrs) - allowed:
        return None
    if tag in ("p", "figure") and (image := _image(element)):
        return image
    if tag == "p" or tag in HEADINGS:
        level = int(tag[1]) if tag in HEADINGS and tag != "h2" else None
        markup = f"<{tag}{_id(element)}>{_text(element)}</{tag}>"
        name = "paragraph" if tag == "p" else "heading"
        return None if element.select_one(_NOT_TEXT) else _block(name, markup, level=level)
    if tag == "hr":
        return _block("separator", f'<hr{_id(element)} class="wp-block-separator has-alpha-channel-opacity"/>')
    if tag == "blockquote":
        inner = "\n\n".join(_blocks(element.children))
        return _block("quote", f'<blockquote{_id(element)} class="wp-block-quote">{inner}</blockquote>')
    if tag == "figure":
        return _figure(element)
    return _list(element) if tag in ("ul", "ol") else _table(element) if tag == "table" else None


def _id(element: Element) -> str:
    return f' id="{escape(name)}"' if (name := element.attr("id")) else ""


def _text(element: Element) -> str:
    return shielded(element.inner_html.strip(" \t\r\n"))


def _parts(element: Element) -> list[Element] | None:
    """Return its child elements; None if it has text beside them."""
    return (
        None if any(isinstance(each, Text) and each.data.strip() for each in element.children) else children_of(element)
    )


def _caption(caption: Element | None) -> str | None:
    """Return a figure's or a table's caption as the editor saves it; None if it could not."""
    if caption is None:
        return ""
    if (parts := _parts(caption)) and len(parts) == 1 and parts[0].tag == "p" and not caption.attrs:
        caption = parts[0]
    if caption.attrs or caption.select_one(_NOT_TEXT):
        return None
    return f'<figcaption class="wp-element-caption">{text}</figcaption>' if (text := _text(caption)) else ""


def _image(holder: Element) -> str | None:
    """Return the block for a paragraph or a figure that holds one picture, which may be a link and have a caption."""
    parts = _parts(holder) or []
    caption = _caption(parts.pop() if parts and parts[-1].tag == "figcaption" else None)
    if link := parts[0] if len(parts) == 1 and parts[0].tag == "a" else None:
        parts = [] if set(link.attrs) - {"href", "title"} else _parts(link) or []
    if len(parts) != 1 or caption is None or parts[0].tag != "img" or not (source := parts[0].attr("src")):
        return None
    if set((image := parts[0]).attrs) & {"id", "usemap"}:
        return None
    size = {
        name: int(value)
        for name in ("width", "height")
        if re.fullmatch(r"[1-9]\d{0,4}", value := image.attr(name) or "")
    }
    said = {"src": source, "alt": image.attr("alt") or "", **size} | (
        {"title": title} if (title := image.attr("title")) else {}
    )
    markup = "<img " + " ".join(f'{name}="{escape(str(value))}"' for name, value in said.items()) + "/>"
    if address := link and link.attr("href"):
        markup = f'<a href="{escape(address)}">{markup}</a>'
    classes = "wp-block-image is-resized" if size else "wp-block-image"
    figure = f'<figure{_id(holder)} class="{classes}">{shielded(markup)}{caption}</figure>'
    return _block("image", figure, **size, linkDestination="custom" if address else None)


def _figure(figure: Element) -> str | None:
    """Return the block for a figure of one table, or of several pictures."""
    parts = _parts(figure) or []
    label = parts.pop() if parts and parts[-1].tag == "figcaption" else None
    if figure.attrs or not parts:
        return None
    if len(parts) == 1 and parts[0].tag == "table" and not set(parts[0].attrs) - {"id"}:
        return _table(parts[0], label)
    images = [_image(each) if each.tag == "figure" and not each.attrs else None for each in parts]
    if None in images or (caption := _caption(label)) is None:
        return None
    caption = caption.replace('class="', 'class="blocks-gallery-caption ', 1)
    classes, inner = "wp-block-gallery has-nested-images columns-default is-cropped", "\n\n".join(filter(None, images))
    return _block("gallery", f'<figure class="{classes}">{inner}{caption}</figure>', linkTo="none")


def _code(pre: Element) -> str | None:
    parts = _parts(pre)
    code = parts[0] if parts and len(parts) == 1 and parts[0].tag == "code" and not parts[0].attrs else None
    language = pre.attr("class") or None
    if set(pre.attrs) - {"id", "class"} or pre.select_one(_NOT_TEXT) or not re.fullmatch(r"(\w+-\w+)?", language or ""):
        return None
    is_code = code is not None or language is not None
    text = f"<code>{(code or pre).inner_html}</code>" if is_code else pre.inner_html.lstrip("\n")
    name = "code" if is_code else "preformatted"
    classes = " ".join(filter(None, (f"wp-block-{name}", language)))
    return _block(name, shielded(f'<pre{_id(pre)} class="{classes}">{text}</pre>'), className=language)


def _list(element: Element) -> str | None:
    items = [_item(each) for each in _parts(element) or ()]
    start, is_reversed = element.attr("start") or "", "reversed" in element.attrs
    if not items or None in items or not re.fullmatch(r"-?\d{0,9}", start) or start == "-":
        return None
    said = _id(element) + (" reversed" if is_reversed else "") + (f' start="{int(start)}"' if start else "")
    markup = f"<{element.tag}{said}>" + "\n\n".join(filter(None, items)) + f"</{element.tag}>"
    ordered = element.tag == "ol" or None
    return _block("list", markup, ordered=ordered, start=int(start) if start else None, reversed=is_reversed or None)


def _item(item: Element) -> str | None:
    """Return the block for an item of one line or one paragraph, which a list may follow."""
    nodes = [each for each in item.children if isinstance(each, Element) or (isinstance(each, Text) and each.data)]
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
    if any(each.matches(_NOT_TEXT) or each.select_one(_NOT_TEXT) for each in elements):
        return None
    text = shielded("".join(each.html for each in nodes).strip(" \t\r\n"))
    return _block("list-item", f"<li>{text}{nested}</li>")


def _table(table: Element, label: Element | None = None) -> str | None:
    """Return the block for a table whose cells hold only text, and span no others."""
    sections = children_of(table)
    if sections and sections[0].tag == "caption" and label is None:
        label = sections.pop(0)
    names = [each.tag for each in sections]
    is_plain = names and names == [name for name in ("thead", "tbody", "tfoot") if name in names]
    if not is_plain or (caption := _caption(label)) is None or table.select_one(":is(thead, tbody, tfoot, tr)[id]"):
        return None
    markup = []
    for section in sections:
        rows = [[_cell(cell) for cell in children_of(row)] for row in children_of(section)]
        if not rows or any(not row or None in row for row in rows):
            return None
        inner = "".join(f"<tr>{''.join(filter(None, row))}</tr>" for row in rows)
        markup.append(f"<{section.tag}>{inner}</{section.tag}>")
    figure = f'<figure{_id(table)} class="wp-block-table"><table>{"".join(markup)}</table>{caption}</figure>'
    return _block("table", figure, hasFixedLayout=False)


def _cell(cell: Element) -> str | None:
    parts = _parts(cell)
    inner = parts[0] if parts and len(parts) == 1 and parts[0].tag == "p" and not parts[0].attrs else cell
    if set(cell.attrs) - ({"scope"} if cell.tag == "th" else set()) or inner.select_one(_NOT_TEXT):
        return None
    scope = f' scope="{escape(value)}"' if (value := cell.attr("scope")) else ""
    return f"<{cell.tag}{scope}>{_text(inner)}</{cell.tag}>"
