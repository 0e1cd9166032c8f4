"""A page's features, which are the names in its outer markup, and the layouts that pages' features fall into."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeVar

from turbohtml import Document

from pipelines.html.page import body_of, children_of

Key = TypeVar("Key")

_FRAME = ":is([class], [id]):is(div, header, footer, nav, main, aside, article, section, table, td, ul, form)"
_OUTER = f"{_FRAME}:is({', '.join('body' + ' > *' * depth for depth in range(1, 5))})"
_LANDMARKS = frozenset(["table", "center", "header", "footer", "nav", "main", "aside", "address"])
_SERIAL = re.compile(r"\d{3}|[-_]\d+$")
_AT_EACH_END = 40
PLAIN = "plain"


def features_of(page: Document) -> list[str]:
    """Return sorted names such as `div#header`, `nav.menu` and `style:site.css`, or `plain` if the page has none."""
    outer = [body := body_of(page), *body.select(_OUTER)]
    bare = (each for each in children_of(body) if each.tag in _LANDMARKS and not each.matches("[class], [id]"))
    found = {f"body>{element.tag}" for element in bare}
    for element in {*outer[:_AT_EACH_END], *outer[-_AT_EACH_END:]}:
        found.update(f"{element.tag}.{name}" for name in (element.attr("class") or "").split())
        if name := element.attr("id"):
            found.add(f"{element.tag}#{name}")
    found = {feature for feature in found if not _SERIAL.search(feature)}
    for link in page.select("link[rel~=stylesheet i][href]"):
        found.add("style:" + (link.attr("href") or "").partition("?")[0].rpartition("/")[2])
    return sorted(found) or [PLAIN]


def best_fit(features: Collection[str], signatures: Mapping[Key, frozenset[str]]) -> Key | None:
    """Return the layout whose signature the page has most of, if the page also has little else."""
    # Sections bring ids of their own, which say nothing against a layout.
    telling = {feature for feature in features if "#" not in feature}
    scores = {}
    for key, signature in signatures.items():
        shared = signature.intersection(features)
        if shared and len(shared) >= 0.6 * len(signature) and len(shared) >= 0.2 * len(telling | shared):
            scores[key] = 2 * len(shared) - len(signature)
    return max(scores, key=scores.__getitem__, default=None)


def layouts(pages: Mapping[str, frozenset[str]]) -> dict[frozenset[str], list[str]]:
    """Return each signature that two or more pages fit, with those pages, largest first."""
    counts = Counter(feature for features in pages.values() for feature in features)
    # The commoner a feature, the more it weighs, so that pages are grouped by their frame and not by their content.
    families = _groups(pages.values(), {feature: (count - 1) ** 2 for feature, count in counts.items()})
    signatures = {each: each for family in families for each in _signatures(family)}
    members: dict[frozenset[str], list[str]] = {}
    for uri, features in pages.items():
        if signature := best_fit(features, signatures):
            members.setdefault(signature, []).append(uri)
    return {key: uris for key, uris in sorted(members.items(), key=lambda pair: -len(pair[1])) if len(uris) > 1}


def _groups(pages: Iterable[frozenset[str]], weights: Mapping[str, int] | None = None) -> list[list[frozenset[str]]]:
    """Group the pages. Each joins the group whose first page it is most like. Groups of one are left out."""
    weigh: Callable[[frozenset[str]], int] = (lambda some: sum(map(weights.__getitem__, some))) if weights else len
    groups: dict[frozenset[str], list[frozenset[str]]] = {}
    sizes: dict[frozenset[str], int] = {}
    for features, count in Counter(pages).most_common():
        size = sizes[features] = weigh(features)
        likeness = {first: (both := weigh(first & features)) / (sizes[first] + size - both or 1) for first in groups}
        nearest = max(likeness, key=likeness.__getitem__, default=features)
        groups.setdefault(nearest if likeness.get(nearest, 0) >= 0.55 else features, []).extend([features] * count)
    return [group for group in groups.values() if len(group) > 1]


def _signatures(family: list[frozenset[str]]) -> list[frozenset[str]]:
    """Return one signature for the family, unless it falls into large groups that share little."""
    shared = _signature(family)
    groups = [group for group in _groups(family) if len(group) >= max(3, len(family) / 10)]
    apart = [_signature(group) for group in groups]
    is_divided = sum(map(len, groups)) >= 0.9 * len(family) and all(len(each) > 2 * len(shared) for each in apart)
    return apart if is_divided else [shared]


def _signature(group: list[frozenset[str]]) -> frozenset[str]:
    counts = Counter(feature for features in group for feature in features)
    return frozenset(feature for feature, count in counts.items() if count >= 0.7 * len(group))
