"""The entries that a page lists, and what it says of each."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import takewhile

from turbohtml import Axis, Element

from pipelines.html.dates import find_date
from pipelines.html.page import ANY_HEADING, element_before, line_of, lineage, matches_in
from pipelines.websites.entries.bylines import AUTHORS, DATES, find_author, find_dates, speaks_of_change
from pipelines.websites.entries.crawled_site import CrawledSite, is_post, is_titled
from pipelines.websites.entries.featured_images import media_of
from pipelines.websites.entries.regions import (
    ARTICLE,
    ARTICLE_BODY,
    LinkPath,
    Page,
    is_boilerplate,
    is_in_prose,
    is_in_text,
    line_around,
)
from pipelines.websites.entries.terms import TERMS, find_terms
from pipelines.websites.models import Media, Term
from pipelines.websites.planning.inventory import SourceUrl

_ITEM = f"{ARTICLE}, li, tr, dd, [class*=teaser], [class*=card], [class*=item], [class*=preview]"
_CUT_SHORT = re.compile(r"…|\.\.\.")


@dataclass(frozen=True, slots=True)
class Teaser:
    target: SourceUrl
    date: str
    author: str
    terms: list[Term]
    image: Media | None
    summary: str  # Only one that was written for the purpose, as far as that shows.


def find_items(site: CrawledSite, page: Page, template: Container[LinkPath]) -> list[tuple[SourceUrl, list[Element]]]:
    """Return each page that this one lists, with the elements that make up its teaser."""
    links: dict[Element, SourceUrl] = {}
    for link in page.body.select("a[href]"):
        target = site.find_page(page.target(link))
        if not target or target.url == page.url or target is site.home or not _announces(link, target):
            continue
        if not (is_boilerplate(link) or is_in_prose(link) or page.path_of(link) in template):
            links[link] = target
    # A listing that shows whole posts also has the links in their texts.
    outer = {link: target for link, target in links.items() if not _is_in_a_text(link)}
    outer = outer or links
    headed = {link: target for link, target in outer.items() if link.closest(ANY_HEADING)}
    # Among teasers with headings, a bare link to a page that is no post is only a link.
    outer = {link: target for link, target in outer.items() if link in headed or is_post(target) or not headed}
    first = {target.url: link for link, target in (*reversed(outer.items()), *reversed(headed.items()))}
    titles = [link for link, target in outer.items() if first.get(target.url) is link]
    held = Counter(each for link in titles for each in lineage(link))
    items = [_item_of(link, held) for link in titles]
    return [(links[link], _with_siblings(item, held)) for link, item in zip(titles, items, strict=True)]


def _announces(link: Element, target: SourceUrl) -> bool:
    """Return whether the link announces the page: by its title or, for a post, by its date or a whole teaser."""
    heading = link.select_one(f"{ANY_HEADING}, [class*=title]")
    if is_titled(target, line_of(heading or link) or link.attr("aria-label") or ""):
        return True
    is_marked = (
        heading or link.closest(f"{ANY_HEADING}, time") or link.select_one("time") or not link.inner_html.strip()
    )
    return is_post(target) and bool(is_marked or target.address.title in link.text)


def _is_in_a_text(link: Element) -> bool:
    body = link.closest(ARTICLE_BODY)
    return body is not None and body.closest(_ITEM) is not None


def _item_of(link: Element, held: Counter[Element]) -> Element:
    """Return the widest wrapper that holds no other title. One that stands alone must be marked as an item."""

    def is_only_its_own(wrapper: Element) -> bool:
        if held[wrapper] > 1 or wrapper.tag in ("body", "main"):
            return False
        h1 = wrapper.select_one("h1")  # If that is the page's own title, the wrapper is too wide.
        return h1 is None or bool(h1.closest(f"a[href], {ARTICLE_BODY}") or h1.select_one("a[href]"))

    wrappers = list(takewhile(is_only_its_own, lineage(link)))
    marked = [each for each in wrappers if each.matches(ARTICLE)]
    marked = marked or [each for each in wrappers if each.matches(_ITEM)][:2]
    if marked:
        return marked[-1]
    stands_alone = held[lineage(link)[-1]] == 1
    line = line_around(link)
    return (line if line in wrappers else link) if stands_alone or not wrappers else wrappers[-1]


def _with_siblings(item: Element, held: Counter[Element]) -> list[Element]:
    """Return the item with what belongs to it beside it: a term before a definition, or the text under a heading."""
    before = element_before(item)
    if item.tag == "dd" and before and before.tag == "dt":
        return [before, item]
    if not item.matches(f"{ANY_HEADING}, dt"):
        return [item]
    after = item.find_all(axis=Axis.NEXT_SIBLINGS, limit=12)
    return [item, *takewhile(lambda each: not held[each] and each.tag != item.tag, after)]


def read_teaser(page: Page, target: SourceUrl, item: list[Element]) -> Teaser:
    def own(selector: str) -> Iterator[Element]:
        return (each for part in item for each in matches_in(part, selector) if not is_in_text(each))

    dates, author = find_dates(own(DATES), page.language), find_author(own(AUTHORS))
    line = " ".join(map(line_of, item)).replace(target.address.title, " ", 1)[:80]
    unmarked = "" if dates or speaks_of_change(line) else find_date(line, page.language)
    images = (media_of(page, each) for each in own("img:not([class*=avatar])"))
    summary = next(map(line_of, own("[class*=excerpt] p, [class*=summary] p")), "")
    return Teaser(
        target,
        dates["date"].value if "date" in dates else unmarked,
        author.value if author else "",
        list(find_terms(page, own(TERMS)).values()),
        next(filter(None, images), None),
        "" if _CUT_SHORT.search(summary) else summary,
    )
