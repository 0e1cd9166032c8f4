"""Text whose sense lies in a style, a role or a script: emphasis, formulas, code, labels and direction."""

import re
from collections.abc import Iterator

from turbohtml import Element, Text

from pipelines.html.page import ANY_BLOCK, ANY_HEADING, BLOCKS, children_of, length, lineage, outermost, squeeze

_EMPHASIS = {
    "strong": re.compile(r"font-weight:(?:bold|[6-9]00)"),
    "em": re.compile(r"font-style:(?:italic|oblique)"),
    "s": re.compile(r"text-decoration[\w-]*:[^;]*line-through"),
    "u": re.compile(r"text-decoration[\w-]*:[^;]*underline"),
    "sup": re.compile(r"vertical-align:super"),
    "sub": re.compile(r"vertical-align:sub"),
}
_PLAIN = {"b": "font-weight", "strong": "font-weight", "i": "font-style", "em": "font-style"}
_PROPERTIES = "font-weight font-style text-decoration vertical-align white-space direction list-style"
_STYLED = f"[style]:is({', '.join(f'[style*={name} i]' for name in _PROPERTIES.split())}):not(pre *, svg *)"
_NUMBERING = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_GUTTERS = """.gutter, .linenos, .lineno, .linenodiv, .line-numbers-rows, .line-number, .rouge-gutter, .blob-num,
    .hljs-ln-numbers, .crayon-nums, .lnt, .ln"""
_LISTINGS = ":is(div.fragment, div.code, div.highlight, td.code > div):has(> div.line):not(pre *)"
_TOOLTIPS = "pre span > :is([role=tooltip], .tooltiptext, .tooltip-text, .annottext, .twoslash-popup-container)"
_DRAWN_FORMULAS = """.MathJax_Preview, .katex-mathml + .katex-html, mjx-container:has(math) > :is(mjx-math, svg),
    .mwe-math-element:has(math) img"""
_SCREEN_SIZE = re.compile(r"hidden|hide|visible|show-for|mobile|desktop|\bd-(?:\w\w-)?none|clone|duplicate")
_SIZED = ", ".join(f"[class*={name}]" for name in ("hid", "visible", "show-for", "mobile", "desktop", "-none", "clone",
                                                   "duplicate"))  # fmt: skip


def read_text(body: Element) -> Iterator[Element]:
    """Turn styles, roles and scripts into tags. Yield the elements that only repeat or number other text."""
    for element in body.select(_STYLED):
        _read_style(element, "".join((element.attr("style") or "").lower().split()))
    for element in body.select("[role]"):
        _read_role(element, body)
    for formula in (formulas := body.select("script[type^='math/']")):
        _show_formula(formula)
    for box in body.select("li input[type=checkbox][disabled]"):
        box.insert_before(Text("☑" if box.checked else "☐"))
    for button in body.select("button"):
        if presents_content(button):
            button.tag = "span"
    for listing in body.select(_LISTINGS):  # Only a stylesheet keeps the indentation of these lines.
        listing.insert(0, Element("pre", None, listing.select("div.line")))
    if body.select_one("pre, code"):
        yield from _read_code(body)
    if formulas or body.select_one("math"):
        yield from body.select(_DRAWN_FORMULAS)
    yield from _twins(body)


def open_fallback(body: Element) -> None:
    """Show the `noscript` in which a page that scripts draw holds all its text."""
    for fallback in body.select("noscript:has(p):has(a[href])"):
        unseen = sum(length(each) for each in outermost(body.select("noscript, script, style, template")))
        if length(fallback) > max(200, length(body) - unseen):
            fallback.tag = "div"


def presents_content(button: Element) -> bool:
    """Return whether a button is the heading of what it unfolds, or a frame around content, and not just a control."""
    if button.closest(f"{ANY_HEADING}, dt, summary") or button.select_one(f"{ANY_BLOCK}, img"):
        return True
    unfolds = button.matches("[aria-expanded], [aria-controls], [data-toggle], [data-bs-toggle], [class*=accordion]")
    return unfolds and (len(button.text.split()) > 3 or button.text.rstrip().endswith("?"))


def _show_formula(script: Element) -> None:
    """Put the formula that MathJax would draw from a script into the page. Other notations than MathML become text."""
    notation = script.attr("type") or ""
    if notation.startswith("math/mml"):
        script.insert_adjacent_html("beforebegin", script.text)
    elif notation.startswith("math/tex"):
        script.insert_before(Text(rf"\[{script.text}\]" if "display" in notation else rf"\({script.text}\)"))
    else:
        script.insert_before(Text(f"`{script.text}`"))


