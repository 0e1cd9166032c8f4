"""Finding the element that names a page, and telling the page's name from the site's in `<title>`."""

import copy
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice, takewhile

from turbohtml import Document, Element

from pipelines.html.page import (
    ANY_BLOCK,
    ANY_HEADING,
    BLOCKS,
    HEADINGS,
    has_text,
    head_title,
    length_before,
    line_of,
    lineage,
    squeeze,
    words,
)
from pipelines.websites.extraction.boilerplate import LANDMARKS, Hint, hint_of
from pipelines.websites.extraction.cleaning import drop_permalinks

_SEPARATOR = re.compile(r"\s+[-|–—·•»«:/]+\s+|:\s+|\s+(?=\(.*\)$)")
_CANDIDATES = "h1, h2, h3, h4, [class*=title i], [id*=title i], [class*=heading i], [itemprop~=headline]"
_LINES = "p, div, font, b, strong, big, span"
_BREAKS = BLOCKS | {"br"}
_RANK = {"h1": 0.5, "h2": 0.2, "h3": 0.15, "h4": 0.1}
_HOME_LINK = "a[href='/'], a[rel~=home]"
_MAX_LENGTH = 250


def site_names(titles: Collection[str]) -> list[str]:
    """Return the beginnings and endings, separator included, that half of these titles share. Longest first."""
    counts: Counter[str] = Counter()
    for title in titles:
        cuts = list(_SEPARATOR.finditer(title))
        counts.update({title, *(title[: cut.end()] for cut in cuts), *(title[cut.start() :] for cut in cuts)})
    shared = (name for name, count in counts.items() if name and count > max(1, len(titles) / 2))
    return sorted(shared, key=lambda name: (-len(name), name))


def without_site_name(title: str, names: Iterable[str]) -> str:
    for name in names:
        if title == name:
            return ""
        if _SEPARATOR.match(name):
            title = title.removesuffix(name)
        elif name.endswith(" "):
            title = title.removeprefix(name)
    return title


def stated_titles(page: Document, names: Iterable[str] | None) -> list[str]:
    """Return what the head calls the page, less the site's name, which is guessed if there are no `names`."""
    if names is not None:
        return [title] if (title := without_site_name(head_title(page), names)) else []

    def meta(name: str) -> str:
        element = page.select_one(f"meta[property='og:{name}']")
        return squeeze(element.attr("content") or "") if element else ""

    titles = (_without_guessed_name(title, meta("site_name")) for title in (head_title(page), meta("title")))
    return [title for title in dict.fromkeys(titles) if title]


def _without_guessed_name(title: str, site_name: str) -> str:
    """Return the title without the site's name: the part that it declares, or else a short last part."""
    cuts = [cut for cut in _SEPARATOR.finditer(title) if cut[0].strip() not in (":", "")]
    if not cuts:
        return title
    if site_name and words(title[: cuts[0].start()]) == words(site_name):
        return title[cuts[0].end() :]
    if bar := next((cut for cut in cuts if "|" in cut[0]), None):
        return title[: bar.start()]
    return title[: cuts[-1].start()] if len(words(title[cuts[-1].end() :])) <= 5 else title


def title_text(element: Element) -> str:
    """Return what the element says, less its permalink and buttons."""
    if element.select_one("a, button, svg"):
        element = copy.deepcopy(element)
        drop_permalinks(element)
        if len(element.text.strip()) > 2 * sum(len(each.text.strip()) for each in element.select("button, svg")):
            element.remove("button, svg")
    return line_of(element) or squeeze(element.attr("content") or "")


def candidates(root: Element) -> Iterator[tuple[Element, str]]:
    """Yield the first elements that might be a title, with what they say."""
    said = ((each, title_text(each)) for each in root.select(_CANDIDATES)[:60] if _could_be_title(each))
    return islice(((element, text) for element, text in said if words(text)), 16)


def find_title(
    root: Element, stated: Collection[str], is_boilerplate: Callable[[Element, str], bool]
) -> Element | None:
    """Return the element that shows one of the `stated` titles, or else one that stands alone above the text."""
    choices = [(element, text) for element, text in candidates(root) if not is_boilerplate(element, text)]
    if not any(map(words, stated)):
        return choices[0][0] if choices and _is_near_the_top(choices[0][0], root) else None
    headings = [element for element, _ in choices if element.tag in HEADINGS]
    best = _most_alike(choices, stated, root) or _lone_heading(headings, root)
    if best and (best.tag == "h1" or title_text(best) in stated):
        return best
    line = _plain_line(root, stated, is_boilerplate)
    return min(filter(None, [best, line]), key=lambda each: length_before(each, root), default=None)


