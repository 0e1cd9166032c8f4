"""What one page says of its entry, and which of its elements say it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from math import inf
from typing import Any

from turbohtml import Document, Element

from pipelines.html.dates import YEAR, find_date, read_date
from pipelines.html.metadata import statements
from pipelines.html.page import lineage, outermost, squeeze, wrappers_of
from pipelines.http.urls import resolve
from pipelines.websites.entries.bylines import (
    AUTHORS,
    DATES,
    Shown,
    choose_author,
    find_age,
    find_dates,
    link_of,
    signature_beside,
)
from pipelines.websites.entries.comments import take_comments
from pipelines.websites.entries.featured_images import featured_sizes, take_featured_image
from pipelines.websites.entries.pagers import take_pagers
from pipelines.websites.entries.regions import (
    ARTICLE,
    ARTICLE_BODY,
    Page,
    count_words,
    is_named_byline,
    is_whole_entry,
    line_around,
)
from pipelines.websites.entries.terms import STATED_TERMS, TERMS, find_terms
from pipelines.websites.entries.url_shapes import is_dated, is_in_news
from pipelines.websites.models import Entry, EntryType

# What systems call a page in the classes of its body or its article. The first that fits holds.
_KINDS = {
    "attachment": re.compile(r"\bsingle-attachment\b|\battachmentid-\d"),
    "listing": re.compile(r"(?:^| )(?:archive|blog|(?:tag|author)-template|path-taxonomy)(?: |$)"),
    "page": re.compile(r"\bpage-id-\d|(?:^| )(?:page-template|type-page|(?:page-)?node-+type-page)(?: |$)"),
    "post": re.compile(r"(?:^| )(?:single-post|post-template|(?:page-)?node-+type-(?:article|blog|news|story))(?: |$)"),
}
_CONTENT = f"h1, h2, nav, img:not([class*=avatar]), iframe, video, audio, table, pre, {ARTICLE_BODY}"
_POST_TYPES = ("BlogPosting", "NewsArticle")
_MIN_DATES_OF_A_LIST = 3


@dataclass(frozen=True)
class PageReading:
    entry: Entry
    """Only what the page's body shows. Its type is a guess, which the whole site may correct."""
    moved: Mapping[Element, str]
    """The elements that leave the content, each with what it became: a field's name, `comment form` or `pager`."""
    clues: dict[str, Any]
    """What only the whole site can judge. `kind` is what the markup calls the page, `dates` whether it has several,
    and `pages` where its pager leads. The others are `keywords`, `taxonomies`, `author_url`, `image_sizes` and
    `unshown_image`."""


def read_page(document: Document, url: str) -> PageReading:
    """Read a page's entry, and change nothing. Only a post gives up its byline: on another page, that is content."""
    said = statements(document)
    page = Page(document, url, said.get("lang") or said.get("og:locale", ""))
    entry, kind = Entry(comments=take_comments(page)), _stated_kind(page, said)
    clues: dict[str, Any] = {"kind": kind, "pages": take_pagers(page)}
    if kind == "listing":
        return PageReading(entry, _outermost(page.taken), _without_empty(clues))

    dated = [] if kind == "page" else list(page.own(DATES))
    dates = find_dates(dated, page.language)
    if not dates and (age := find_age(dated)):
        dates["date"] = age
    published = read_date(said.get("article:published_time") or said.get("ld:datePublished", ""))
    is_post = kind in ("post", "attachment") or (not kind and _is_post(page, said, entry, dates.get("date"), published))
    terms = find_terms(page, page.own(TERMS if is_post else STATED_TERMS, most=300))
    entry.terms = list({(each.taxonomy, each.name): each for each in terms.values()}.values())
    fields = dict.fromkeys(terms, "terms")
    if is_post:
        entry.type = EntryType.PAGE if kind == "attachment" else EntryType.POST
        fields |= _read_dates(entry, dates, published)
        author = choose_author(page.own(AUTHORS), said.get("author") or said.get("ld:author", ""))
        if author:
            entry.author, fields[author.element] = author.value, "author"
            clues["author_url"] = page.target(link) if (link := link_of(author)) else ""
        elif "date" in dates:
            entry.author = signature_beside(dates["date"].element)
    shared = said.get("og:image") or said.get("ld:image")
    entry.image = take_featured_image(page, (shared and resolve(page.base, shared)) or "", is_post=is_post)
    clues |= {
        "dates": not (kind or is_post) and _shows_many_dates(page),
        "keywords": _stated_tags(page) if is_post and not entry.terms else [],
        "taxonomies": sorted({each.taxonomy for each in entry.terms}),
        "image_sizes": featured_sizes(page),
        "unshown_image": entry.image is not None and "image" not in page.taken.values(),
    }
    page.taken |= _with_labels(fields)
    return PageReading(entry, _outermost(page.taken), _without_empty(clues))


