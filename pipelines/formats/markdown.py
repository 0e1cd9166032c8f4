"""HTML as Markdown, with raw HTML only for what Markdown cannot say.

turbohtml writes the Markdown, and would flatten the rest. So the rest is first turned into literal nodes, which it
copies as they are. Inside a raw table, figure or list, paragraphs are Markdown again.
"""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

import turbohtml
from turbohtml import Element, Markdown, Node, Text

from pipelines.html.links import as_browsers_read
from pipelines.html.page import ANY_HEADING, HEADINGS, anchor_names, element_before

_BLOCKS = (
    "address, article, aside, blockquote, center, details, div, dl, fieldset, figure, footer, form, header, hr, iframe,"
    f" nav, ol, p, pre, section, table, ul, {ANY_HEADING}"
)
_BLOCK_TAGS = frozenset(_BLOCKS.split(", "))
_EMBEDS = "audio, embed, iframe, img:not([src]), img[srcset], img[usemap], map, math, object, picture, svg, video"
_RAW_PHRASES = (
    "abbr[title], span[dir], span[lang], bdi, bdo, ins, kbd, mark, rp, rt, ruby, sub, sup, u,"
    " code:has(a, img, sub, sup, x-literal)"
)
_RAW_BLOCKS = (
    "details, dl, figure, table, ol[reversed], ol[type]:not([type='1']), ol:has(> li[value]), div[dir]:not([dir=auto])"
)
_FRAMES = frozenset({"colgroup", "tbody", "tfoot", "thead", "tr"})
_PARTS = _FRAMES | {"caption", "col", "dd", "dt", "figcaption", "li", "summary", "td", "th"}
_SYNONYMS = {"cite": "em", "dfn": "em", "var": "em", "samp": "code", "tt": "code", "dir": "ul", "menu": "ul"}
_HOLDS_TEXT = frozenset({"caption", "dd", "dt", "li", "p", "td", "th", *HEADINGS})
_WRAPPERS = frozenset({"article", "blockquote", "div", "dl", "ol", "section", "tbody", "thead", "tr", "ul"})
_TAG_OR_SYNTAX = re.compile(r'(<(?:"[^"]*"|[^">])*>)|[\\`*_\[\]~]')
_PLAIN_ID = re.compile(r"[A-Za-z0-9][\w.:-]*", re.ASCII)
_END_MARK = "\0;"  # No parsed text has a NUL.

_OPTIONS = Markdown(
    tables=Markdown.Tables(header="detect"),
    inline=Markdown.Inline(quote_open="“", quote_close="”"),
    converters={
        "x-literal": lambda element, _: _spelt(element),
        "dd": lambda _, markdown: ":   " + re.sub(r"\n(?=.)", "\n    ", markdown),
    },
)


def to_markdown(html: str, *, extended: bool = False) -> str:
    """Return the body of a page, or a fragment, as CommonMark with GitHub's tables. Every anchor is kept.

    `extended` also uses definition lists and `{#id}` after headings, which Hugo and Pandoc read.
    """
    body = turbohtml.parse(html, positions=False).select_one("body")
    if body is None:
        return ""
    body.remove("script, noscript, template, style:not(svg style)")
    for element in body.select(", ".join(_SYNONYMS)):
        element.tag = _SYNONYMS[element.tag]
    for block in body.select(f":is(p, ul, ol, blockquote, {ANY_HEADING})[dir]:not([dir=auto])"):
        block.wrap(Element("div", {"dir": block.attr("dir")}))
    _trim_addresses(body)
    _gather_items(body)
    _keep_blocks(body, extended)
    for element in body.select(_EMBEDS):
        markup = _TAG_OR_SYNTAX.sub(lambda found: found[1] or f"&#{ord(found[0])};", element.html)
        literal = _literal(_one_line(markup).replace("|", "&#124;"))
        element.replace_with(Element("p", None, [literal]) if element.tag == "iframe" else literal)
    # Markdown breaks a line only between two pieces of text. Above all, a tag alone on a line would open raw HTML.
    for line_break in body.select("br:not(pre br, code br)"):
        around = _nearest(line_break.previous_siblings), _nearest(line_break.next_siblings)
        if line_break.closest(ANY_HEADING) or not all(node and node.text.strip() for node in around):
            line_break.replace_with(_literal("<br>"))
    heading_ids = _keep_anchors(body, extended)
    for element in body.select(_RAW_PHRASES):
        if not element.select_one(_BLOCKS) and not element.closest("pre"):
            element.insert(0, _literal(_start_tag(element, "title", "dir", "lang")))
            element.append(_literal(f"</{element.tag}>"))
            element.tag = "span"
    if extended:
        _extend(body, heading_ids)
    markdown = body.to_markdown(_OPTIONS).replace(_END_MARK, "")
    return markdown + "\n" if markdown else ""


