"""Telling listings from pages, and learning about posts from the listings that link to them.

A listing is made anew, so its content is given up. A page is therefore one only if it has next to nothing of its own.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from turbohtml import Element, Text

from pipelines.html.page import ANY_HEADING, body_of, line_of, words
from pipelines.html.references import LAZY_ATTRIBUTES
from pipelines.http.urls import folder_of
from pipelines.sdk import Item
from pipelines.websites.entries.crawled_site import CrawledSite, is_open, is_post, make_post, source_page
from pipelines.websites.entries.regions import Page, Place, line_around
from pipelines.websites.entries.teasers import Teaser, find_items, read_teaser
from pipelines.websites.entries.terms import add_term, slug_of
from pipelines.websites.entries.url_shapes import first_pages, original_of, period_of, taxonomy_of
from pipelines.websites.models import EntryType, MappedUrl, Term
from pipelines.websites.planning.inventory import SourceUrl

MAX_OWN_WORDS = 40
MAX_TERM_DESCRIPTION = 150  # In words.
_MOST = 0.8
_MIN_DATED = _MIN_SHARING = 3
_POSTS_SAMPLED = 3
_INDEX = re.compile(r"(?i)/(?:tags?|categor(?:y|ies)|authors?|archives?|topics)(?:/|/index\.html|\.html?)?$")
_LABEL = re.compile(r"^[^:]{1,24}: *|^.{0,30}?[\"“«„] ?(?=.+[\"”»“]$)")


@dataclass(slots=True)
class Overview:
    """What a page lists, and what else its content has."""

    teasers: list[Teaser] = field(default_factory=list)
    own_text: list[str] = field(default_factory=list)
    own_links: dict[str, str] = field(default_factory=dict)  # With their texts. Pictures and files are among them.


class Listings:
    """Making one finds the site's listings, and completes its posts. `listed` then has the URLs that pages list."""

    def __init__(self, site: CrawledSite) -> None:
        self.site, self.listed = site, set[str]()
        self._overviews: dict[str, Overview] = {}
        self._template, self._template_text, self._sampled = set[Place](), set[str](), set[str]()
        self._terms = self._named_listings()
        self._read([each for each in site.pages if self._may_list(each)])
        self._learn_from_teasers()
        if posts := list(filter(is_post, site.pages)):
            self._terms = self._named_listings()
            self._read([each for each in site.pages if self._may_list(each) or _INDEX.search(each.url)])
            self._ignore_template_text()
            self._classify(posts)
            self._find_indexes()
            self._find_indexes()  # An index of years may lead to indexes of months.

    def _named_listings(self) -> dict[str, Term]:
        """Return the term or the author by which entries link to a page, by that page's URL."""
        named = {}
        for page in self.site.pages:
            entry = page.address.entry
            author = [Term(entry.author, "author", url=page.clues["author_url"])] if "author_url" in page.clues else []
            named |= {term.url: term for term in (*author, *entry.terms) if term.url and term.name}
        return {page.url: term for url, term in named.items() if (page := self.site.find_page(url))}

    def _may_list(self, page: SourceUrl) -> bool:
        if not is_open(page) or any(url in self._terms for url in (page.url, *first_pages(page.url)[:1])):
            return is_open(page)
        if is_post(page) or page.clues.get("dates") or page.clues.get("kind") == "listing":
            return not is_post(page)
        targets = [each for link in page.links[:60] if (each := self.site.by_url.get(link)) and each.address.is_page]
        posts = sum(map(is_post, targets))
        return 3 * posts > len(targets) or bool(self._terms and (taxonomy_of(page.url) or period_of(page.url)))

    def _read(self, pages: list[SourceUrl]) -> None:
        for found, stored in self.site.load(each for each in pages if each.url not in self._overviews):
            page = source_page(found, stored)
            items = find_items(self.site, page, self._template)
            if items and self._sample_template([target for target, _ in items]):
                items = find_items(self.site, page, self._template)
            overview = _besides(stored, page, [part for _, item in items for part in item])
            overview.own_text = [line for line in overview.own_text if line not in self._template_text]
            overview.teasers = [read_teaser(page, target, item) for target, item in items]
            self._overviews[found.url] = overview

    def _sample_template(self, targets: list[SourceUrl]) -> bool:
        """Note the links that the first few listed pages have: a list of the latest posts on each is no listing."""
        wanted = [
            each for each in targets[-1:] if each.url not in self._sampled and each.clues.get("kind") != "listing"
        ]
        if len(self._sampled) >= _POSTS_SAMPLED or not wanted:
            return False
        for found, stored in self.site.load(wanted):
            page = source_page(found, stored)
            own = {found.url, *found.links}
            self._template |= {
                page.place_of(each) for each in page.body.select("a[href]") if page.target(each) not in own
            }
            self._sampled.add(found.url)
        return True

    def _learn_from_teasers(self) -> None:
        """Pages that are listed by their titles, with dates and in the order of these, are posts."""
        for overview in self._overviews.values():
            dated = [each for each in overview.teasers if each.date]
            steps = Counter((a.date > b.date) - (a.date < b.date) for a, b in pairwise(dated))
            is_ordered = max(steps[1], steps[-1]) >= max(1, 0.7 * (steps[1] + steps[-1]))
            is_long = len(dated) >= _MIN_DATED or self._is_paged(overview)
            for teaser in overview.teasers:
                if teaser.date and (is_post(teaser.target) or (is_ordered and is_long)):
                    make_post(teaser.target, teaser.date)
        pictures = Counter(url for url, _ in {(t.image.url, t.target.url) for t in self._teasers() if t.image})
        for teaser in self._teasers():
            if is_post(teaser.target):
                self.listed.add(teaser.target.url)
                _fill(teaser, is_own_picture=bool(teaser.image and pictures[teaser.image.url] == 1))

    def _teasers(self) -> list[Teaser]:
        return [teaser for overview in self._overviews.values() for teaser in overview.teasers]

    def _is_paged(self, overview: Overview) -> bool:
        return any(first_pages(url) for url, each in self._overviews.items() if each is overview)

    def _ignore_template_text(self) -> None:
        """A line that several different listings have is none's own."""
        lines = {(line, (*first_pages(url), url)[0]) for url, each in self._overviews.items() for line in each.own_text}
        counts = Counter(line for line, _ in lines)
        self._template_text = {line for line, count in counts.items() if count >= _MIN_SHARING}
        for overview in self._overviews.values():
            overview.own_text = [line for line in overview.own_text if line not in self._template_text]

    def _classify(self, posts: list[SourceUrl]) -> None:
        further = defaultdict[str, list[SourceUrl]](list)
        firsts = []
        for url, overview in self._overviews.items():
            first = next(filter(None, map(self.site.find_page, first_pages(url))), None)
            if first and overview.teasers and first.url != url and url not in self._terms and not period_of(url):
                further[first.url].append(self.site.by_url[url])
            else:
                firsts.append(self.site.by_url[url])
        names = {url: text for each in self._overviews.values() for url, text in each.own_links.items() if text}
        for page in firsts:
            parts = further[page.url]
            listed = {t.target.url: t.target for each in (page, *parts) for t in self._overviews[each.url].teasers}
            members = [each for each in listed.values() if is_post(each) or page.url in self._terms]
            if members and len(members) >= _MOST * len(listed):
                terms = self._listed_term(page, members, names.get(page.url, ""), posts, is_paged=bool(parts))
                if terms is not None and self._has_little_else(page, has_term=bool(terms)):
                    self._make_listing(page, terms)
                    for member in members if terms else ():
                        _join(member, terms[0])
        for url, parts in further.items():
            first = self.site.by_url[url].address.entry
            for part in parts:
                if first.type == EntryType.LISTING:
                    self._make_listing(part, first.terms)
                    part.address.entry.part_of = url
                elif self._lists_only_posts(part):
                    self._make_listing(part, [])

    def _lists_only_posts(self, page: SourceUrl) -> bool:
        teasers = self._overviews[page.url].teasers
        return all(is_post(each.target) for each in teasers) and self._has_little_else(page, has_term=False)

    def _listed_term(
        self, page: SourceUrl, members: list[SourceUrl], name: str, posts: list[SourceUrl], *, is_paged: bool
    ) -> list[Term] | None:
        """Return the term that the page lists, no term if it lists all posts, or None if someone chose its posts."""
        url, period = page.url, period_of(page.url)
        if url in self._terms:
            return [self._terms[url]]
        if period and all(each.address.entry.date[:4] == period[:4] for each in members):
            return [Term(period[:7], "date", period[:7], url)]
        name = name or _LABEL.sub("", page.address.title).strip('"”»“ ')
        if taxonomy := taxonomy_of(url):
            authors = {each.address.entry.author for each in members}
            name = (taxonomy == "author" and len(authors) == 1 and authors.pop()) or name
            return [Term(name, taxonomy, slug_of(url), url)]
        near = [each for each in posts if each.url.startswith(folder_of(url))]
        lists_all = len(members) >= _MOST * len(near if members[0] in near else posts)
        is_stated = page.clues.get("kind") == "listing"
        if lists_all or (page is self.site.home and (is_stated or not self._overviews[url].own_text)):
            return []
        is_paged = is_paged or "pages" in page.clues
        if is_paged and max(each.address.entry.date for each in posts) in {each.address.entry.date for each in members}:
            return []
        return [Term(name, "other", slug_of(url), url)] if is_paged or is_stated else None

    def _has_little_else(self, page: SourceUrl, *, has_term: bool) -> bool:
        overview = self._overviews[page.url]
        count = len(words(" ".join(overview.own_text)))
        if has_term or page.clues.get("kind") == "listing":
            return count <= MAX_TERM_DESCRIPTION
        others = [url for url in overview.own_links if not self._is_machinery(url)]
        has_file = any((each := self.site.find(url)) and each.address.kind == MappedUrl.Kind.FILE for url in others)
        return count <= MAX_OWN_WORDS and not has_file and len(others) <= 2

    def _is_machinery(self, url: str) -> bool:
        """Return whether a link leads to something that a new listing leads to as well."""
        if (found := self.site.find(url)) and found.address.entry.type != EntryType.PAGE:
            return found.address.kind != MappedUrl.Kind.FILE
        return url in self._terms or bool(taxonomy_of(url) or period_of(url) or first_pages(url) or _INDEX.search(url))

    def _make_listing(self, page: SourceUrl, terms: list[Term]) -> None:
        entry = page.address.entry
        entry.type, entry.terms, entry.date, entry.author = EntryType.LISTING, list(terms), "", ""
        entry.description = " ".join(self._overviews[page.url].own_text)

    def _find_indexes(self) -> None:
        """A page that only lists listings, such as one of all tags, is a listing too."""

        def listings_in(page: SourceUrl) -> list[bool]:
            targets = (each for link in page.links if (each := self.site.find(link)) and each is not page)
            kinds = (each.address for each in targets if each.address.kind != MappedUrl.Kind.FEED)
            return [each.entry.type == EntryType.LISTING for each in kinds]

        pages = [each for each in self.site.pages if is_open(each) and each.address.entry.type == EntryType.PAGE]
        pages = [
            each
            for each in pages
            if each is not self.site.home
            and all(found := listings_in(each))
            and (len(found) > 1 or _INDEX.search(each.url) or period_of(each.url))
        ]
        self._read(pages)
        for page in pages:
            if not self._overviews[page.url].own_text and self._has_little_else(page, has_term=False):
                period = period_of(page.url)[:7]
                self._make_listing(
                    page, [Term(period or page.address.title, "date" if period else "other", period, page.url)]
                )


