"""Turning the kept region into plain, safe markup: structure stays, and presentation and behaviour go."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from pipelines.html.page import (
    ANY_BLOCK,
    ANY_HEADING,
    BLOCKS,
    WRAPPERS,
    anchor,
    anchor_names,
    children_of,
    lineage,
    wrappers_of,
)

_CONTROLS = """script, input, select, textarea, datalist, button, dialog:has(form), meta,
    label:has(input, select, textarea)"""
_MEDIA = "img, svg, math, video, audio, iframe, object, embed, canvas, hr, table"
_RENAMED = {"tt": "code", "strike": "s", "acronym": "abbr", "dir": "ul", "menu": "ul", "listing": "pre", "xmp": "pre"}
_RENAMED |= dict.fromkeys(sorted(WRAPPERS - {"div"} | {"dialog", "fieldset", "legend"}), "div")
_LANGUAGE = re.compile(r"\b(?:language-|lang-|highlight-(?:source-)?|brush:\s*)(?!default|none|text\b)([\w+#]+)")
_PERMALINK_SIGNS = frozenset(["", "#", "¶", "§", "🔗", "∞"])
SHORTCUT = re.compile(
    r"\W*(?:(?:(?:back|return|go) to (?:the )?)?(?:top(?: of (?:the )?page)?)?|(?:skip|jump) to [\w ]+)\W*",
    re.IGNORECASE,
)


def anchors_in(element: Element) -> list[str]:
    """Return the names by which a link can reach the element or a part of it."""
    carriers = (element, *element.select("[id]:not(svg *), a[name]"))
    return [name for each in carriers for name in anchor_names(each)]


def drop(element: Element) -> None:
    """Remove the element, but let links to it land where it was."""
    if element.parent is not None:
        element.replace_with(*map(anchor, anchors_in(element)), Text(" " if element.tag in BLOCKS else ""))


def drop_permalinks(root: Element) -> None:
    """Remove the signs that link a heading or a term to itself."""
    for link in root.select('a[href*="#"]'):
        sign = link.text.strip(" \t\n\u200b")
        # Icon fonts draw their signs with private characters.
        if sign in _PERMALINK_SIGNS or (len(sign) == 1 and "\ue000" <= sign <= "\uf8ff"):
            is_local = (link.attr("href") or "").startswith("#") or link.closest(ANY_HEADING)
            if is_local and not link.select_one("img") and not link.closest("svg"):
                drop(link)


def left_behind(content: Element) -> dict[str, int]:
    """Return how many forms and scripts the content has, which a static page cannot keep."""
    scripts = content.select("script:is(:not([type]), [type*=script i], [type=module], [type=''])")
    counts = {"forms": len(content.select("form")), "scripts": len(scripts)}
    return {name: count for name, count in counts.items() if count}


def clean(content: Element) -> None:
    """Simplify what the element holds, in place. `sanitise` then sees to the attributes."""
    _drop_controls(content)
    drop_permalinks(content)
    _drop_shortcuts(content)
    _name_anchors_by_id(content)
    _mark_code_languages(content)
    _drop_redundant_directions(content)
    for table in reversed(content.select("table")):
        _flatten_if_layout(table)
    for element in list(content.iter_elements(tuple(_RENAMED))):
        element.tag = _RENAMED[element.tag]
    # Only in the old quirks mode can a paragraph hold a table.
    for paragraph in content.select("p:has(table)"):
        paragraph.tag = "div"
    content.strip_tags("span:not([id], [lang], [dir]), font:not([id]), a:not([id], [href], svg *)")
    for block in reversed(list(content.iter_elements(("div", "p")))):
        _unwrap_if_redundant(block)


def _drop_shortcuts(content: Element) -> None:
    """Remove arrows, "Back to top" and "Jump to search" if their target went with the template."""
    links = content.select('a[href^="#"]:not([href="#"], svg *, pre *)')
    suspects = [link for link in links if len(link.text) < 30 and SHORTCUT.fullmatch(link.text)]
    targets = set(anchors_in(content)) if suspects else set()
    for link in suspects:
        if unquote(link.attr("href") or "")[1:] not in targets:
            drop(link)


def _drop_controls(content: Element) -> None:
    """Remove the controls, except a text box that only presents a listing."""
    for box in content.select("textarea[readonly], textarea:not(form *)"):
        box.tag = "pre" if box.text.strip() else box.tag
    for control in content.select(_CONTROLS):
        control.extract()


def _drop_redundant_directions(content: Element) -> None:
    """Remove each `dir` that repeats the inherited direction. Word processors give one to every paragraph."""
    for element in reversed(content.select("[dir]:not(bdo)")):
        above = next(filter(None, (each.attr("dir") for each in wrappers_of(element))), "ltr")
        if (element.attr("dir") or above).lower() == above.lower():
            del element.attrs["dir"]


def _name_anchors_by_id(content: Element) -> None:
    for link in content.select("a[name]"):
        first, *others = anchor_names(link) or [""]
        if first:
            link.attrs["id"] = first
            link.insert_before(*map(anchor, others))
    for carrier in content.select("a:not([href], svg *), font"):
        carrier.tag = "span"


def _mark_code_languages(content: Element) -> None:
    """Give each block of code one class, `language-x`, if its language is named on it, in it or around it."""
    languages = {}
    for block in content.select("pre"):
        near = [*children_of(block)[:1], *lineage(block)[:3]]
        if named := _LANGUAGE.search(" ".join(each.attr("class") or "" for each in near)):
            languages[block] = named[1]
    for block in content.select("pre[class]"):
        del block.attrs["class"]
    for block, language in languages.items():
        block.attrs["class"] = f"language-{language}"


def _flatten_if_layout(table: Element) -> None:
    """Flatten a table of one column, or of one row of blocks, since it only arranges its cells."""
    parts = children_of(table)
    rows = [row for part in parts for row in children_of(part) if row.tag == "tr"]
    cells = [cell for row in rows for cell in children_of(row) if cell.tag in ("td", "th")]
    if any(each.tag in ("caption", "thead", "th") for each in parts + cells):
        return
    if len(cells) <= len(rows) or (len(rows) == 1 and any(cell.select_one(ANY_BLOCK) for cell in cells)):
        for element in (table, *parts, *rows, *cells):
            element.tag = "div"


def _unwrap_if_redundant(block: Element) -> None:
    """Remove an empty paragraph, and the tags of a `div` that only holds other blocks."""
    if block.tag == "p":
        if not block.text.strip() and not block.select_one(_MEDIA):
            drop(block)
    elif not block.attr("lang") and not block.attr("dir") and not any(map(_needs_a_block, block.children)):
        block.insert_before(*map(anchor, anchor_names(block)))
        block.insert_after(Text("\n"))
        block.unwrap()


def _needs_a_block(node: object) -> bool:
    if isinstance(node, Element):
        return node.tag not in BLOCKS and (node.tag != "span" or bool(node.text.strip()))
    return isinstance(node, Text) and bool(node.data.strip())
