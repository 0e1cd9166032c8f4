"""Fields that pages show in their body: where they usually are, and how to read their values."""

import re
from collections.abc import Callable

from turbohtml import Element

from pipelines.html.dates import read_date
from pipelines.html.page import length, line_of, squeeze, words

_DATED = "time, [itemprop=datePublished], [class*=date i], [class*=publish i], [class*=posted i], [class*=byline i]"
_SIGNED = "[rel~=author], [itemprop~=author], [class*=author i], [class*=byline i]"
_TRAILS = "[class*=crumb i], [id*=crumb i], [aria-label*=breadcrumb i], [itemtype$=BreadcrumbList]"
_ELSEWHERE = "nav, aside, li, table table table, [class*=comment i], [class*=related i], [class*=sidebar i]"
_ARROW = re.compile(r"\s*[>»›→]\s*|\s+/\s+")
_NOT_A_TRAIL = re.compile(r"[«<‹←|]|[>»›→]\s*$")
_BY = re.compile(r"^.*?\b(?:by|author:)\s+", re.IGNORECASE)
_AFTER_THE_NAME = re.compile(r"\s+(?:on|in|[|·•—–-])\s.*|,?\s+\d.*")


def read_field(name: str, element: Element) -> str | list[str]:
    text = squeeze(element.attr("content") or "") or line_of(element)
    if name in ("date", "modified"):
        return read_date((element.select_one("time[datetime]") or element).attr("datetime") or text)
    if name == "author":
        return _AFTER_THE_NAME.sub("", _BY.sub("", text))
    if name == "breadcrumb":
        return _read_trail(element)
    return text


def _read_trail(element: Element) -> list[str]:
    steps = [line_of(item) for item in element.select("li")] or _ARROW.split(line_of(element))
    if len(steps) == 1:
        steps = [line_of(link) for link in element.select("a")] or steps
    elif (first := element.select_one("a")) and steps[0].endswith(line_of(first)):
        steps[0] = line_of(first)  # Less a label such as "You are here:".
    return [step for each in steps if words(step := _ARROW.sub(" ", each).strip())]


def _find_labelled(body: Element, selector: str, name: str) -> Element | None:
    short = (each for each in body.select(selector)[:10] if 0 < length(each) < 100 and not each.closest(_ELSEWHERE))
    return next((each for each in short if not each.select_one(selector) and read_field(name, each)), None)


def _find_trail(body: Element) -> Element | None:
    """Return a block that calls itself a breadcrumb, or whose links are joined by arrows."""
    if named := next((each for each in body.select(_TRAILS) if each.select_one("a") and length(each) < 400), None):
        return named
    for link in body.select("a[href]")[:60]:
        after, parent = link.next_sibling, link.parent
        is_followed_by_arrow = after is not None and not isinstance(after, Element) and _ARROW.match(after.text)
        if is_followed_by_arrow and isinstance(parent, Element) and parent.tag != "li" and length(parent) < 200:
            return None if parent.closest("pre, code") or _NOT_A_TRAIL.search(parent.text) else parent
    return None


FINDERS: dict[str, Callable[[Element], Element | None]] = {
    "date": lambda body: _find_labelled(body, _DATED, "date"),
    "author": lambda body: _find_labelled(body, _SIGNED, "author"),
    "breadcrumb": _find_trail,
}
