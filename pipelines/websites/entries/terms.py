"""The categories and tags that a page or a teaser links to."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from turbohtml import Element

from pipelines.html.page import line_of, lineage, words
from pipelines.http.urls import folder_of
from pipelines.websites.entries.regions import ARTICLE, Page, is_named_byline, is_whole_entry, line_around, name_of
from pipelines.websites.entries.url_shapes import taxonomy_of
from pipelines.websites.models import Entry, Term

STATED_TERMS = "a[rel~=tag], a[rel~=category], a.p-category"
TERMS = (
    f"{STATED_TERMS}, a:is([href*=tag], [href*=categor], [href*=kategorie], [href*='cat='], [href*=label],"
    " [class*=tag], [class*=categor]), :is([class*=tags], [class*=categor], .cat-links, .labels, .keywords) a[href]"
)
_NAMED = {
    "category": re.compile(r"(?:^|[\s_-])(?:categor(?:y|ies)|cat|cats)(?:[\s_-]|$)"),
    "tag": re.compile(r"(?:^|[\s_-])(?:tags?|labels|keywords|topics)(?:[\s_-]|$)"),
}


def find_terms(page: Page, links: Iterable[Element]) -> dict[Element, Term]:
    """Return the term that each of these matches of `TERMS` names, if it names one."""
    found = {}
    for link in links:
        url, name = page.target(link), line_of(link).lstrip("#").strip(" ,")
        if url and words(name) and len(name) <= 100 and (taxonomy := _taxonomy(link, url)):
            found[link] = Term(name, taxonomy, slug_of(url), url)
    for taxonomy in _NAMED:
        own = [link for link, term in found.items() if term.taxonomy == taxonomy]
        for link in _others_than_its_own(own):
            del found[link]
    return found


def _others_than_its_own(links: list[Element]) -> list[Element]:
    """Return the links that look like a list of all the site's terms. The entry's are marked, or in the first group."""
    if any(link.matches(STATED_TERMS) for link in links):
        return [link for link in links if not link.matches(STATED_TERMS)]
    groups = [link.closest("ul, ol") or line_around(link).parent for link in links]
    return [link for link, group in zip(links, groups, strict=True) if group is not groups[0]]


def _taxonomy(link: Element, url: str) -> str:
    """Return the taxonomy by `rel`, by the names of the link and its wrappers, or by the URL's shape."""
    wrappers = [each for each in lineage(link)[:4] if not is_whole_entry(each) and not each.select_one("h1")]
    names = [name_of(each).replace("p-category", "") for each in wrappers]
    named = next((taxonomy for name in names for taxonomy, sign in _NAMED.items() if sign.search(name)), "")
    shaped = taxonomy_of(url)
    if shaped == "author" or any("cloud" in name or "share" in name for name in names):
        return ""
    if link.matches("[rel~=category]"):
        return "category"
    if link.matches(STATED_TERMS):
        return named or shaped or "tag"
    # With nothing but its URL to go by, a link may as well be one of a list of all the site's terms.
    is_placed = link.closest(ARTICLE) or any(map(is_named_byline, wrappers))
    return named or (shaped if is_placed else "")


def add_term(entry: Entry, term: Term) -> None:
    """Give an entry a term, unless it has one with that name in that taxonomy, or with that listing."""
    same = (each for each in entry.terms if each.name == term.name and each.taxonomy == term.taxonomy)
    if not any(same) and not (term.url and any(each.url == term.url for each in entry.terms)):
        entry.terms.append(term)


def nest_categories(entries: Collection[Entry]) -> None:
    """Put each category under the one in whose listing's folder its own listing lies."""
    names = {each.url: each.name for entry in entries for each in entry.terms if each.taxonomy == "category"}

    def nested(term: Term) -> Term:
        above = names.get(folder_of(term.url.removesuffix("/"))) if term.url.count("/") > 4 else None
        return replace(term, parent=above) if above and term.taxonomy == "category" and not term.parent else term

    for entry in entries if names else ():
        entry.terms = list(map(nested, entry.terms))


def slug_of(url: str) -> str:
    """Return the last name in the path of a term's listing. One that is chosen by a query has none."""
    parts = urlsplit(url)
    name = re.sub(r"(?:/index)?\.\w{3,4}$", "", parts.path).rstrip("/").rpartition("/")[2]
    return "" if parts.query or name.isdecimal() else unquote(name)
