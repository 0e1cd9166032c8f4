"""Selectors that could name an element on every page of a template."""

import re

from turbohtml import Element

from pipelines.html.page import HEADINGS, lineage, squeeze

_PLAIN_NAME = re.compile(r"[^\W\d][\w-]*")
_SPEAKING_TAGS = frozenset(
    ["address", "article", "aside", "body", "footer", "header", "main", "nav", "time", *HEADINGS]
)
_NUMBERED = re.compile(r"\d\d|[-_]\d")
_OPENING = re.compile(r'[^\d"\xa0:©]{0,30}[:©]|[^\s\d"]+(?: [^\s\d"]+){0,3}')


def names_of(element: Element) -> list[str]:
    """Return selectors that say only what the element is, the most specific first."""
    tag = element.tag
    if not _PLAIN_NAME.fullmatch(tag):
        return []
    classes = [name for name in (element.attr("class") or "").split() if _PLAIN_NAME.fullmatch(name)]
    names = [f"{tag}#{name}" for name in [element.attr("id") or ""] if _PLAIN_NAME.fullmatch(name)]
    names += [f"{tag}.{name}" for name in classes[:3]]
    names += [".".join([tag, *classes])] * (len(classes) > 1)
    names += [f"{tag}[role={role}]" for role in [element.attr("role") or ""] if _PLAIN_NAME.fullmatch(role)]
    return names + [tag] * (tag in _SPEAKING_TAGS)


def selectors_for(element: Element) -> list[str]:
    """Return its names, then those that also say where it stands."""
    names = names_of(element)
    parent = element.parent
    parents = (names_of(parent) or _PLAIN_NAME.findall(parent.tag)[-1:]) if isinstance(parent, Element) else []
    return names + [f"{outer} > {name}" for outer in parents[:3] for name in names]


def by_opening(element: Element) -> list[str]:
    """Return selectors for markup with no useful names: the element's path, with its first words or image."""
    tags = [each.tag for each in lineage(element)]
    if not all(map(_PLAIN_NAME.fullmatch, tags)):
        return []
    path = "/html/" + "/".join(reversed(tags))
    if first := next(iter(element.stripped_strings), None):
        opening = _OPENING.match(first.partition("\n")[0])
        return [f'{path}[starts-with(normalize-space(), "{squeeze(opening[0])}")]'] if opening else []
    image = element.select_one("img[src]")
    name = (image.attr("src") or "").rpartition("/")[2] if image else ""
    return [f'{path}[not(normalize-space())][.//img[contains(@src, "{name}")]]'] if name and '"' not in name else []


def no_longer_than(selector: str, longest_seen: int) -> str:
    """Limit the length of what a selector matches, since a whole section may open with the same words."""
    if "starts-with(" not in selector:
        return selector
    return f"{selector}[string-length() < {round(3 * longest_seen + 100, -2)}]"


def lasting_name(element: Element) -> str:
    """Return the selector most likely to name this block, and only this one, on the template's other pages."""
    names = (name for name in names_of(element) if not _NUMBERED.search(name))
    return next(names, "") or next(iter(by_opening(element)), "") or element.css_path()
