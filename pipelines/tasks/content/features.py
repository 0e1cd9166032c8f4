"""A page's features, which are the names in its outer markup, and the layouts that pages' features fall into."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from turbohtml import Document

Key = TypeVar("Key")

_FRAME = ":is(div, header, footer, nav, main, aside, article, section, table, td, ul, form):is([class], [id])"
_OUTER = ", ".join(["body", *(f"body > {'* > ' * depth}{_FRAME}" for depth in range(4))])
_BARE = "body > :is(table, center, header, footer, nav, main, aside, address):not([class], [id])"
_SERIAL = re.compile(r"\d{3}|[-_]\d+$")
_AT_EACH_END = 40
PLAIN = "plain"


def features_of(page: Document) -> list[str]:
    """Sorted names such as `div#header`, `nav.menu` and `style:site.css`; `plain` for a page that has none."""
    found = {f"body>{element.tag}" for element in page.select(_BARE)}
    outer = page.select(_OUTER)
    for element in {*outer[:_AT_EACH_END], *outer[-_AT_EACH_END:]}:
        found.update(f"{element.tag}.{name}" for name in (element.attr("class") or "").split())
        if name := element.attr("id"):
            found.add(f"{element.tag}#{name}")
    found = {feature for feature in found if not _SERIAL.search(feature)}
    for link in page.select("link[rel~=stylesheet i][href]"):
        found.add("style:" + (link.attr("href") or "").partition("?")[0].rpartition("/")[2])
    return sorted(found) or [PLAIN]


def best_fit(features: Collection[str], signatures: Mapping[Key, frozenset[str]]) -> Key | None:
    """The layout whose signature the page has most of, if the page also has little else."""
    # Sections bring ids of their own, which say nothing against a layout.
    telling = {feature for feature in features if "#" not in feature}
    scores = {}
    for key, signature in signatures.items():
        shared = signature.intersection(features)
        if shared and len(shared) >= 0.6 * len(signature) and len(shared) >= 0.2 * len(telling | shared):
            scores[key] = 2 * len(shared) - len(signature)
    return max(scores, key=scores.__getitem__, default=None)


def layouts(pages: Mapping[str, frozenset[str]]) -> dict[frozenset[str], list[str]]:
    """Group pages by their features. Gives each signature that two or more pages fit, with those pages, largest first.

    A feature weighs as much as it is common, so that pages are grouped by their frame and not by their content.
    """
    weights = Counter(feature for features in pages.values() for feature in features)

    def weight(features: Iterable[str]) -> int:
        return sum((weights[feature] - 1) ** 2 for feature in features)

    groups: dict[frozenset[str], list[frozenset[str]]] = {}
    for features, count in Counter(pages.values()).most_common():
        likeness = {first: weight(first & features) / (weight(first | features) or 1) for first in groups}
        nearest = max(likeness, key=likeness.__getitem__, default=features)
        groups.setdefault(nearest if likeness.get(nearest, 0) >= 0.55 else features, []).extend([features] * count)

    signatures = {each: each for each in (_signature(group) for group in groups.values() if len(group) > 1)}
    members: dict[frozenset[str], list[str]] = {}
    for uri, features in pages.items():
        if signature := best_fit(features, signatures):
            members.setdefault(signature, []).append(uri)
    return {key: uris for key, uris in sorted(members.items(), key=lambda pair: -len(pair[1])) if len(uris) > 1}


def _signature(group: list[frozenset[str]]) -> frozenset[str]:
    counts = Counter(feature for features in group for feature in features)
    return frozenset(feature for feature, count in counts.items() if count >= 0.7 * len(group))
