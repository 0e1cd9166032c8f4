"""Copying the menus that scripts draw on every page, so that the other pages need no browser.

A menu is any empty element that scripts fill, and whose name says that it is navigation, a header, a sidebar or a
footer. Sampled pages get the copy too, so that a page is stored alike whether or not it was a sample.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from turbohtml import Document, Element

from pipelines.http.urls import folder_of, resolve
from pipelines.sdk import Item, Source
from pipelines.sdk.markup import parse_html
from pipelines.websites.crawler.browser.comparing import adds_anything, digest, kind_of, scripts_of
from pipelines.websites.crawler.browser.gate import Gate
from pipelines.websites.crawler.browser.tab import HTML
from pipelines.websites.crawler.crawl import Crawl
from pipelines.websites.crawler.drawing import MENUS_COPIED
from pipelines.websites.extraction.boilerplate import LANDMARKS, Hint, hint_of
from pipelines.websites.extraction.selectors import names_of

MIN_SAMPLES = 5
MAX_TRAITS = 1000  # With more, nearly every page has one of its own.
TAG_OR_DATA_ATTRIBUTE = re.compile(rb"<[a-z]+|\sdata-[a-z-]+")
NAME = re.compile(r"[A-Za-z][\w-]*")
GENERATED = re.compile(r"\d{8}")  # An id that is made from the clock or at random.
MARKS_CURRENT_PAGE = re.compile(r"(?i)(?<![a-z])(?:current|active|selected)")


class Samples(TypedDict):
    """What the sampled pages with one set of scripts had in common. It is JSON, so that workers can share it."""

    menus: dict[str, str]  # The markup that scripts put into each element, by its selector.
    outcome: str  # A digest of the menus' text and links, and of the requests that the scripts made.
    names: list[str]  # The words in the scripts' code, among which are the classes and ids that they look for.
    traits: list[str]
    count: int
    agree: bool


class Menus:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl

    def copy_to(self, page: Item) -> bool:
        """Give a page its menus without drawing it, if enough samples agree and have shown each of its traits."""
        samples: Samples | None = self._crawl.shared.get(_key(page))
        if not (samples and samples["agree"] and samples["count"] >= MIN_SAMPLES):
            return False
        traits = self._traits(page, samples["names"], samples["menus"])
        return traits.issubset(samples["traits"]) and _fill(page, samples["menus"])

    def sample(self, page: Item, drawn: Item, gate: Gate) -> bool:
        """Give a page its menus, if drawing it added nothing else and they are the same as on the other samples."""
        if self._crawl.credentials.given:  # Such a page is compared with a stranger's, so both are drawn.
            return False
        rest = parse_html(drawn.content, "utf-8")
        menus = dict(_take_menus(page.html, rest, rest.base_url(page.uri)))
        if not menus or adds_anything(page, rest):
            return False
        markup = {selector: menu.inner_html for selector, menu in menus.items()}
        outcome = digest([*(f"{selector} {_shown(menu)}" for selector, menu in menus.items()), *gate.requests])
        names = _names([*gate.code(), *(script.text for script in page.html.iter_elements("script"))])
        names.update((self._crawl.shared.get(_key(page)) or {}).get("names", ()))
        loaded = {digest([f"loaded {url}"]) for url in gate.script_urls}
        traits = self._traits(page, names, menus) | loaded

        def add(samples: Samples | None) -> Samples:
            samples = samples or Samples(menus=markup, outcome=outcome, names=[], traits=[], count=0, agree=True)
            all_names, all_traits = list(names.union(samples["names"])), list(traits.union(samples["traits"]))
            if not samples["agree"] or samples["outcome"] != outcome or len(all_traits) > MAX_TRAITS:
                return Samples(menus={}, outcome="", names=[], traits=[], count=0, agree=False)
            # A page that loads a script of its own shows nothing about the others.
            counts = not samples["count"] or loaded.issubset(samples["traits"])
            return samples | {"names": all_names, "traits": all_traits, "count": samples["count"] + counts}

        samples: Samples = self._crawl.shared.update(_key(page), add)
        return samples["agree"] and _fill(page, samples["menus"])

    def _traits(self, page: Item, names_in_code: Iterable[str], places: Iterable[str]) -> set[str]:
        """Return digests of what could make the same scripts treat this page differently from another."""
        html, base = page.html, page.html.base_url(page.uri)
        scripts = html.select("script:not([type='application/ld+json'])")
        code = [resolve(base, source) or "" if (source := each.attr("src")) else each.text for each in scripts]
        path = page.uri.partition("?")[0].removeprefix(folder_of(self._crawl.scope.landing))
        section = path.partition("/")[0] if "/" in path.rstrip("/") else ""
        names = _names(set(html.xpath("//@class | //@id")))  # type: ignore[arg-type]
        traits = [
            *names.intersection(names_in_code),
            *(name.decode() for name in set(TAG_OR_DATA_ATTRIBUTE.findall(page.content))),
            *(f"script {each}" for each in code),
            *(f"place {place.html}" for selector in places for place in html.select(selector)),
            f"section {section}",
            f"kind {kind_of(page)}",
        ]
        return {digest([trait]) for trait in traits}


def _key(page: Item) -> str:
    """Return the name of the page's samples. Two manuals on one site have scripts of the same names, but not URLs."""
    base = page.html.base_url(page.uri)
    files = (resolve(base, (each.attr("src") or "").partition("?")[0]) for each in page.html.select("script[src]"))
    return f"menus {digest([*scripts_of(page), *filter(None, files)])}"