def _trim_addresses(body: Element) -> None:
    """Take out the white space that browsers ignore in an address, since Markdown would make it part of the path."""
    for tag, name in (("a", "href"), ("img", "src")):
        for element in body.select(f"{tag}[{name}]"):
            if (address := as_browsers_read(written := element.attr(name) or "")) != written:
                element.attrs[name] = address


def _literal(text: str) -> Element:
    return Element("x-literal", {"text": text})


def _spelt(literal: Element) -> str:
    """Return a literal's text, followed by `_END_MARK` if it ends in a tag and shares its line.

    turbohtml reads the whole line after each such tag, to see if it opens a block of raw HTML. The mark stops that.
    """
    text, beside = literal.attr("text") or "", (_nearest(literal.previous_siblings), _nearest(literal.next_siblings))
    shares = any(node is not None and not (isinstance(node, Element) and node.tag in _BLOCK_TAGS) for node in beside)
    return text + _END_MARK if shares and text.endswith(">") and "\n" not in text else text


def _is_significant(node: Node) -> bool:
    return isinstance(node, Element) or (isinstance(node, Text) and bool(node.data.strip()))


def _nearest(siblings: Iterator[Node]) -> Node | None:
    return next(filter(_is_significant, siblings), None)


def _one_line(markup: str) -> str:
    return re.sub(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*", " ", markup)


def _start_tag(element: Element, *names: str) -> str:
    kept = [name for name in names or element.attrs if name in element.attrs]
    attributes = "".join(f' {name}="{escape(element.attr(name) or "")}"' for name in kept)
    return _one_line(f"<{element.tag}{attributes}>").replace("|", "&#124;")


def _children(element: Element) -> list[Node]:
    return list(filter(_is_significant, element))


def _gather_items(body: Element) -> None:
    """Make every list item, term and definition a child of its list. Browsers do not insist, but Markdown does."""
    for group in body.select("dl > div:has(> dt, > dd)"):
        if (name := group.attr("id")) and (first := group.select_one("dt, dd")):
            first.insert(0, Element("a", {"id": name}))
        group.unwrap()
    lists: set[Node] = set()
    for stray in body.select("li:not(ul > li, ol > li), dd:not(dl > dd), dt:not(dl > dt)"):
        tag = "ul" if stray.tag == "li" else "dl"
        before = _nearest(stray.previous_siblings)
        if before in lists and isinstance(before, Element) and before.tag == tag:
            before.append(stray)
        else:
            lists.add(stray.wrap(Element(tag)))


def _keep_blocks(body: Element, extended: bool) -> None:
    # An anchor is written as a link, which would end the link around it.
    for link in body.select(f"a[href]:has({_BLOCKS})"):
        for named in link.select("[id]:not(svg *)"):
            link.insert_before(Element("span", {"id": named.attr("id")}))
            del named.attrs["id"]
    for element in body.select(f"{_RAW_BLOCKS}, a[href]:has({_BLOCKS})"):
        if (element.tag == "table" and _is_grid(element)) or (extended and element.tag == "dl" and _pairs_up(element)):
            continue
        nodes: list[Node] = []
        for raw, run in groupby(list(_opened(element)), key=lambda part: isinstance(part, str)):
            if raw:
                nodes.append(Element("p", None, [_literal("\n".join(map(str, run)))]))
            else:
                nodes.extend(part for part in run if isinstance(part, Node))
        element.replace_with(Element("div", None, nodes))
    # In a tight list, a table would be read as more of the paragraph that ends the block before it.
    for table in body.select("li > :is(ol, ul, blockquote) + table, li > :is(ol, ul, blockquote) + div > table"):
        table.insert_before(Element("p", None, [_literal("<!-- -->")]))
    for element in body.select("pre:has(a[href], img, svg, math)"):
        element.replace_with(Element("p", None, [_literal(element.html)]))


def _opened(element: Element) -> Iterator[str | Node]:
    """Yield the element as lines of raw HTML, and between them the nodes that can be Markdown."""
    if element.tag in _PARTS and not element.select_one(_BLOCKS):
        yield _one_line(element.html)
        return
    yield _start_tag(element)
    holds_parts = element.tag in _FRAMES or element.tag not in _PARTS
    for node in element.children:
        if holds_parts and isinstance(node, Element) and node.tag in _PARTS:
            yield from _opened(node)
        elif not isinstance(node, Text) or node.data.strip() or not _between_parts(node):
            yield node
    yield f"</{element.tag}>"


def _between_parts(space: Text) -> bool:
    return any(
        node is None or (isinstance(node, Element) and node.tag in _PARTS)
        for node in (space.previous_sibling, space.next_sibling)
    )


def _is_grid(table: Element) -> bool:
    """Return whether a pipe table can say it: equal rows of single lines, with headings in the first row or nowhere."""
    if table.select_one("table, tfoot, tr ~ tr > th, thead ~ * th, tbody ~ tbody th, thead > tr ~ tr"):
        return False
    if table.select_one("th") and table.select_one("tr:has(> th) > td"):
        return False
    for cell in table.select(f":is(td, th):is([colspan], [rowspan], :has({_BLOCKS}))"):
        if {cell.attr("colspan", "1"), cell.attr("rowspan", "1")} != {"1"}:
            return False
        blocks = cell.select(_BLOCKS)
        if blocks and (len(blocks) > 1 or blocks[0].tag not in ("p", "div") or _children(cell) != blocks):
            return False
    widths = {len(row.select("td, th")) for row in table.select("tr")}
    return len(widths) == 1 and widths != {0}


def _pairs_up(definitions: Element) -> bool:
    """Return whether it is all one-line terms, each run of them followed by definitions."""
    parts = [node for node in _children(definitions) if isinstance(node, Element) and node.text.strip()]
    return (
        len(parts) == len(_children(definitions))
        and re.fullmatch(r"dt (d[dt] )*dd", " ".join(part.tag for part in parts)) is not None
        and not any(part.select_one(f"{_BLOCKS}, br") for part in parts if part.tag == "dt")
    )


def _keep_anchors(body: Element, extended: bool) -> dict[Element, str]:
    """Put an empty link where each id was. Return the ids that headings can carry themselves."""
    heading_ids: dict[Element, str] = {}
    named = body.select("[id], a[name]")
    for element in sorted(named, key=lambda each: each.tag not in HEADINGS):
        for name in anchor_names(element):
            start = _start_of(element)
            if extended and start.tag in HEADINGS and start not in heading_ids and _PLAIN_ID.fullmatch(name):
                heading_ids[start] = name
                continue
            anchor = _literal(_start_tag(Element("a", {"id": name})) + "</a>")
            if start.tag in _HOLDS_TEXT:
                start.insert(0, anchor)
            else:
                start.insert_before(anchor)
    return heading_ids


def _start_of(element: Element) -> Element:
    """Return the innermost block that begins where the element does, or the outermost code or link that holds it."""
    closed = [each for each in element.ancestors if isinstance(each, Element) and each.tag in ("pre", "code", "a")]
    if closed:
        return closed[-1]
    while element.tag in _WRAPPERS or element.tag in ("li", "dd", "td", "th"):
        first = next((node for node in _children(element) if not _is_mark(node)), None)
        if not isinstance(first, Element) or not (first.tag in _WRAPPERS or first.tag in _HOLDS_TEXT):
            break
        element = first
    return element


def _is_mark(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in ("a", "span") and not len(node)


def _extend(body: Element, heading_ids: dict[Element, str]) -> None:
    """Write the extensions' syntax, and escape text that would be taken for it."""
    for holder in body.xpath_iter(".//*[text()[starts-with(normalize-space(), ': ')]]"):
        if isinstance(holder, Element) and not holder.closest("pre, code"):
            for text in [node for node in holder if isinstance(node, Text) and node.data.lstrip().startswith(":")]:
                before = text.previous_sibling
                if not before or (isinstance(before, Element) and before.matches(f"{_BLOCKS}, br")):
                    space, _, rest = text.data.partition(":")
                    text.replace_with(Text(space), _literal("\\:"), Text(rest))
    for heading in body.select(ANY_HEADING):
        if heading in heading_ids:
            heading.append(_literal(f" {{#{heading_ids[heading]}}}"))
        elif heading.text.rstrip().endswith("}"):
            heading.append(_literal(" {}"))
    for term in body.select("dt + dt"):
        if earlier := element_before(term):
            earlier.extend([_literal("\n"), *term.children])
            term.decompose()