def _read_style(element: Element, style: str) -> None:
    """Turn a style into markup. Editors that paste from word processors write everything as a style."""
    if element.tag in _PLAIN and re.search(f"{_PLAIN[element.tag]}:(?:normal|[1-4]00)", style):
        element.tag = "span"
    if "direction:rtl" in style:
        element.attrs["dir"] = "rtl"
    if element.tag == "ol" and (numbering := next((mark for name, mark in _NUMBERING.items() if name in style), "")):
        element.attrs["type"] = numbering
    if "white-space:pre" in style and element.tag in ("div", "p", "code") and "\n" in element.text.strip():
        if "white-space:pre-" not in style or element.tag == "code" or "monospace" in style:
            element.tag = "pre"
            return
        _break_lines(element)
    if element.tag in ("span", "font", "p", "div", "li", "td") and not element.select_one(ANY_BLOCK):
        for tag, pattern in _EMPHASIS.items():
            if pattern.search(style) and element.text.strip() and not (tag == "u" and element.closest("a")):
                element.wrap_children(Element(tag))


def _break_lines(element: Element) -> None:
    for text in [node for node in element.descendants if isinstance(node, Text) and "\n" in node.data.strip()]:
        first, *others = text.data.split("\n")
        text.replace_with(Text(first), *(node for line in others for node in (Element("br"), Text(line))))


def _read_role(element: Element, body: Element) -> None:
    match element.attr("role"):
        case "heading" if element.tag in ("div", "p", "span") and not element.select_one(ANY_BLOCK):
            level = element.attr("aria-level") or "2"
            element.tag = f"h{level}" if level in ("1", "2", "3", "4", "5", "6") else "h6"
        case "img" if element.tag in ("i", "span") and not len(element):
            element.text = element.attr("aria-label") or ""
        case "tab" if not element.closest(ANY_HEADING) and (panel := _panel_of(element, body)):
            # With every panel shown, a label means something only above its own.
            if not squeeze(panel.text).startswith(label := squeeze(element.text)):
                panel.insert(0, Element("p", None, [Element("strong", None, [Text(label)])]))
        case "tab" if element.tag == "button":
            element.tag = "div"


def _panel_of(tab: Element, body: Element) -> Element | None:
    """Return the panel that the tab names, or that names the tab, or else the one in the same place in its row."""
    names = [(tab.attr(name) or "").lstrip("#") for name in ("aria-controls", "data-bs-target", "data-target", "href")]
    name, own = next(filter(None, names), " "), tab.attr("id") or " "
    if isinstance(named := body.xpath_one(".//*[@id=$name or @aria-labelledby=$own]", name=name, own=own), Element):
        return named
    group = next((each for each in lineage(tab)[:5] if each.select_one("[role=tabpanel]")), tab)
    tabs, panels = group.select("[role=tab]"), group.select("[role=tabpanel]")
    return panels[tabs.index(tab)] if tab in tabs and len(tabs) == len(panels) else None


def _read_code(body: Element) -> Iterator[Element]:
    for gutter in body.select(_GUTTERS):
        is_beside_code = gutter.closest("pre, code") or (gutter.tag == "td" and gutter.closest("tr:has(pre, code)"))
        if is_beside_code and not gutter.text.strip("0123456789 \t\n\xa0"):
            yield gutter
    for tooltip in body.select(_TOOLTIPS):  # Without the stylesheet that hides it, it would read as part of the code.
        if isinstance(term := tooltip.parent, Element):
            term.tag, term.attrs["title"] = "abbr", squeeze(tooltip.text)
            yield tooltip
    for line in reversed(body.select("pre br, pre > div, pre > code > div")):
        if line.tag == "br":
            line.replace_with(Text("\n"))
        elif not line.text.endswith("\n"):
            line.tag = "span"
            line.append(Text("\n"))


def _twins(body: Element) -> Iterator[Element]:
    """Yield the copies of blocks that a page holds once for each size of screen, or again to loop a slideshow."""
    seen: set[Element] = set()
    for block in body.select(_SIZED):
        if block.tag not in BLOCKS | {"img"} or not _SCREEN_SIZE.search(block.attr("class") or ""):
            continue
        parent = block.parent
        if not isinstance(parent, Element) or len(parent) > 200 or not any(shown := _shown(block)):
            continue
        others = (each for each in children_of(parent) if each not in seen)
        if any(each is not block and _shown(each) == shown for each in others):
            seen.add(block)
            yield block


def _shown(block: Element) -> tuple[str, list[str]]:
    """Return its words, and its addresses, lists and tables. Where those differ, neither copy stands for the other."""
    parts = block.iter_elements(("img", "iframe", "video", "source", "a", "table", "ul", "ol"), include_self=True)
    return squeeze(block.text), [each.attr("src") or each.attr("href") or each.tag for each in parts]