def _besides(extracted: Item, source: Page, teasers: list[Element]) -> Overview:
    """Return what the page's extracted content has outside these teasers. Headings and short labels do not count."""
    known = "".join(words(" ".join(each.text for each in teasers)))
    carriers = (each for part in teasers for each in (part, *part.select("[href], [src], img")))
    shown = {source.target(each, name) for each in carriers for name in ("href", "src", *LAZY_ATTRIBUTES[:4])}
    shown = set(map(original_of, shown))
    content, lines = Page(extracted.html, source.url), dict[Element, None]()
    for node in body_of(extracted.html).descendants:
        if isinstance(node, Text) and isinstance(parent := node.parent, Element):
            said = words(node.data)
            is_own = sum(not word.isdecimal() for word in said) >= 3 and "".join(said) not in known
            if is_own and not parent.closest(f"a[href], {ANY_HEADING}"):
                lines[line_around(parent)] = None
    links = {}
    for each in content.body.select("a[href], img[src], iframe[src], video[src], audio[src]"):
        url = content.target(each, "href" if each.tag == "a" else "src")
        if url and url != source.url and original_of(url) not in shown:
            links[url] = re.sub(r"\s*\(?\d+\)?$", "", line_of(each)) or line_of(each)
    return Overview(own_text=list(map(line_of, lines)), own_links=links)


def _fill(teaser: Teaser, *, is_own_picture: bool) -> None:
    """Give a post what only its teaser says. A picture that its text has is no featured image."""
    post, entry = teaser.target, teaser.target.address.entry
    if "guess" not in post.clues:
        return
    entry.author, entry.description = entry.author or teaser.author, entry.description or teaser.summary
    for term in teaser.terms:
        add_term(entry, term)
    if teaser.image and is_own_picture and not entry.image and not post.address.measures.get("embeds"):
        entry.image, post.links = teaser.image, (*post.links, teaser.image.url)


def _join(post: SourceUrl, term: Term) -> None:
    """Give a post the term or the author whose listing it is on.

    A post that shows its own categories gets no others, since a category's listing also has the posts of those below.
    """
    entry = post.address.entry
    if "guess" in post.clues and term.taxonomy == "author":
        entry.author = entry.author or term.name
    elif "guess" in post.clues and term.taxonomy in {"category", "tag"} - set(post.clues.get("taxonomies", ())):
        add_term(entry, term)
