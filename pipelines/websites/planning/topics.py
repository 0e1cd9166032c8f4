"""What a site's listings list: all posts, and the entries of each term, author, year and month."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from urllib.parse import unquote, urlsplit

from pipelines.websites.models import MappedUrl, Term
from pipelines.websites.planning import slugs

ALL, AUTHOR, CATEGORY, DATE, TAG = "", "author", "category", "date", "tag"
FOLDER = "folder"  # The posts under one folder of the old site, which had a listing of its own.
_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
_PERIOD = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:\D?(0[1-9]|1[0-2]))?")


@dataclass(eq=False, slots=True)
class Topic:
    taxonomy: str
    name: str
    slug: str  # No other topic of the taxonomy has it.
    url: str = ""  # Its listing on the old site.
    parent: "Topic | None" = None
    members: list[MappedUrl] = field(default_factory=list)  # Newest first, with those of the topics below it.

    @property
    def is_term(self) -> bool:
        """Whether entries name it among their terms."""
        return self.taxonomy not in (ALL, AUTHOR, DATE, FOLDER)

    def lineage(self) -> list["Topic"]:
        """Return the topics from the topmost down to this one."""
        return [*(self.parent.lineage() if self.parent else ()), self]

    def as_term(self) -> Term:
        return Term(self.name, self.taxonomy, self.slug, self.url, self.parent.name if self.parent else "")


class Topics:
    """The topics of a site's pages and listings. A private page has its terms, but is listed nowhere."""

    def __init__(self, addresses: Iterable[MappedUrl]) -> None:
        self.posts = Topic(ALL, "Posts", "posts")
        self._by_slug: dict[tuple[str, str], Topic] = {(ALL, "posts"): self.posts}
        self._known: dict[tuple[str, ...], Topic] = {}  # By URL, by name, and by slug with name.
        self._parents: dict[Topic, str] = {}
        self.of = cache(self._find_or_add)
        ordered = sorted(addresses, key=lambda each: each.source_url)
        pages = [each for each in ordered if each.kind == MappedUrl.Kind.PAGE]
        # The terms that say most come first, so that one with only a name finds them.
        for term in dict.fromkeys(term for page in pages for term in page.entry.terms if term.slug or term.url):
            self.of(term)
        for listing in ordered:
            if listing.kind == MappedUrl.Kind.LISTING and not listing.entry.part_of:
                self.listed_by(listing)
        for page in pages:
            self.terms_of(page)
        self._join_parents()
        self._folders = [each for each in self._by_slug.values() if each.taxonomy == FOLDER]
        self._fill(pages)

    def __iter__(self) -> Iterator[Topic]:
        """Yield every topic, each after its parent."""
        return iter(sorted(self._by_slug.values(), key=lambda each: (each.taxonomy, [t.slug for t in each.lineage()])))

    def terms_of(self, page: MappedUrl) -> list[Topic]:
        terms = page.entry.terms
        return [topic for topic in dict.fromkeys(map(self.of, terms)) if topic.is_term] if terms else []

    def author_of(self, page: MappedUrl) -> Topic | None:
        return self.of(Term(page.entry.author, AUTHOR)) if page.entry.author else None

    def listed_by(self, listing: MappedUrl) -> Topic:
        """Return what a listing lists. It may word its term otherwise than the entries do."""
        if not listing.entry.terms:
            return self.posts
        term = listing.entry.terms[0]
        url = term.url or listing.source_url
        if term.taxonomy == DATE:
            return self.period(term.slug, urlsplit(url).path, url.partition("?")[2], term.name)
        topic = (
            self._known.get((term.taxonomy, "url", url))
            or self._by_slug.get((term.taxonomy, term.slug))
            or self._known.get((term.taxonomy, "name", term.name.casefold()) if not term.slug else ())
            or self.of(Term(term.name, term.taxonomy, term.slug, url, term.parent))
        )
        if term.parent:
            self._parents.setdefault(topic, term.parent)
        return topic

    def period(self, *texts: str) -> Topic:
        """Return the month, or else the year, in the first text that has one. With none, it is all posts."""
        if not (found := next(filter(None, map(_PERIOD.search, texts)), None)):
            return self.posts
        slug = "-".join(filter(None, found.groups()))
        if (DATE, slug) not in self._by_slug:
            self._by_slug[DATE, slug] = Topic(DATE, slug, slug, parent=self.period(found[1]) if found[2] else None)
        return self._by_slug[DATE, slug]

    def _find_or_add(self, term: Term) -> Topic:
        taxonomy, name, given = term.taxonomy or TAG, term.name.casefold(), _given_slug(term)
        by_url, by_name, by_both = (
            (taxonomy, "url", term.url),
            (taxonomy, "name", name),
            (taxonomy, "slug", given, name),
        )
        topic = self._known.get(by_url) or self._known.get(by_both if given else by_name)
        if topic is None:
            stem = given or slugs.slug(term.name) or slugs.slug(taxonomy) or TAG
            candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            slug = next(each for each in candidates if (taxonomy, each) not in self._by_slug)
            topic = self._by_slug[taxonomy, slug] = Topic(taxonomy, term.name or slug, slug)
        topic.url = topic.url or term.url
        for key in (by_name, by_both, *([by_url] if term.url else [])):
            self._known.setdefault(key, topic)
        if term.parent:
            self._parents.setdefault(topic, term.parent)
        return topic

    def _join_parents(self) -> None:
        for topic, name in self._parents.items():
            parent = self.of(Term(name, topic.taxonomy))
            if topic not in (above := parent.lineage()) and len(above) < slugs.MAX_DEPTH:
                topic.parent = parent

    def own(self, page: MappedUrl) -> list[Topic]:
        """Return the topics that a page belongs to, less those above them."""
        if not page.is_post:
            return self.terms_of(page)
        usual = filter(None, (self.posts, self.author_of(page), self.period(page.entry.date[:7])))
        return [*self.terms_of(page), *usual, *(each for each in self._folders if page.source_url.startswith(each.url))]

    def _fill(self, pages: list[MappedUrl]) -> None:
        listed = (each for each in pages if (each.entry.terms or each.is_post) and not each.entry.private)
        by_title = sorted(listed, key=lambda each: each.title.casefold())
        for page in sorted(by_title, key=lambda each: each.entry.date, reverse=True):
            for topic in {above for each in self.own(page) for above in each.lineage()}:
                topic.members.append(page)


def is_english(language: str) -> bool:
    """Return whether the language is English, as that of a site that does not say is taken to be."""
    return language.lower().partition("-")[0] in ("", "en")


def written_date(date: str, language: str) -> str:
    """Return an ISO year, month or day for readers: in words if the language is English, and otherwise as it is."""
    year, *rest = date[:10].split("-")
    if not rest or not is_english(language):
        return date[:10]
    return " ".join([*(day.lstrip("0") for day in rest[1:]), _MONTHS[int(rest[0]) - 1], year])


def _given_slug(term: Term) -> str:
    """Return the term's own slug, or else the last name in its listing's URL."""
    url = urlsplit(term.url)
    written = term.slug or ("" if url.query else "".join(slugs.page_names(term.url, "/", "")[-1:]))
    return slugs.kept_or_slug(unquote(written))
