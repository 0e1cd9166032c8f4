"""The site's own main menu, with its nesting: the best marked list of links that its pages share."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from turbohtml import Element

from pipelines.html.page import children_of, line_of, lineage, outermost, squeeze, words
from pipelines.websites.entries.regions import ARTICLE, Page, count_words, name_of
from pipelines.websites.entries.url_shapes import same_host
from pipelines.websites.models import MenuItem

_MARKED = "nav, [role=navigation], [role=menubar], [id*=menu i], [class*=menu i], [id*=nav i], [class*=nav i]"
_SUBMENU = (
    "ul, ol, [class*=dropdown-menu], [class*=dropdown-content], [class*=submenu]:has(a), [class*=sub-menu]:has(a)"
)
_LABELS = "a, button, summary, span, label, b, strong, p"
_NO_ITEM = "form, [class*=brand], [class*=logo], [class*=site-title], [class*=skip], [class*=search], [class*=social]"
_OTHER_NAVIGATION = re.compile(
    r"pagina|pager|crumb|social|share|lang|related|post-?nav|\btoc\b|footer|cloud|account|personal|user|tools|extras"
)
_MAIN = re.compile(r"primary|\bmain|main\b|principal|haupt|top|global|site-?nav")
_MOST = 0.6
_PLAINLY_MARKED = 3  # A score.
_MAX_TOP_ITEMS, _MAX_UNMARKED_ITEMS = 40, 20  # A longer list is a table of contents.


def find_menu(pages: Sequence[Page]) -> list[MenuItem]:
    """Return the menu of the first of these pages that has one which several of the others have too."""
    paths = [page.link_paths() for page in pages]
    for page in pages[:3]:
        for score, element in sorted(_candidates(page), key=lambda each: -each[0])[:12]:
            items = _without_repeats(list(_items_in(page, element, 0)))
            urls = {each.url for each in items if same_host(each.url, page.url)}
            top, is_plain = [each.url for each in items if not each.depth], score >= _PLAINLY_MARKED
            fewest = 1 if is_plain and element.closest("header, [role=banner]") else 3
            if len(urls) < fewest or len(top) > (_MAX_TOP_ITEMS if is_plain else _MAX_UNMARKED_ITEMS):
                continue
            # What lies below the top level may depend on the page.
            own = set(map(page.path_of, element.select("a[href]")))
            wanted = {path for path in own if path[0] in (urls.intersection(top) or urls)}
            sharing = [each for each in paths if len(wanted & each) >= _MOST * len(wanted)]
            if wanted and len(sharing) >= max(len(pages) / 4, min(len(pages), 3)):
                return _without_changing_items(items, [{path[0] for path in each} for each in sharing], page.url)
    return []


def _without_changing_items(items: list[MenuItem], links: list[set[str]], own_url: str) -> list[MenuItem]:
    """Return the menu less the single items that change from page to page, such as "Next" and "Edit this page"."""

    def is_constant(item: MenuItem, after: MenuItem) -> bool:
        url = item.url.partition("#")[0]
        is_single = not (item.depth or after.depth) and url.startswith("http") and url != own_url
        return not is_single or 2 * sum(url in each for each in links) > len(links)

    return [item for item, after in pairwise([*items, MenuItem("")]) if is_constant(item, after)]


def _candidates(page: Page) -> Iterator[tuple[int, Element]]:
    """Yield the blocks that are nearly all links, in the page's order, each with how well it is marked."""
    marked = page.body.select(_MARKED)[:80]
    unmarked = page.body.select(":is(ul, td, p, div):has(> a + a, > a + br + a, > li > a)")[:20]
    for element in dict.fromkeys(marked + unmarked):
        links = element.select("a[href]")
        if not links or element.tag in ("a", "li") or element.closest(f"{ARTICLE}, li, footer"):
            continue
        wrappers = [each for each in lineage(element) if each.tag != "body" and not each.select_one("main, article")]
        names = " ".join(f"{name_of(each)} {each.attr('aria-label') or ''}".lower() for each in wrappers)
        if _OTHER_NAVIGATION.search(names) or 2 * sum(map(count_words, links)) < count_words(element) - 20:
            continue
        in_header = element.closest("header, [role=banner]") or re.search("head|banner|navbar", names)
        is_navigation = element.matches("nav, [role=navigation], [role=menubar]")
        is_marked = element in marked
        score = is_marked + is_navigation + 2 * bool(in_header) + 2 * (is_marked and bool(_MAIN.search(names)))
        yield score - 2 * bool(element.closest("aside") or "side" in names), element


def _items_in(page: Page, element: Element, depth: int) -> Iterator[MenuItem]:
    for child in children_of(element):
        if child.matches(_NO_ITEM) and len(child.select("li")) < 3:
            continue
        if child.tag == "a":
            if (title := _title_of(child)) and (url := _address(page, child)):
                yield MenuItem(title, url, depth)
        elif child.tag in ("li", "details") or child.has_class("dropdown"):
            yield from _item_and_those_below(page, child, depth)
        else:
            yield from _items_in(page, child, depth)


def _item_and_those_below(page: Page, item: Element, depth: int) -> Iterator[MenuItem]:
    """Yield an item and its submenu. A label with no link is a heading or, alone, the current page."""
    submenus = outermost(each for each in item.select(_SUBMENU) if each.select_one("a[href]"))
    below = [each for submenu in submenus for each in _items_in(page, submenu, depth + 1)]
    labels = (each for each in item.select(_LABELS) if set(submenus).isdisjoint(each.ancestors))
    label = min((each for each in labels if _title_of(each)), key=lambda each: each.tag != "a", default=None)
    own_text = squeeze("".join(each.text for each in item.children if not isinstance(each, Element)))
    title, url = _title_of(label) if label else own_text, _address(page, label) if label else ""
    if not url and not below and re.search("active|current|selected", name_of(item)):
        url = page.url
    if words(title) and (url or below):
        yield MenuItem(title, url, depth)
        yield from below
    else:
        yield from (MenuItem(each.title, each.url, each.depth - 1) for each in below)


def _title_of(link: Element) -> str:
    hidden = [line_of(each) for each in link.select(".sr-only, .screen-reader-text, .visually-hidden, .badge, svg")]
    title, image = line_of(link), link.select_one("img[alt]")
    for text in hidden:
        title = title.replace(text, "", 1).strip() or title
    return title if words(title) else squeeze(image.attr("alt") or "") if image else ""


def _address(page: Page, link: Element) -> str:
    """Return where a link leads, with its fragment. One that opens a submenu or turns the page has no address."""
    written = (link.attr("href") or "#").strip()
    if link.matches("[rel~=next], [rel~=prev]"):
        return ""
    if written.startswith(("mailto:", "tel:")):
        return written
    url, sign, fragment = written.partition("#")
    return page.target(link) + (fragment and sign + fragment) if url and page.target(link) else ""


def _without_repeats(items: list[MenuItem]) -> list[MenuItem]:
    """Return the menu once, where it is there again for narrow screens."""
    again = next((place for place, each in enumerate(items) if place and each == items[0]), len(items))
    return items[:again] if set(items[again:]) <= set(items[:again]) else items
