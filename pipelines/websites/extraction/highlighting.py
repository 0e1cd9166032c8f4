"""A stored page in its own styles, inert, with what the rules keep and remove marked on it."""

from turbohtml import Document, Element

from pipelines.html.page import BLOCKS, body_of
from pipelines.html.preview import Preview
from pipelines.websites.extraction.regions import Regions, Why, locate
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.selectors import names_of
from pipelines.websites.extraction.working_copy import WorkingCopy

_MARKS = """
[data-region], [data-picked] {
  outline: 4px solid var(--mark) !important; outline-offset: -4px;
  box-shadow: inset 0 0 0 100vmax color-mix(in srgb, var(--mark) 12%, transparent) !important;
}
[data-region=kept] { --mark: #15803d }
[data-region=field] { --mark: #2459cf }
[data-region=removed] { --mark: #c0262d; outline-style: dashed !important; opacity: .55 !important }
[data-picked][data-block] { --mark: #e08a00; opacity: 1 !important }
* { cursor: crosshair !important }
:where(a) { color: #2459cf }
"""


def highlighted(source: Document, rules: Rules, preview: Preview) -> str:
    """Return the marked page. Each block has its place among `blocks_of` as `data-block`, so that it can be picked."""
    copy = WorkingCopy(source, preview.uri)
    blocks, regions = blocks_of(copy), locate(copy, rules)
    for place, block in enumerate(blocks):
        block.attrs["data-block"] = str(place)
    _mark(regions)
    sheets = "".join(sheet.html for sheet in body_of(source).select("style, link"))  # The working copy has lost these.
    return preview.styled(copy.page.html + sheets, _MARKS)


def blocks_of(copy: WorkingCopy) -> list[Element]:
    """Return the elements that a rule could be about."""
    return [each for each in copy.body.iter_elements(include_self=True) if each.tag in BLOCKS or names_of(each)]


def _mark(regions: Regions) -> None:
    marks: dict[str, list[Element]] = {
        "kept": regions.kept,
        "removed": [each.element for each in regions.removed],
        "field": [*regions.fields.values(), *(each.element for each in regions.removed if each.why is Why.FIELD)],
    }
    for region, elements in marks.items():
        for element in elements:
            element.attrs["data-region"] = region
