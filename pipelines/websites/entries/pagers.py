"""The links between the pages of one article, of its comments, or of one listing."""

import re

from turbohtml import Element

from pipelines.html.page import lineage, wrappers_of
from pipelines.websites.entries.regions import Page, count_words, name_of
from pipelines.websites.entries.url_shapes import first_pages, page_number

_TO_A_SECOND_PAGE = (
    "a:is([href$='2'], [href$='2/'], [href$='2.html'], [href$='2.htm'], [href*='page' i], [href*='start='])"
)
_PAGER_NAME = re.compile(r"pagina|pager|paging|page-?(?:links|numbers|nav)|pagenav|comments?-nav")


def take_pagers(page: Page) -> list[str]:
    """Return the other pages of this one that it links to in a pager, and take those pagers.

    A pager's link differs from the page's own URL by a number. It shows that number, or is in a block named as a pager.
    """
    firsts, found = {page.url, *first_pages(page.url)}, dict[str, None]()
    for link in page.body.select("a[href]" if len(firsts) > 1 else _TO_A_SECOND_PAGE):
        text = link.text.strip()
        shows_number = len(text) < 16 and re.fullmatch(r"(?:\w+\s+)?\d{1,3}", text)
        if not shows_number and not link.closest("[class*=pag], [class*=comment]"):
            continue
        named = [each for each in lineage(link)[:4] if _PAGER_NAME.search(name_of(each)) and _is_short(each)]
        if not (shows_number or named) or not (url := page.target(link)) or url == page.url:
            continue
        is_numbered = not firsts.isdisjoint(first_pages(url)) and (named or text.endswith(str(page_number(url))))
        if is_numbered or (url in firsts and (named or text.endswith("1"))):
            found[url] = None
            page.taken[named[-1] if named else _row_of(link)] = "pager"
    return list(found)


def _is_short(element: Element) -> bool:
    return element.tag != "body" and count_words(element) <= 40 and not element.select_one("h1, img[width]")


def _row_of(link: Element) -> Element:
    """Return the widest wrapper of a numbered link that has only numbers and a label or two."""
    row = link
    for each in wrappers_of(link)[:3]:
        if not _is_short(each) or len(re.findall(r"[^\W\d]+", each.text)) > 3 or each.select_one("p, img"):
            break
        row = each
    return row
