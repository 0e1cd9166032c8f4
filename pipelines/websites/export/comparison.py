"""A migrated page as it was, in one piece that a sandboxed frame can show."""

from typing import Any

from turbohtml import Element

from pipelines.html.page import ANY_BLOCK, body_of
from pipelines.html.preview import Preview
from pipelines.sdk import Item, Project
from pipelines.websites.account.page import removed_blocks
from pipelines.websites.account.reporting import REASONS
from pipelines.websites.account.written import file_name, letters
from pipelines.websites.extraction.files import file_as_page
from pipelines.websites.extraction.meaning.pictures import source_of
from pipelines.websites.extraction.pieces import EMBEDS, Kind
from pipelines.websites.extraction.regions import Why
from pipelines.websites.extraction.templates import as_fetched, as_shown
from pipelines.websites.models import MappedUrl

_MARKS = """
[data-gone] { outline: 2px dashed var(--mark) !important; outline-offset: 0 !important; --mark: #6b7280 }
[data-fate=removed] { opacity: .6 !important }
[data-fate=moved] { --mark: #2459cf }
[data-fate=lost] { --mark: #c0262d; outline-style: solid !important }
[data-gone]:not(tr, tbody, td)::before {
  content: attr(data-gone) !important; display: inline-block !important; position: relative !important;
  z-index: 99999; width: auto !important; height: auto !important; margin-inline-end: 4px; padding: 0 4px;
  grid-column: 1 / -1; place-self: start; vertical-align: top; background: var(--mark) !important;
  color: #fff !important; font: 10px/14px system-ui, sans-serif !important; text-transform: none; white-space: nowrap;
}
"""


def old_look(project: Project, page: Item, address: MappedUrl) -> str:
    """Return the source in its own styles, with what did not reach the new page marked, and why."""
    shown = as_shown(project, as_fetched(_as_page(page)))
    source = shown.html
    for why, rule, element in list(removed_blocks(source, page.metadata.get("removed_blocks", []))):
        if element.text.strip() or element.matches("img, :has(img)"):
            is_moved = why == Why.FIELD
            _mark(element, *(("moved", f"Moved: {rule}") if is_moved else ("removed", REASONS[why])))
    for kind, text in address.measures.get("lost", ()):
        if lost := _find(body_of(source), kind, text):
            _mark(lost, "lost", "Lost")
    return Preview(project, shown.uri).styled(source.html, _MARKS)


def blocks_of(page: Item, account: dict[str, Any]) -> list[dict[str, Any]]:
    """Return those of the site's removed blocks that this page had."""
    had = {(why, rule) for why, rule, _ in page.metadata.get("removed_blocks", ())}
    blocks = (each for each in account.get("blocks", ()) if (each["why"], each["rule"]) in had)
    return [each | {"reason": REASONS[each["why"]]} for each in blocks]


def _as_page(document: Item) -> Item:
    """Return a copy of the document, which is converted if it is a file that a decision turns into a page."""
    if not (page := document.copy()).is_page:
        file_as_page(page)
    return page


def _mark(element: Element, fate: str, label: str) -> None:
    element.attrs["data-fate"], element.attrs["data-gone"] = fate, label


def _find(body: Element, kind: str, text: str) -> Element | None:
    """Return the element of a piece, given the words or the address by which the account quotes it."""
    if kind == Kind.PASSAGE:
        start = letters(" ".join(text.split()[:4]).rstrip("…"))
        return next((each for each in reversed(body.select(ANY_BLOCK)) if start in letters(each.text)), None)
    name = file_name(text.rpartition(" (")[2].removesuffix(")"))
    elements = body.select("a[href]" if kind == Kind.LINK else f"img, {EMBEDS}")
    return next((each for each in elements if file_name(each.attr("href") or source_of(each)) == name), None)
