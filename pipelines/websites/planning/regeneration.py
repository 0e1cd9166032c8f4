"""Listings and feeds are not content. The new site makes its own, and the old ones lead there."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from posixpath import commonpath
from urllib.parse import unquote

from pipelines.http.urls import folder_of, origin_of
from pipelines.websites.models import Entry, EntryType, MappedUrl, Reason, Term
from pipelines.websites.planning import slugs
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.page_tree import IN_TREE
from pipelines.websites.planning.topics import ALL, DATE, FOLDER, Topic, Topics, written_date
from pipelines.websites.planning.url_assignment import UrlAssignment
from pipelines.websites.planning.url_scheme import further_page, page_number

Status, Kind = MappedUrl.Status, MappedUrl.Kind
_NEW = "new:"  # While the plan is made, what the new site adds stands in the inventory under a URL of this scheme.
_UNFETCHED = (Reason.LEFT_OUT, Reason.MACHINERY, Reason.FEED)
_PAGER = re.compile(r"(?<=/)page/\d+/?$|[?&]paged?=\d+$")
_FEED = re.compile(r"/feed/(?:(?:atom|rdf|rss2?)/)?$|[?&]feed=[\w-]+")
_ARCHIVE = re.compile(r"/\d{4}/(?:\d\d/){0,2}")


def set_apart(inventory: dict[str, SourceUrl], kept: Container[str]) -> None:
    """Give old listings their kind. A listing or a feed that a decision keeps stays as it was."""
    for url, found in inventory.items():
        address = found.address
        first = inventory.get(address.entry.part_of, found).address
        if url in kept:
            address.kind = Kind.FILE if address.kind == Kind.FEED else address.kind
            if address.entry.type == EntryType.LISTING:
                address.entry.terms = []
        elif address.kind == Kind.PAGE and EntryType.LISTING in (address.entry.type, first.entry.type):
            address.kind, found.has_content = Kind.LISTING, False
        elif address.kind == Kind.FEED:
            found.has_content = False


class Regeneration:
    """Adds the new site's listings and feed to the inventory, and notes in `leads_to` which old URLs they replace."""

    def __init__(self, inventory: dict[str, SourceUrl], leads_to: dict[str, str], assignment: UrlAssignment) -> None:
        self.inventory, self.leads_to, self.assignment = inventory, leads_to, assignment
        self.standing = [each for url, each in inventory.items() if each.address.is_written and url not in leads_to]
        self.listings = [each for each in self.standing if each.address.kind == Kind.LISTING]
        self.made: dict[str, Topic] = {}
        self._name_terms()
        self.topics = Topics(each.address for each in self.standing)
        for found in self.standing:
            if found.address.kind == Kind.PAGE:
                found.address.entry.terms = [each.as_term() for each in self.topics.terms_of(found.address)]
        self.language = next((each.address.entry.language for each in self.standing if each.address.is_post), "")
        self._make_listings()
        self._make_feed()
        self._adopt_unfetched()

    def _name_terms(self) -> None:
        """Give a term to each listing that names none, but stands for a period or for one folder of the posts."""
        posts = [each.url for each in self.standing if each.address.is_post]
        for found in self.listings:
            entry, folder = found.address.entry, folder_of(found.url)
            if entry.terms or entry.part_of or folder == folder_of(self.assignment.start_url):
                continue
            if _ARCHIVE.fullmatch(self.assignment.place_of(found.url)):
                entry.terms = [Term("", DATE)]
            elif 0 < sum(url.startswith(folder) for url in posts) < len(posts):
                entry.terms = [Term(found.address.title, FOLDER, slugs.slug(self.assignment.place_of(folder)), folder)]

    def _make_listings(self) -> None:
        old = defaultdict[Topic, list[SourceUrl]](list)
        for found in sorted(self.listings, key=self._claim):
            old[self.topics.listed_by(self.inventory.get(found.address.entry.part_of, found).address)].append(found)
        held = 0
        for topic in self.topics:
            first = next((each for each in old[topic] if self._stands_for(each, topic)), None)
            if topic.members and (url := self._url_of(topic, first)):
                self._add_listing(topic, url, first)
                held += bool(first and self._moves(first) and url != self.assignment.given(first))
        self.assignment.note_unmoved(held, "listing")
        for topic, listings in old.items():
            nearest = next(filter(self.made.get, map(_key, [*reversed(topic.lineage()), self.topics.posts])), "")
            for found in listings:
                if nearest:
                    self._lead(found, nearest)
                else:  # There is nothing to make it from, so it is kept as the page that it was.
                    found.address.kind = Kind.PAGE
                    found.address.entry = replace(found.address.entry, type=EntryType.PAGE, terms=[], part_of="")

    def _claim(self, found: SourceUrl) -> tuple[object, ...]:
        """Return a key by which the best claim to give a new listing its URL sorts first."""
        return found.url != self.assignment.start_url, "?" in found.url, len(found.url)

    def _stands_for(self, found: SourceUrl, topic: Topic) -> bool:
        """Return whether it is the topic's own first page, and not a further page, or a day that leads to its month."""
        entry = found.address.entry
        is_day = topic.taxonomy == DATE and re.search(
            r"\d{4}\D\d\d\D\d\d", found.url.removeprefix(origin_of(found.url))
        )
        return not (entry.part_of or is_day or (entry.terms and topic.taxonomy == ALL))

    def _moves(self, listing: SourceUrl) -> bool:
        """Whether it moves with others. It then only wishes for its URL, and does not become a page to get it."""
        return listing.url in self.assignment.rulings.moves

    def _url_of(self, topic: Topic, old: SourceUrl | None) -> str:
        assignment = self.assignment
        if old and (given := assignment.given(old)):
            is_wish = self._moves(old) and topic.taxonomy != ALL
            return assignment.scheme.listing_url(topic, given) if is_wish else given
        if topic.taxonomy == ALL:
            return assignment.suggested(old) if old else self._folder_of_posts()
        url = old.url if old else topic.url
        is_plain = url and ("?" not in url or topic.taxonomy == FOLDER)
        wish = assignment.suggested(old or _unfetched(url, Kind.LISTING)) if is_plain else ""
        return assignment.scheme.listing_url(topic, wish)

    def _folder_of_posts(self) -> str:
        """Return the folder that holds every post, if no page has it, or else `/posts/`."""
        wishes = self.assignment.wishes
        shared = commonpath([slugs.parent_of(wishes[each.source_url]) for each in self.topics.posts.members])
        folder = re.sub(r"/\d+/.*", "/", shared.rstrip("/") + "/")
        is_taken = folder in wishes.values() or (folder == "/" and self.assignment.start_url in wishes)
        return "/posts/" if is_taken else folder

    def _add_listing(self, topic: Topic, url: str, old: SourceUrl | None) -> None:
        was = old.address.entry if old else Entry()
        entry = Entry(
            type=EntryType.LISTING,
            description="" if old and was.description == old.address.title else was.description,
            language=was.language,
            noindex=was.noindex,
            terms=[] if topic.taxonomy == ALL else [topic.as_term()],
        )
        title = old.address.title if old and topic.taxonomy == ALL else ""
        title = title or (written_date(topic.slug, self.language) if topic.taxonomy == DATE else topic.name)
        address = MappedUrl(source_url=_key(topic), kind=Kind.LISTING, title=title, entry=entry)
        is_page = not self.assignment.target.static and url != self.assignment.scheme.listing_url(topic, "")
        address.measures = {IN_TREE: True} if is_page or topic.taxonomy == FOLDER else {}
        self._add(SourceUrl(address, menu=old.menu if old else ()), url)
        self.made[address.source_url] = topic

    def _make_feed(self) -> None:
        if self.topics.posts.members:
            self._add(SourceUrl(MappedUrl(source_url=f"{_NEW}feed", kind=Kind.FEED)), self.assignment.scheme.feed_url)
        for found in self.standing:
            if found.address.kind == Kind.FEED and self.topics.posts.members:
                self._lead(found, f"{_NEW}feed")
            elif found.address.kind == Kind.FEED:
                found.drop(Reason.EMPTY_FEED)

    def _adopt_unfetched(self) -> None:
        """Lead on the listings and feeds that the crawl never fetched, as far as their URLs tell what they were."""
        site = origin_of(self.assignment.start_url) + self.assignment.root
        named = {topic.url: key for key, topic in self.made.items() if topic.url.startswith(site) and topic.is_term}
        for url in named.keys() - self.inventory.keys():
            self.inventory[url] = _unfetched(url, Kind.NOTHING)
        named |= {url: to for url, to in self.leads_to.items() if to in self.made}
        for url, found in self.inventory.items():
            address = found.address
            if address.reason_code in _UNFETCHED and url.startswith(site) and url not in self.leads_to:
                first = _PAGER.sub("", url)
                path = first[len(site) - 1 :]
                to = named.get(first) or (_key(self.topics.period(path)) if _ARCHIVE.fullmatch(path) else "")
                is_feed = address.reason_code == Reason.FEED or _FEED.search(url)
                if (to := f"{_NEW}feed" if is_feed else to) in self.inventory:
                    self._lead(found, to)

    def _add(self, found: SourceUrl, wish: str) -> None:
        self.inventory[found.url], self.assignment.wishes[found.url] = found, wish

    def _lead(self, found: SourceUrl, to: str) -> None:
        found.address.status, self.leads_to[found.url] = Status.REDIRECTED, to

    def finish(self) -> list[MappedUrl]:
        """Settle the old URLs, once all are placed. Return the new listings and feed that have no old URL's place."""
        new = {url: self.inventory.pop(url).address for url in list(self.inventory) if url.startswith(_NEW)}
        by_target = {each.target_url: url for url, each in new.items()}
        replaced = set[str]()
        for url, found in self.inventory.items():
            address = found.address
            if not (key := by_target.get(address.target_url)) or address.reason_code == Reason.MERGED:
                continue
            made, place = new[key], self.assignment.place_of(url)
            if self.leads_to.get(url) == key and (kept := self._answering(made, place)) and kept not in replaced:
                replaced.add(kept)
                self._keep(address, made, kept)
            else:
                address.settle(Status.REDIRECTED, Reason.REGENERATED, made.target_url)
        for address in new.values():
            address.source_url = ""
        return [each for each in new.values() if each.target_url not in replaced]

    def _answering(self, made: MappedUrl, place: str) -> str:
        """Return the new URL of the listing's page, or of the feed, that lies where an old one lay."""
        scheme, taken = self.assignment.scheme, self.assignment.taken
        if unquote(place) == unquote(made.target_url):
            return made.target_url
        if made.kind == Kind.FEED:
            return place if place not in taken and scheme.has_feed_at(place, taken) else ""
        url = further_page(made.target_url, number := page_number(place))
        is_there = unquote(url) == unquote(place) and number <= scheme.page_count(self.made[made.source_url])
        return url if is_there and url not in taken else ""

    def _keep(self, address: MappedUrl, made: MappedUrl, url: str) -> None:
        is_first = url == made.target_url
        address.settle(Status.MIGRATED)
        address.kind, address.title, address.position = made.kind, made.title, made.position
        address.entry = made.entry if is_first else replace(made.entry, part_of=made.target_url)
        address.target_url, address.anchors, address.digest = url, "", made.kind
        address.measures = (made.measures if is_first else {}) | ({"words": 0} if made.is_page else {})
        address.target_path = made.target_path if is_first else self.assignment.target.further_path(made, url)


def _key(topic: Topic) -> str:
    return f"{_NEW}{topic.taxonomy}/{topic.slug}"


def _unfetched(url: str, kind: str) -> SourceUrl:
    return SourceUrl(MappedUrl(source_url=url, kind=kind, status=Status.DROPPED, reason_code=Reason.LEFT_OUT))
