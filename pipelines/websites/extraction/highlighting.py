"""A stored page in its own styles, inert, with what the rules keep and remove marked on it."""

import re
from html import escape

import nh3
from turbohtml import Document, Element

from pipelines.html.assets import IMPORT, Assets
from pipelines.html.page import BLOCKS, body_of, children_of, lineage, working_copy
from pipelines.sdk import Item, Project
from pipelines.websites.extraction.extract import Regions, locate
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.selectors import by_opening, names_of

_ALLOWED = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
POLICY = f'<meta http-equiv="Content-Security-Policy" content="{_ALLOWED}">'
_MAX_BYTES, _MAX_FILES = 3 * 2**20, 100
_FETCH = re.compile(r"""(?:url|image-set)\((?:"[^"]*"|'[^']*'|[^)])*\)""", re.IGNORECASE)
_ACTIVE = "script, style, base, meta, iframe, frame, frameset, object, embed, source, track, use, image, foreignObject"
_ATTRIBUTES = """class id style role hidden align valign width height bgcolor color size face border
    cellpadding cellspacing colspan rowspan alt src dir type viewBox d points x y transform data-region data-selector"""
_MARKS = """
[data-region], [data-picked] {
  outline: 4px solid var(--mark) !important; outline-offset: -4px;
  box-shadow: inset 0 0 0 100vmax color-mix(in srgb, var(--mark) 12%, transparent) !important;
}
[data-region=kept] { --mark: #15803d }
[data-region=field] { --mark: #2459cf }
[data-region=removed] { --mark: #c0262d; outline-style: dashed !important; opacity: .55 !important }
[data-picked][data-selector] { --mark: #e08a00; opacity: 1 !important }
* { cursor: crosshair !important }
:where(a) { color: #2459cf }
"""


class PageAssets:
    """The stored stylesheets and images of one page, up to a few megabytes."""

    def __init__(self, project: Project, page: Item) -> None:
        self.stored, self.base = Assets(project, _MAX_BYTES, _MAX_FILES), page.html.base_url(page.uri)

    def image(self, reference: str) -> str | None:
        return self.stored.image(self.base, reference)

    def styles(self, page: Document) -> str:
        """The page's rules for the screen, with those that they import, and with nothing that would be fetched."""
        sheets = page.select(":is(style, link[rel=stylesheet i]):not([media=print i])")
        css = (each.text if each.tag == "style" else f'@import "{each.attr("href")}";' for each in sheets)
        return _FETCH.sub("none", self._with_imports("\n".join(css), self.base))

    def _with_imports(self, css: str, base: str) -> str:
        def imported(rule: re.Match[str]) -> str:
            sheet = self.stored.sheet(base, rule[1])
            return self._with_imports(sheet.text, sheet.uri) if sheet else ""

        return IMPORT.sub(imported, css)


def highlighted(source: Document, rules: Rules, assets: PageAssets) -> str:
    """Each block also carries a selector for itself, as `data-selector`, so that the user can point at it."""
    page = working_copy(source)
    body = body_of(page)
    regions = locate(page, rules)
    for element in body.iter_elements(include_self=True):
        if names := names_of(element):
            element.attrs["data-selector"] = names[0]
        elif element.tag in BLOCKS:
            element.attrs["data-selector"] = next(iter(by_opening(element)), None) or element.css_path()
    _mark(regions)
    body.remove(_ACTIVE)

    def embed(tag: str, name: str, value: str) -> str | None:
        if name == "src":
            return assets.image(value) if tag == "img" else None
        return _FETCH.sub("none", value) if name == "style" else value

    tags = {element.tag for element in body.iter_elements()} - {"script", "style"}
    markup = nh3.clean(
        body.inner_html,
        tags=tags,
        attributes={"*": set(_ATTRIBUTES.split())},
        attribute_filter=embed,
        url_schemes={"data", "http", "https"},
        link_rel=None,
    )
    carried = ("id", "class", "bgcolor", "data-region", "data-selector")
    attributes = "".join(f' {name}="{escape(body.attr(name) or "")}"' for name in carried)
    css = assets.styles(source).replace("<", r"\3c ")
    return f"<!DOCTYPE html>{POLICY}<style>{css}</style><style>{_MARKS}</style><body{attributes}>{markup}"


def _mark(regions: Regions) -> None:
    around = {wrapper for root in regions.kept for wrapper in list(lineage(root))[1:]}
    outside = [child for wrapper in around for child in children_of(wrapper) if child not in around]
    marks: dict[str, list[Element]] = {
        "removed": [each for each in outside if each not in regions.kept] + regions.removed,
        "kept": [each for each in regions.kept if each not in regions.removed],
        "field": [*regions.fields.values(), *filter(None, [regions.title])],
    }
    for region, elements in marks.items():
        for element in elements:
            element.attrs["data-region"] = region