def _stated_kind(page: Page, said: Mapping[str, str]) -> str:
    classes = page.body.attr("class") or ""
    if len(articles := page.body.select("article")) == 1 and articles[0].matches(".storypage, [class*=type-page]"):
        classes += " type-page"
    kind = next((kind for kind, pattern in _KINDS.items() if pattern.search(classes)), "")
    # Some themes call the body of every page of a blog `blog`.
    is_doubtful = kind == "listing" and ("ld:type" in said or not page.body.select_one(".hentry, .post-card, .node"))
    return "" if is_doubtful else kind


def _is_post(page: Page, said: Mapping[str, str], entry: Entry, date: Shown | None, published: str) -> bool:
    """Return whether the page is a post. A date alone makes none, since a manual may have one on each page."""
    if not (date or published):
        return False
    is_article = said.get("og:type") == "article" or "ld:type" in said
    if date and (is_article or entry.comments or is_in_news(page.url) or date.element.closest(ARTICLE)):
        return True
    is_stated = said.get("ld:type") in _POST_TYPES or (is_article and is_in_news(page.url))
    return is_stated or is_dated(page.url) or bool(find_terms(page, page.own(TERMS)))


def _read_dates(entry: Entry, shown: Mapping[str, Shown], published: str) -> dict[Element, str]:
    """Fill in the entry's dates, and return the elements that show them. `published` is the date in the head.

    The head may have the time in UTC, and so be a day out. A shown date that is later still is that of a change.
    """
    dates = dict(shown)
    if published and "date" in dates and dates["date"].value and (_day(dates["date"].value) - _day(published)).days > 1:
        dates = {"modified": dates["date"]} | {name: each for name, each in dates.items() if name != "date"}
    for name, each in dates.items():
        setattr(entry, name, each.value)
    if published.startswith(entry.date[:10]) and len(published) > len(entry.date):
        entry.date = published
    return {each.element: name for name, each in dates.items()}


def _stated_tags(page: Page) -> list[str]:
    """Return the tags that the head states, which serve if nothing else gives any."""
    stated = [each.attr("content") or "" for each in page.document.select("meta[property='article:tag']")]
    return [name for each in stated if (name := squeeze(each))]


def _day(moment: str) -> datetime:
    return datetime.fromisoformat(moment[:10])


def _shows_many_dates(page: Page) -> bool:
    if len(page.body.select("time:not(aside *, nav *, footer *)")) > 1:
        return True
    text = page.body.text
    if text.count("20") + text.count("19") < _MIN_DATES_OF_A_LIST:
        return False
    years = [each.start() for each in islice(YEAR.finditer(text), 20)]
    days = {find_date(text[max(0, start - 24) : start + 16], page.language) for start in years}
    return len(days - {""}) >= _MIN_DATES_OF_A_LIST


def _with_labels(fields: Mapping[Element, str]) -> dict[Element, str]:
    """Return each field's widest wrapper that adds only other fields and labels, such as "Posted in", with its name."""
    wrappers, surplus = {}, dict[Element, float]()
    for element, name in fields.items():
        widest, line = element, line_around(element)
        for each in wrappers_of(element)[:6]:
            if each not in surplus:
                surplus[each] = _surplus_words(each, fields)
            if surplus[each] > (6 if each is line or line in each.ancestors or is_named_byline(each) else 0):
                break
            widest = each
        wrappers[widest] = name
    return wrappers


def _surplus_words(wrapper: Element, fields: Mapping[Element, str]) -> float:
    """Return how many words it has beyond its fields and two for each label. It is infinite if it has content."""
    if is_whole_entry(wrapper) or wrapper.matches(ARTICLE_BODY) or wrapper.select_one(_CONTENT):
        return inf
    links = (link for link in wrapper.select("a[href]") if count_words(link) > 3)
    if any(fields.keys().isdisjoint([*lineage(link), *link.select("*")]) for link in links):
        return inf
    inside = [field for field in fields if wrapper in field.ancestors]
    return count_words(wrapper) - sum(map(count_words, inside)) - 2 * len({fields[field] for field in inside})


def _outermost(taken: Mapping[Element, str]) -> dict[Element, str]:
    return {each: taken[each] for each in outermost(taken)}


def _without_empty(clues: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in clues.items() if value}
