"""The parts of a page: its article, that article's body, the site's boilerplate, and teasers for other pages."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, takewhile

from turbohtml import Document, Element

from pipelines.html.page import ANY_BLOCK, ANY_HEADING, body_of, lineage, words, wrappers_of
from pipelines.http.urls import resolve
from pipelines.websites.entries.url_shapes import first_pages, period_of, same_host, taxonomy_of

LinkPath = tuple[str, ...]

# What an author wrote, as opposed to what the theme put around it.
ARTICLE_BODY = (
    ".entry-content, .post-content, .post-body, .e-content, .article-content, .article-body, [itemprop~=articleBody]"
)
ARTICLE = "article, .hentry, .h-entry, .post, .entry, .node, [itemtype$=Posting], [itemtype$=Article]"
_MAX_TEMPLATE_LINKS = 300
_FILE = re.compile(r"(?i)\.(?:avif|gif|jpe?g|png|svg|webp|pdf|md|rst|txt|xml)(?:\?|$)")
_BYLINE_NAME = re.compile(r"meta|byline|info|submitted|posted|details|tags|footer")
_BOILERPLATE_NAME = re.compile(r"(?:^|\s)(?:(?:\w+[-_])?(?:sidebar|widget|menu|navbar|related)|(?:tag.?)?cloud)")
_LAYOUT_NAME = re.compile(r"(?:has|with|no|and|content)[-_]sidebar|widget[-_]theme|widget blog|widget-post")


def name_of(element: Element) -> str:
    """Return the element's id and classes, in lower case."""
    return f"{element.attr('id') or ''} {element.attr('class') or ''}".lower()


def line_around(element: Element) -> Element:
    """Return the nearest block that is or holds the element."""
    return element.closest(ANY_BLOCK) or element


def is_whole_entry(element: Element) -> bool:
    """Return whether the element wraps a whole entry, so that its names say nothing about any one part."""
    return element.matches(f"body, main, {ARTICLE}")


def count_words(element: Element) -> int:
    return len(words(" ".join(element.strings)))


def is_in_prose(element: Element) -> bool:
    """Return whether the element shares its line with a sentence, rather than with labels and links."""
    line = line_around(element)
    if line is element:
        return False
    texts = (each.text for each in line.children if not isinstance(each, Element))
    return len(words(" ".join(texts))) > 10


def is_named_byline(element: Element) -> bool:
    if element.tag in ("footer", "header", "address"):
        return True
    return _BYLINE_NAME.search(name_of(element)) is not None and not is_whole_entry(element)


def is_boilerplate(element: Element) -> bool:
    """Return whether the element lies in a menu, a sidebar or the site's footer, and not in an article."""
    for each in lineage(element):
        if each.tag in ("body", "main") or each.matches(ARTICLE):
            return each.closest(".related, .related-posts, .widget:not(.Blog), .sidebar, #sidebar") is not None
        if each.matches("[role=banner], .site-header") and not each.select_one("time"):
            return True
        name = name_of(each)
        if _BOILERPLATE_NAME.search(name) and not _LAYOUT_NAME.search(name) and not each.select_one("h1"):
            return True
        if (each.tag in ("nav", "aside", "footer") or "footer" in name.split()) and not each.closest(ARTICLE):
            return each.tag != "footer" or each.closest("main") is None
    return False