def _names(texts: Iterable[str]) -> set[str]:
    """Return the names in these texts, without a final number, which a script may add when it looks for one."""
    return {name.rstrip("0123456789-_") for name in NAME.findall(" ".join(texts))}


def _take_menus(plain: Document, drawn: Document, base: str) -> Iterator[tuple[str, Element]]:
    """Take the menus out of a drawn page, and yield each with a selector for its place. Links become absolute."""
    for place in plain.select("body :is([id], [class], [role], nav, header, footer, aside)"):
        if not (hint_of(place) in (Hint.FRAME, Hint.NAVIGATION) or place.closest(LANDMARKS)) or not _is_empty(place):
            continue
        selector = next((name for name in names_of(place) if _only(plain, name)), "")
        if selector and (menu := _only(drawn, selector)) and not _is_empty(menu):
            menu.extract()
            for attribute in ("href", "src"):
                for each in menu.select(f"[{attribute}]:not([{attribute}^='#'])"):
                    written = each.attr(attribute) or ""
                    address, sign, fragment = written.partition("#")
                    each.attrs[attribute] = url + sign + fragment if (url := resolve(base, address)) else written
            _drop_what_varies(menu)
            yield selector, menu


def _drop_what_varies(menu: Element) -> None:
    """Remove generated ids and the marks of the current page, so that each crawl copies the same markup."""
    for element in menu.select("*"):
        classes = (element.attr("class") or "").split()
        element.attrs["class"] = " ".join(name for name in classes if not MARKS_CURRENT_PAGE.search(name))
        for name in list(element.attrs):
            value = element.attr(name) or ""
            is_generated = name.startswith(("id", "for", "aria-", "data-")) and GENERATED.search(value)
            if is_generated or name == "aria-current" or (name == "class" and not value):
                del element.attrs[name]


def _fill(page: Item, menus: dict[str, str]) -> bool:
    """Put the menus into the page and its source, if it has an empty place for each."""
    html = page.html
    places = [place for selector in menus if (place := _only(html, selector)) and _is_empty(place)]
    if len(places) < len(menus):
        return False
    for place, markup in zip(places, menus.values(), strict=True):
        place.set_inner_html(markup)
    for declaration in html.select("meta[charset], meta[http-equiv=content-type i]"):
        declaration.extract()
    page.source = Source(html.html.encode(), HTML)
    page.replace(*page.source)
    page.origin[MENUS_COPIED] = True
    return True


def _only(page: Document, selector: str) -> Element | None:
    found = page.select(selector)
    return found[0] if len(found) == 1 else None


def _is_empty(element: Element) -> bool:
    return not element.select_one("a[href], img") and not element.xpath(
        ".//text()[normalize-space()][not(ancestor::script or ancestor::style or ancestor::noscript)]"
    )


def _shown(menu: Element) -> list[str | None]:
    """Return a menu's words and addresses, which leaves out how it marks the current page."""
    return [*menu.text.split(), *(each.attr("href") or each.attr("src") for each in menu.select("[href], [src]"))]
