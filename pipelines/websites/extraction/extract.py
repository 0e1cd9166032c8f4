"""Taking a page apart, by a template's rules or on its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from unicodedata import bidirectional

from turbohtml import Document, Element, Text, parse

from pipelines.html.page import (
    ANY_HEADING,
    WRAPPERS,
    anchor,
    children_of,
    head_title,
    holds,
    length_before,
    line_of,
    words,
    wrappers_of,
)
from pipelines.html.sanitising import sanitise
from pipelines.websites.extraction.cleaning import anchors_in, clean, drop, left_behind
from pipelines.websites.extraction.fields import read_field
from pipelines.websites.extraction.pieces import EMBEDS, Pieces, key_of
from pipelines.websites.extraction.regions import Regions, Removal, Why, locate
from pipelines.websites.extraction.rules import Rules
from pipelines.websites.extraction.titles import title_text
from pipelines.websites.extraction.working_copy import WorkingCopy

STANDARD_FIELDS = ("title", "date", "modified", "author", "breadcrumb")

_MEDIA = f"img, {EMBEDS}"
_UNCOUNTED = b" \n\t\r" + bytes(range(0x80, 0xC0))  # White space, and all but the first byte of a character.


@dataclass(frozen=True)
class Extract:
    html: str
    """The content, without its title."""
    metadata: dict[str, Any]


def extract(
    source: Document,
    rules: Rules,
    declared: Mapping[str, Any] = {},
    *,
    url: str = "",
    moved: Mapping[Element, str] = {},
    body: str = "",
) -> Extract:
    """Return the page's content and fields. With empty rules they are guessed. The source is not changed.

    `declared` is the metadata from the page's head, which gives way to a rule but not to a guess. `moved` has the
    source's elements that became fields, each with its field's name. A `body` from the CMS replaces its own copy.
    """
    copy = WorkingCopy(source, url)
    regions = locate(copy, rules, moved)
    shown = title_text(regions.title) if regions.title else ""
    title = shown or next(iter(regions.stated_titles), None) or declared.get("title") or head_title(copy.page)
    metadata = {**declared, "title": title, "fields": {}}
    for name, element in regions.fields.items():
        if (name in rules.fields or name not in declared) and (value := read_field(name, element)):
            (metadata if name in STANDARD_FIELDS else metadata["fields"])[name] = value
    metadata |= {"removed_blocks": _removed_blocks(regions, copy), "withheld": _withheld(regions, copy, title)}
    whole = _letters(copy.body.text) - _letters(shown)

    content = _cut_out(regions)
    if body:
        _use_cms_body(content, WorkingCopy(parse(f"<body>{body}"), url).body)
    if _runs_right_to_left(title):
        content.attrs["dir"] = "rtl"  # A new page takes its direction from its title, so no block need repeat it.
    _drop_repeated_title(content, title)
    metadata["left_behind"] = left_behind(content)
    clean(content)
    metadata = {name: value for name, value in metadata.items() if value}
    metadata["kept_share"] = round(min(1.0, _letters(content.text) / whole), 3) if whole > 0 else 1.0
    return Extract(sanitise(content), metadata)


def _removed_blocks(regions: Regions, copy: WorkingCopy) -> list[list[str]]:
    """Return why each block went, by which rule, and where it is in the source."""
    removals = [*regions.removed, *(Removal(each, Why.REPEAT, "") for each in copy.repeats)]
    return [[str(why), rule, path] for element, why, rule in removals for path in copy.paths_of(element)]


def _withheld(regions: Regions, copy: WorkingCopy, title: str) -> str:
    """Return a digest of the page's own pieces that left its content, so that unequal pages are not merged."""
    blocks = (element for element, why, rule in regions.removed if why is Why.OWN or rule in ("image", "comments"))
    pieces = Pieces(copy.page, copy.url, title)
    keys = " ".join(piece.key for block in blocks for piece in pieces.of(block))
    return keys and key_of(keys)


def _cut_out(regions: Regions) -> Element:
    """Move the kept regions, less the title and the template, into an element of their own."""
    wrappers = dict.fromkeys(each for root in regions.kept for each in wrappers_of(root))
    names = [name for wrapper in wrappers if (name := wrapper.attr("id"))]
    gone = {each.element for each in regions.removed}
    roots = [root for root in regions.kept if root not in gone]
    for root in roots:
        if (directed := root.closest("[dir]")) and directed.matches("[dir=rtl i]"):
            root.attrs["dir"] = "rtl"
    if title := regions.title:
        names += [] if any(holds(root, title) for root in regions.kept) else anchors_in(title)
        drop(title)
    for element in gone:
        if element.parent is not None:
            element.replace_with(Text(" "))
    content = Element("div", None, map(anchor, names))
    for root in roots:
        if root.tag in ("body", "tr", "td", "th", "li", "dd"):
            root.tag = "div"
        content.append(root)
    return content


def _use_cms_body(content: Element, given: Element) -> None:
    """Put the CMS's own markup in place of the innermost wrapper that shows it, unless that has more words or links."""

    def measure(element: Element) -> tuple[int, int]:
        return (said & Counter(words(line_of(element)))).total(), min(media, len(element.select(_MEDIA)))

    said, media = Counter(words(line_of(given))), len(given.select(_MEDIA))
    place, most = content, measure(content)
    while inner := next((each for each in children_of(place) if each.tag in WRAPPERS and measure(each) == most), None):
        place = inner
    shows_no_more = Counter(words(line_of(place))) <= said and _linked_words(place) <= _linked_words(given)
    if place is not content and any(most) and shows_no_more:
        place.clear()
        place.extend(list(given.children))


def _linked_words(element: Element) -> Counter[str]:
    return Counter(word for link in element.select("a[href]") for word in words(line_of(link)))


def _drop_repeated_title(content: Element, title: str) -> None:
    first = content.select_one(ANY_HEADING)
    if first and words(title_text(first)) == words(title) and length_before(first, content) == 0:
        drop(first)


def _runs_right_to_left(text: str) -> bool:
    return next((each for each in map(bidirectional, text) if each in ("L", "R", "AL")), "L") != "L"


def _letters(text: str) -> int:
    return len(text.encode(errors="replace").translate(None, _UNCOUNTED))
