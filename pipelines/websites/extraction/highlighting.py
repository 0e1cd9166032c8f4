"""A stored page in its own styles, inert, with what the rules keep and remove marked on it."""

from turbohtml import Document, Element

from pipelines.html.page import BLOCKS, body_of, children_of, lineage, working_copy
from pipelines.html.preview import Preview
from pipelines.websites.extraction.extract import Regions, locate
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.selectors import by_opening, names_of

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


def highlighted(source: Document, rules: Rules, preview: Preview) -> str:
    """Return the marked page. Each block carries a selector for itself, `data-selector`, so that it can be picked."""
    page = working_copy(source)
    body = body_of(page)
    regions = locate(page, rules)
    for element in body.iter_elements(include_self=True):
        if names := names_of(element):
            element.attrs["data-selector"] = names[0]
        elif element.tag in BLOCKS:
            element.attrs["data-selector"] = next(iter(by_opening(element)), None) or element.css_path()
    _mark(regions)
    sheets = "".join(sheet.html for sheet in body_of(source).select("style, link"))  # The working copy has lost these.
    return preview.styled(page.html + sheets, _MARKS)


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