@dataclass
class Page:
    """A parsed page with its address. `taken` holds the elements that have become parts of the entry so far."""

    document: Document
    url: str
    language: str = ""
    taken: dict[Element, str] = field(default_factory=dict)

    @cached_property
    def body(self) -> Element:
        return body_of(self.document)

    @cached_property
    def base(self) -> str:
        return self.document.base_url(self.url) if self.url.startswith("http") else "http://unknown.invalid/"

    @cached_property
    def own_urls(self) -> Collection[str]:
        """The addresses by which the page may link to itself."""
        canonical = self.document.select_one("link[rel~=canonical i][href]")
        urls = [self.url, self.base, *first_pages(self.url), self.target(canonical) if canonical else ""]
        return {_plain(url) for url in urls}

    def target(self, link: Element, attribute: str = "href") -> str:
        """Return the absolute address in the attribute, or nothing."""
        written = link.attr(attribute)
        return "" if written is None else resolve(self.base, written.strip()) or ""

    def address_in(self, element: Element) -> str:
        """Return what a link leads to, or what a picture or a player shows."""
        return self.target(element, "href" if element.tag == "a" else "src")

    def path_of(self, link: Element) -> LinkPath:
        """Return a link's address and its path of wrappers, which are the same wherever a template repeats it."""
        wrappers = (each for each in wrappers_of(link) if each.tag not in ("body", "li"))
        return self.target(link), *(f"{each.tag}#{(each.attr('id') or '').rstrip('0123456789')}" for each in wrappers)

    def link_paths(self) -> set[LinkPath]:
        """Return the paths of the page's first and last links, among which are its template's."""
        links = self.body.select("a[href]")
        return set(map(self.path_of, {*links[:_MAX_TEMPLATE_LINKS], *links[-_MAX_TEMPLATE_LINKS:]}))

    def is_taken(self, element: Element) -> bool:
        return bool(self.taken) and not self.taken.keys().isdisjoint(lineage(element))

    def own(self, selector: str, most: int = 60) -> Iterator[Element]:
        """Yield the matches that are about this page, and are not part of its text, its boilerplate or a teaser."""
        found = (each for each in self.body.select(selector) if not self.is_taken(each) and not is_boilerplate(each))
        return (each for each in islice(found, most) if not is_in_text(each) and not self.is_in_teaser(each))

    def is_in_teaser(self, element: Element) -> bool:
        """Return whether the title nearest to the element is a link to another page of the site."""
        for each in lineage(element):
            if each.tag == "a" and self.leads_to_other_entry(each):
                return True
            if each.tag == "body":
                break
            if heading := each.select_one("h1") or each.select_one(ANY_HEADING):
                link = heading.select_one("a[href]") or heading.closest("a[href]")
                if link is not None and 2 * len(link.text.strip()) > len(heading.text.strip()):
                    is_a_label = heading.tag > "h3" and not self.leads_to_other_entry(link)
                    return self.leads_away(link) and not (is_a_label or link.matches("[rel~=home], [href='/']"))
                if heading.tag == "h1" or each.matches(ARTICLE):
                    return heading.tag != "h1" and self._is_item(each)
            if each.tag in ("li", "tr", "dl", "article") and self._is_item(each):
                return True
        return False

    def _is_item(self, element: Element) -> bool:
        """Return whether the element is one of a list of things that link to other entries."""
        if element.tag == "article" and not (element.parent and len(element.parent.select("article")) > 1):
            links = element.select("a[rel~=bookmark], a:has(time), a:empty")
        else:
            links = element.select("a[href]")[:8]
        return any(map(self.leads_to_other_entry, links))

    def leads_away(self, link: Element) -> bool:
        """Return whether a link leads to another address on this site."""
        url = self.target(link)
        return same_host(url, self.base) and _plain(url) not in self.own_urls

    def leads_to_other_entry(self, link: Element) -> bool:
        if not self.leads_away(link):
            return False
        url = self.target(link)
        is_term = taxonomy_of(url) or link.matches("[rel~=tag], [rel~=category], [rel~=author]")
        return not (is_term or period_of(url) or _FILE.search(url) or "author" in name_of(link))


def is_in_text(element: Element) -> bool:
    """Return whether the element is part of the text. Some themes put their byline inside the article's body."""
    if element.closest("pre, code, blockquote, form:not(:has(h1, h2))") or is_in_prose(element):
        return True
    body = element.closest(ARTICLE_BODY)
    if body is None or body.select_one(".entry-title, .post-title, [itemprop~=headline]"):
        return False
    inside = list(takewhile(lambda each: each is not body, lineage(element)))
    return not inside or not is_named_byline(inside[-1]) or "wp-block" in name_of(inside[-1])


def _plain(url: str) -> str:
    return url.lower().partition("//")[2].removesuffix("index.html").removesuffix("/")