def without_subtitle(title: Element, stated: Collection[str]) -> Element:
    """Return the title's first line if that is a `stated` title and blocks follow it. Those then stay as content."""
    if not title.select_one(ANY_BLOCK):
        return title
    line = list(takewhile(lambda node: not isinstance(node, Element) or node.tag not in BLOCKS, title.children))
    if squeeze("".join(node.text for node in line)) not in stated:
        return title
    heading = Element(title.tag)
    line[0].wrap_siblings(heading, until=line[-1])
    title.tag = "div"
    return heading


def _most_alike(choices: list[tuple[Element, str]], stated: Collection[str], root: Element) -> Element | None:
    wholes = [set(words(title)) for title in stated]
    spellings = [set(words(part)) for title in stated for part in (title, *_SEPARATOR.split(title)) if words(part)]
    longest = max(map(len, spellings))
    best, to_beat = None, 0.7
    for place, (element, text) in enumerate(choices):
        said = set(words(text))
        likeness = max(_likeness(said, each, longest) for each in spellings)
        if place == 0 and any(whole <= said and len(said) <= 4 * len(whole) + 4 for whole in wholes):
            likeness = max(likeness, 0.9)
        score = likeness + _RANK.get(element.tag, 0.05)
        if score - 0.02 * place > to_beat and (place == 0 or _is_near_the_top(element, root)):
            # Only a plainly better one displaces it, and a close match gives way only to a close `h1`.
            best, to_beat = element, max(score + 0.15, 1.35 * (likeness >= 0.9))
    return best


def _lone_heading(headings: list[Element], root: Element) -> Element | None:
    outranks_the_rest = headings and all(other.tag > headings[0].tag for other in headings[1:])
    return headings[0] if outranks_the_rest and _is_near_the_top(headings[0], root, leeway=100) else None


def _plain_line(
    root: Element, stated: Collection[str], is_boilerplate: Callable[[Element, str], bool]
) -> Element | None:
    """Return the line that shows a stated title without being a heading, as on older pages."""
    lines = (each for each in root.select(_LINES)[:150] if squeeze(each.text) in stated and _could_be_title(each))
    for line in lines:
        in_a_trail = any(hint_of(each) is Hint.NAVIGATION for each in lineage(line)[:3])
        stands_alone = line.tag in BLOCKS or not _has_text_beside(line)
        if stands_alone and not in_a_trail and not line.select_one(f"{_LINES}, a[href], img"):
            return line if _is_near_the_top(line, root) and not is_boilerplate(line, squeeze(line.text)) else None
    return None


def _has_text_beside(inline: Element) -> bool:
    """Return whether other words share its line."""
    for each in takewhile(lambda each: each.tag not in BLOCKS, lineage(inline)):
        for siblings in (each.previous_siblings, each.next_siblings):
            on_the_line = takewhile(lambda node: not isinstance(node, Element) or node.tag not in _BREAKS, siblings)
            if has_text(on_the_line):
                return True
    return False


def _could_be_title(element: Element) -> bool:
    if len(element.text.strip()) > 4 * _MAX_LENGTH or len(squeeze(element.text)) > _MAX_LENGTH:
        return False
    if element.tag == "h1":
        return not element.select_one(_HOME_LINK) and not element.closest(_HOME_LINK)
    is_wrapper = element.tag not in HEADINGS and (element.select_one(_CANDIDATES) or element.closest(ANY_HEADING))
    return not is_wrapper and element.closest(f"{LANDMARKS}, li, a[href]") is None


def _likeness(said: set[str], stated: set[str], longest: int) -> float:
    """Return the overlap of two sets of words. A short part of the title may be the site's name, and counts less."""
    return 2 * len(said & stated) / (len(said) + len(stated)) * (0.7 + 0.3 * len(stated) / longest)


def _is_near_the_top(element: Element, root: Element, leeway: int = 300) -> bool:
    """Return whether little prose comes first. Menus do not count, as they may be of any length."""
    if element.tag == "h1" and len(root.select("h1")) <= 2:
        return True
    if length_before(element, root) < leeway:
        return True
    earlier = (node for node in element.preceding if isinstance(node, Element) and node.tag in ("p", "pre"))
    return sum(len(each.text) for each in earlier) < leeway
