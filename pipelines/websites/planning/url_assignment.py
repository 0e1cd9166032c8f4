"""A new URL for every page and file that is migrated, and a place in the site's outline for every page."""

import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from pipelines.http.urls import folder_of, origin_of, path_of
from pipelines.websites.export.targets import Target
from pipelines.websites.models import EntryType, MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.decisions import KEEPING, SAVED, Action, Decision
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.overruling import Rulings
from pipelines.websites.planning.page_tree import is_in_tree
from pipelines.websites.planning.url_scheme import PostUrl, UrlScheme
from projects.errors import CpfError
from projects.wording import counted

Kind = MappedUrl.Kind
UNLINKED = 1_000_000  # The position of a page that its parent does not link to.


class UrlAssignment:
    """Gives out URLs: first those that were decided, then those of earlier exports, then new ones.

    Making one finds the URL that each page wishes for, and the target's scheme for posts. `start_url` is where the
    crawl's start led to, and `pages` are those that are migrated.
    """

    def __init__(
        self,
        target: type[Target],
        first_url: str,
        start_url: str,
        pages: list[SourceUrl],
        rulings: Rulings,
    ) -> None:
        self.target, self.start_url, self.rulings, self.decisions = target, start_url, rulings, rulings.by_url
        released = rulings.released()
        self.earlier = {url: given for url, given in rulings.history.targets.items() if url not in released}
        self.pages = {each.url: each for each in pages}
        self.taken: dict[str, SourceUrl] = {}
        # A start URL may redirect into the folder that really holds the site.
        deeper = path_of(folder_of(start_url))
        is_deeper = all(path_of(each.url).startswith(deeper) for each in pages)
        self.root = deeper if is_deeper else path_of(folder_of(first_url))
        self.wishes: dict[str, str] = {}  # By old URL.
        self.scheme = self._wish([each for each in pages if each.address.kind == Kind.PAGE])

    def _wish(self, pages: list[SourceUrl]) -> UrlScheme:
        given = {each.url: self.given(each) for each in pages}
        parents = _folders_above_any(given.values())
        for found in pages:
            if found.url == self.start_url or (given[found.url] in parents and not self.target.static):
                found.address.entry.type = EntryType.PAGE
        posts = [self._post_url(each, given[each.url]) for each in pages if each.address.is_post]
        scheme = self.target.url_scheme(posts)
        for (post, *_), url in zip(posts, scheme.post_urls(), strict=True):
            if url:
                self.wishes[post.source_url] = url
            else:
                post.entry.type = EntryType.PAGE
        moving = [each for each in posts if each.post.is_post and each.post.source_url in self.rulings.moves]
        held = sum(slugs.parent_of(self.wishes[each.post.source_url]) != slugs.parent_of(each.wish) for each in moving)
        self.note_unmoved(held, "post")
        # Where only a page can be a parent, a page that lay under a post moves to the top.
        barren = set() if self.target.static else {each.wish for each in posts if each.post.is_post}
        for found in pages if posts else ():  # With no posts, each wishes for what it suggests.
            if not found.address.is_post:
                names = self._names(found)
                is_stranded = barren and not barren.isdisjoint(_folders_above(slugs.join(names, folder=True)))
                self.wishes[found.url] = self.target.page_url(names[-1:] if is_stranded else names)
        return scheme

    def note_unmoved(self, count: int, noun: str) -> None:
        if count:
            cause = f"{self.target.label} gives all {noun}s URLs of one form"
            self.rulings.notices.append(f"{counted(count, noun)} could not be moved: {cause}.")

    def _post_url(self, found: SourceUrl, given: str) -> PostUrl:
        """Return a post's wish. If it moves with others, it only wishes for its URL, so that it can stay a post."""
        if moved := self._moved(found):
            return PostUrl(found.address, moved, self._earlier(found))
        return PostUrl(found.address, self.suggested(found), given)

    def given(self, found: SourceUrl) -> str:
        """Return the URL that a decision or an earlier export gives it, if any does."""
        decision = self.decisions.get(found.url)
        if decision and decision.url:
            return self._spelled(found, decision)
        return self._earlier(found) or self._moved(found)

    def _moved(self, found: SourceUrl) -> str:
        """Return the URL that it wishes for, if it moves with others. A star in their path stands for its own name."""
        if not (path := self.rulings.moves.get(found.url)):
            return ""
        if "*" in path:
            path = path.replace("*", (self.earlier.get(found.url) or self.suggested(found)).strip("/").split("/")[-1])
        address, url = found.address, f"http://new/{path.lstrip('/')}"
        if not address.is_page:
            return self.target.file_url(slugs.file_names(url, "/", found.media_type, found.file_name))
        names = slugs.page_names(url, "/", unquote(address.entry.slug) or address.title, keep=address.is_post)
        return slugs.join(names, folder=True) if address.is_post else self.target.page_url(names)

    def place_of(self, url: str) -> str:
        """Return the path and query that an old URL would have on the new site, if nothing about it changed."""
        return "/" + url.removeprefix(origin_of(url)).removeprefix(self.root).removeprefix("/")

    def place(self, inventory: list[SourceUrl], start_url: str) -> list[MappedUrl]:
        """Fill in the addresses. Return the sections that have to be made, so that every page has a parent."""
        self._give_decided(inventory)
        for found in inventory:
            self._give(found, self._earlier(found))
        waiting = [
            (
                each,
                ("" if each.address.is_post else self._moved(each))
                or self.wishes.get(each.url)
                or self.suggested(each),
            )
            for each in inventory
            if not each.address.target_url
        ]
        # A page that can keep its old URL has the first claim to it, and a listing the next.
        waiting.sort(
            key=lambda pair: (
                path_of(pair[0].url) != pair[1],
                pair[0].address.kind != Kind.LISTING,
                "?" in pair[0].url,
                pair[0].url != start_url,
            )
        )
        if "/" not in self.taken and all(url != "/" for _, url in waiting):
            waiting = [(each, "/" if each.url == start_url and each.address.is_page else url) for each, url in waiting]
        # The URL of a page that has gone passes to no other, unless that is at home there or the site needs it.
        # A listing that is made anew takes over from its old self.
        needed = _folders_above_any([*self.taken, *(url for _, url in waiting)])
        retired = set(self.earlier.values()) - needed - {"/"}
        for found, url in waiting:
            if url not in retired or path_of(found.url) == url or found.address.kind in (Kind.LISTING, Kind.FEED):
                self._give(found, url)
        folders = retired | _folders_above_any(self.taken)
        numbers = Counter[str]()
        for found, url in waiting:
            while not found.address.target_url:
                numbers[url] += 1
                if (candidate := slugs.numbered(url, numbers[url] + 1)) not in folders:
                    self._give(found, candidate)
        return self._arrange(inventory)

    def _give(self, found: SourceUrl, url: str) -> None:
        if url and not found.address.target_url and url not in self.taken:
            found.address.target_url, self.taken[url] = url, found

    def _earlier(self, found: SourceUrl) -> str:
        """Return the URL that an earlier export gave it, unless it moves, or a page is now a file or the reverse."""
        url = self.earlier.get(found.url, "")
        if url and (wish := self._moved(found)) and wish not in (url, re.sub(r"-\d+(?=[./][^/]*$)", "", url)):
            # A page that is named by its title keeps its URL when that changes.
            return url if "?" in found.url and slugs.parent_of(url) == slugs.parent_of(wish) else ""
        return url if url.endswith(("/", ".html")) == found.address.is_page else ""

    def _give_decided(self, inventory: list[SourceUrl]) -> None:
        held = {url: each for each in inventory if (url := self._earlier(each))}
        decided = [(each, self.decisions[each.url]) for each in inventory if each.url in self.decisions]
        for found, decision in sorted(decided, key=lambda pair: pair[1].action in KEEPING):
            if not decision.url:
                continue
            url = self._spelled(found, decision)
            rival = self.taken.get(url)
            if rival is None and url in held and not self.decisions.get(held[url].url, Decision(Action.KEEP)).url:
                rival = held[url]
            if rival is None or rival is found:
                self._give(found, url)
            # A duplicate that is to be kept still shows its survivor's URL, and simply gets one of its own.
            elif decision.action not in KEEPING or rival.address.digest != found.address.digest:
                fault = f"{found.url} cannot move to {url}, which belongs to {rival.url}."
                if decision.where != SAVED:
                    raise CpfError(f"{decision.where}: {fault} Choose another URL, or merge the two.")
                self.rulings.notices.append(f"{fault} It stays where it was.")

    def _spelled(self, found: SourceUrl, decision: Decision) -> str:
        """Return the URL that a person typed, as the export spells URLs."""
        if decision.url == self.earlier.get(found.url):
            return decision.url
        url = f"http://new{plain_path(decision)}"
        if not found.address.is_page:
            return self.target.file_url(slugs.file_names(url, "/", found.media_type))
        names, is_post = slugs.page_names(url, "/", ""), found.address.is_post
        page = slugs.join(names, folder=True) if is_post else self.target.page_url(names)
        is_named_file = url.endswith(".html") and not url.endswith("/index.html") and (self.target.static or is_post)
        return f"{page[:-1]}.html" if is_named_file and page != "/" else page

    def suggested(self, found: SourceUrl) -> str:
        """Return the URL that its old one suggests. A post keeps its `.html`, if it can keep all the rest."""
        if not found.address.is_page:
            return self.target.file_url(slugs.file_names(found.url, self.root, found.media_type, found.file_name))
        if not found.address.is_post:
            return self.target.page_url(self._names(found))
        url = slugs.join(self._names(found) or ["post"], folder=True)
        return f"{url[:-1]}.html" if self.place_of(found.url) == f"{url[:-1]}.html" else url

    def _names(self, found: SourceUrl, depth: int = 0) -> list[str]:
        """Return the folders of a page's new URL. Where a query chose the page, its slug and parent give them."""
        address, entry = found.address, found.address.entry
        if entry.slug.startswith("/"):
            return slugs.path_names(entry.slug)
        names = slugs.page_names(found.url, self.root, unquote(entry.slug) or address.title, keep=address.is_post)
        if "?" in found.url and (parent := self.pages.get(entry.parent)) and depth < slugs.MAX_DEPTH - 1:
            above = [] if parent.url == self.start_url else self._names(parent, depth + 1)
            return [*above[: slugs.MAX_DEPTH - 1], *names[-1:]]
        return names

    def _arrange(self, inventory: list[SourceUrl]) -> list[MappedUrl]:
        """Children come in the order in which their parent links to them, or to anything below them."""
        pages = {each.address.target_url: each.address for each in inventory if each.address.is_page}
        outside = {url for url, each in pages.items() if not is_in_tree(each)}
        parents = {"/"}
        for url in pages.keys() - outside:
            for folder in _folders_above(url):
                parents.add(folder)
                if folder in outside:
                    break
        sections = [
            MappedUrl(kind=Kind.SECTION, target_url=url, title=_title_of(url)) for url in sorted(parents - pages.keys())
        ]
        pages |= {section.target_url: section for section in sections}
        placed = {each.url: each.address.target_url for each in inventory if each.address.is_page}
        for address in pages.values():
            address.position = UNLINKED
            address.title = address.title or _title_of(address.target_url)
        for folder in parents & self.taken.keys():
            parent = self.taken[folder]
            for position, link in enumerate([*parent.menu, *parent.links]):
                url = placed.get(link, folder)
                while url != folder and url.startswith(folder):
                    # A section that is only now made has no links of its own, so it takes its order from above.
                    if url in pages and ((above := slugs.parent_of(url)) == folder or above not in self.taken):
                        pages[url].position = min(pages[url].position, position)
                    url = slugs.parent_of(url)
        self.target.set_paths([*(each.address for each in inventory), *sections], parents)
        return sections


def plain_path(decision: Decision) -> str:
    """Return the path to which a decision moves a page, and refuse one that cannot be a new URL."""
    parts = urlsplit(decision.url.replace("\\", "/"))
    names = [name for name in unquote(parts.path).split("/") if name]
    if parts.query or parts.fragment or ".." in names or len(names) > slugs.MAX_DEPTH + 2:
        raise CpfError(
            f"{decision.where}: {decision.url!r} cannot be a new URL. Give a plain path, such as /news/fair/."
        )
    return slugs.join(names, folder=False)


def _folders_above(url: str) -> list[str]:
    folders = []
    while url := slugs.parent_of(url):
        folders.append(url)
    return folders


def _folders_above_any(urls: Iterable[str]) -> set[str]:
    parents = set(map(slugs.parent_of, urls)) - {""}
    return parents.union(*map(_folders_above, parents))


def _title_of(url: str) -> str:
    return unquote(url.strip("/").rpartition("/")[2]).replace("-", " ").capitalize() or "Home"
