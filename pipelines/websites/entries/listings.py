"""Telling listings from pages.

The export generates each listing and drops its old content. So a page is one only if it has little content of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from pipelines.html.page import words
from pipelines.http.urls import folder_of
from pipelines.websites.entries.crawled_site import CrawledSite, has_gaps, is_open, is_post
from pipelines.websites.entries.overviews import Overviews
from pipelines.websites.entries.terms import add_term, slug_of
from pipelines.websites.entries.url_shapes import (
    first_pages,
    has_shape_of_listing,
    is_index_of_terms,
    period_of,
    taxonomy_of,
)
from pipelines.websites.models import EntryType, MappedUrl, Term
from pipelines.websites.planning.inventory import SourceUrl

MAX_OWN_WORDS = 40
MAX_TERM_DESCRIPTION = 150  # In words.
_MAX_OWN_LINKS = 2
_MAX_HEADING_WORDS = 6
_MOST = 0.8
_LABEL = re.compile(r"^[^:]{1,24}: *|^.{0,30}?[\"“«„] ?(?=.+[\"”»“]$)")  # As in `Tag: boats`, or `Posts on "boats"`.


class Listings:
    """Finds the site's listings and completes its posts, when it is created. `listed` has the URLs of listed posts."""

    def __init__(self, site: CrawledSite) -> None:
        self._site, self._overviews = site, Overviews(site)
        self._named, self._posts = self._named_listings(), list(filter(is_post, site.pages))
        self._overviews.read(filter(self._may_list, site.pages))
        self.listed = self._overviews.complete_posts()
        self._posts = list(filter(is_post, site.pages))
        if self._posts:
            self._named = self._named_listings()
            self._overviews.read(filter(self._may_list, site.pages))
            self._classify()
            self._find_indexes()
            self._find_indexes()  # An index of years may lead to indexes of months.

    def _named_listings(self) -> dict[str, Term]:
        """Return the term or the author by which entries link to a page, by that page's URL."""
        named = dict[str, Term]()
        for found in self._site.pages:
            entry = found.address.entry
            author = Term(entry.author, "author", url=found.clues.get("author_url", ""))
            named |= {term.url: term for term in (author, *entry.terms) if term.url and term.name}
        pages = ((self._site.find_page(url), term) for url, term in named.items())
        return {page.url: term for page, term in pages if page and page is not self._site.home}

    def _may_list(self, page: SourceUrl) -> bool:
        """Return whether a page is worth reading again. On a site with no dates, none is."""
        if not is_open(page):
            return False
        if self._named and not self._named.keys().isdisjoint([page.url, *first_pages(page.url)]):
            return True
        if is_post(page):
            return False
        if page.clues.get("dates") or page.clues.get("kind") == "listing":
            return True
        if not self._posts:
            return False
        targets = [each for link in page.links if (each := self._site.by_url.get(link)) and each.address.is_page]
        posts = sum(map(is_post, targets))
        return posts > 2 or 3 * posts > len(targets) or "pages" in page.clues or has_shape_of_listing(page.url)

    def _classify(self) -> None:
        firsts, further = list[SourceUrl](), defaultdict[str, list[SourceUrl]](list)
        for url, overview in self._overviews.items():
            first = next(filter(None, map(self._site.find_page, first_pages(url))), None)
            if first and overview.teasers and first.url != url and url not in self._named and not period_of(url):
                further[first.url].append(self._site.by_url[url])
            else:
                firsts.append(self._site.by_url[url])
        names = {url: text for each in self._overviews.values() for url, text in each.own_links.items() if text}
        for page in firsts:
            self._judge(page, further[page.url], names.get(page.url, ""))
        for url, parts in further.items():
            entry = self._site.by_url[url].address.entry
            for part in parts:
                if entry.type == EntryType.LISTING:
                    self._make_listing(part, entry.terms, part_of=url)
                elif not is_post(self._site.by_url[url]) and self._members([part]) and self._has_little_else(part):
                    self._make_listing(part, [])

    def _members(self, pages: list[SourceUrl]) -> list[SourceUrl]:
        """Return the posts that these pages of one list have, or none if it has many other things too."""
        listed = {each.target.url: each.target for page in pages for each in self._overviews[page.url].teasers}
        members = [each for each in listed.values() if is_post(each) or each.address.entry.terms]
        return members if len(members) >= _MOST * len(listed) else []

    def _judge(self, page: SourceUrl, parts: list[SourceUrl], link_text: str) -> None:
        if not (members := self._members([page, *parts])):
            return
        name = link_text or _LABEL.sub("", page.address.title).strip('"”»“ ')
        is_stated, is_paged = page.clues.get("kind") == "listing", bool(parts or page.clues.get("pages"))
        if term := self._term_of(page, members, name):
            if self._has_little_else(page, is_certain=True):
                self._make_listing(page, [term])
                _give_term(members, term)
        elif self._has_little_else(page, is_certain=is_stated):
            if self._lists_all(page, members, is_open_ended=is_paged or is_stated):
                self._make_listing(page, [])
            elif is_paged or is_stated:  # Otherwise, someone chose its posts.
                self._make_listing(page, [Term(name, "other", slug_of(page.url), page.url)])

    def _term_of(self, page: SourceUrl, members: list[SourceUrl], name: str) -> Term | None:
        url, period, taxonomy = page.url, period_of(page.url)[:7], taxonomy_of(page.url)
        if url in self._named:
            return self._named[url]
        if period and all(each.address.entry.date[:4] == period[:4] for each in members):
            return Term(period, "date", period, url)
        authors = {each.address.entry.author for each in members}
        name = (taxonomy == "author" and len(authors) == 1 and authors.pop()) or name
        return Term(name, taxonomy, slug_of(url), url) if taxonomy else None

    def _lists_all(self, page: SourceUrl, members: list[SourceUrl], *, is_open_ended: bool) -> bool:
        """Return whether it lists the posts of the site or of its own folder: most of them, or else the newest."""
        folder = folder_of(page.url)
        is_in_folder = all(each.url.startswith(folder) for each in members)
        posts = [each for each in self._posts if each.url.startswith(folder)] if is_in_folder else self._posts
        if len(members) >= _MOST * len(posts):
            return True
        newest = sorted(posts, key=lambda each: each.address.entry.date, reverse=True)[: len(members)]
        are_newest = len({each.url for each in newest} & {each.url for each in members}) >= len(members) / 2
        return are_newest and (is_open_ended or not self._overviews[page.url].own_text)

    def _has_little_else(self, page: SourceUrl, *, is_certain: bool = False) -> bool:
        """Return whether it has little but its list. A certain listing may have more text, and any links."""
        overview = self._overviews[page.url]
        count = len(words(" ".join(overview.own_text)))
        if is_certain:
            return count <= MAX_TERM_DESCRIPTION
        others = [self._site.find(url) for url in overview.own_links if not self._is_made_anew(url)]
        has_file = any(each and each.address.kind == MappedUrl.Kind.FILE for each in others)
        return count <= MAX_OWN_WORDS and not has_file and len(others) <= _MAX_OWN_LINKS

    def _is_made_anew(self, url: str) -> bool:
        """Return whether a link is the template's, or leads to a post, a listing or a feed."""
        if self._overviews.is_in_template(url):
            return True
        if (found := self._site.find(url)) and found.address.entry.type != EntryType.PAGE:
            return found.address.kind != MappedUrl.Kind.FILE
        return url in self._named or has_shape_of_listing(url) or bool(first_pages(url))

    def _make_listing(self, page: SourceUrl, terms: list[Term], part_of: str = "") -> None:
        entry = page.address.entry
        entry.type, entry.terms, entry.part_of = EntryType.LISTING, list(terms), part_of
        # A short line that names the term, such as "Posts by the press office", is only a heading.
        names = [each.name[:4] if each.taxonomy == "date" else each.name for each in terms]
        lines = self._overviews[page.url].own_text
        lines = [
            line for line in lines if len(words(line)) > _MAX_HEADING_WORDS or not any(each in line for each in names)
        ]
        entry.date, entry.author, entry.description = "", "", " ".join(lines)

    def _find_indexes(self) -> None:
        """Make a listing of each page that only lists listings, such as one of all tags."""
        pages = list(filter(self._links_only_to_listings, self._site.pages))
        self._overviews.read(pages)
        for page in pages:
            if not self._overviews[page.url].own_text and self._has_little_else(page):
                period = period_of(page.url)[:7]
                term = Term(period or page.address.title, "date" if period else "other", period, page.url)
                self._make_listing(page, [term])

    def _links_only_to_listings(self, page: SourceUrl) -> bool:
        if not is_open(page) or page.address.entry.type != EntryType.PAGE or page is self._site.home:
            return False
        count = 0
        for found in filter(None, map(self._site.find, page.links)):
            if found.address.entry.type == EntryType.LISTING:
                count += is_index_of_terms(page.url) or not self._overviews.is_in_template(found.url)
            elif not (
                found is page or found.address.kind == MappedUrl.Kind.FEED or self._overviews.is_in_template(found.url)
            ):
                return False
        return count > 1 or is_index_of_terms(page.url) or bool(count and period_of(page.url))


def _give_term(posts: Iterable[SourceUrl], term: Term) -> None:
    """Give posts the term or the author whose listing they are on.

    A post that shows its own categories gets no others, since a category's listing also has the posts of those below.
    """
    for post in (each for each in posts if has_gaps(each)):
        entry = post.address.entry
        if term.taxonomy == "author":
            entry.author = entry.author or term.name
        elif term.taxonomy in {"category", "tag"} - set(post.clues.get("taxonomies", ())):
            add_term(entry, term)
