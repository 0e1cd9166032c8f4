"""A stored page in its own styles, inert, with what the rules keep and remove marked on it."""

from turbohtml import Document, Element

from pipelines.html.page import BLOCKS, body_of
from pipelines.html.preview import Preview
from pipelines.websites.extraction.regions import Regions, Why, locate
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.selectors import by_opening, names_of
from pipelines.websites.extraction.working_copy import WorkingCopy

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
    copy = WorkingCopy(source, preview.uri)
    regions = locate(copy, rules)
    for element in copy.body.iter_elements(include_self=True):
        if names := names_of(element):
            element.attrs["data-selector"] = names[0]
        elif element.tag in BLOCKS:
            element.attrs["data-selector"] = next(iter(by_opening(element)), None) or element.css_path()
    _mark(regions)
    sheets = "".join(sheet.html for sheet in body_of(source).select("style, link"))  # The working copy has lost these.
    return preview.styled(copy.page.html + sheets, _MARKS)


def _mark(regions: Regions) -> None:
    marks: dict[str, list[Element]] = {
        "kept": regions.kept,
        "removed": [each.element for each in regions.removed],
        "field": [*regions.fields.values(), *(each.element for each in regions.removed if each.why is Why.FIELD)],
    }
    for region, elements in marks.items():
        for element in elements:
            element.attrs["data-region"] = region
