"""A new URL for every page and file that is migrated, and a place in the site's outline for every page."""

from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

from pipelines.http.urls import folder_of
from pipelines.websites.export.targets import Target
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.decisions import Action, Decision
from pipelines.websites.planning.inventory import SourceUrl
from projects.errors import CpfError

UNLINKED = 1_000_000  # The position of a page that its parent does not link to.


class UrlAssignment:
    """Gives out URLs: first those that were decided, then those of earlier exports, then new ones."""

    def __init__(
        self, target: type[Target], start_url: str, earlier: Mapping[str, str], decisions: Mapping[str, Decision]
    ) -> None:
        self.target, self.earlier, self.decisions = target, earlier, decisions
        self.root = urlsplit(folder_of(start_url)).path
        self.taken: dict[str, SourceUrl] = {}

    def place(self, inventory: list[SourceUrl], start_url: str) -> list[MappedUrl]:
        """Fill in the findings' addresses. Gives the sections that have to be made, so that every page has a parent."""
        # A start URL may redirect into the folder that really holds the site.
        deeper = urlsplit(folder_of(start_url)).path
        if all(urlsplit(each.url).path.startswith(deeper) for each in inventory if each.address.is_page):
            self.root = deeper
        self._give_decided(inventory)
        for found in inventory:
            self._give(found, self._earlier(found))
        waiting = [(each, self._suggested(each)) for each in inventory if not each.address.target_url]
        # A page that can keep its old URL has the first claim to it.
        waiting.sort(
            key=lambda pair: (urlsplit(pair[0].url).path != pair[1], "?" in pair[0].url, pair[0].url != start_url)
        )
        if "/" not in self.taken and all(url != "/" for _, url in waiting):
            waiting = [(each, "/" if each.url == start_url and each.address.is_page else url) for each, url in waiting]
        for found, url in waiting:
            self._give(found, url)
        folders = {folder for url in self.taken for folder in _folders_above(url)}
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
        """Unless a page has since become a file, or a file a page."""
        url = self.earlier.get(found.url, "")
        return url if url.endswith(("/", ".html")) == found.address.is_page else ""

    def _give_decided(self, inventory: list[SourceUrl]) -> None:
        held = {url: each for each in inventory if (url := self._earlier(each))}
        decided = [(each, self.decisions[each.url]) for each in inventory if each.url in self.decisions]
        for found, decision in sorted(decided, key=lambda pair: pair[1].action == Action.KEEP):
            if not decision.url:
                continue
            url = self._spelled(found, decision)
            rival = self.taken.get(url)
            if rival is None and url in held and not self.decisions.get(held[url].url, Decision(Action.KEEP)).url:
                rival = held[url]
            if rival is None or rival is found:
                self._give(found, url)
            # A duplicate that is to be kept still shows its survivor's URL, and simply gets one of its own.
            elif decision.action != Action.KEEP or rival.address.digest != found.address.digest:
                raise CpfError(
                    f"{decision.where}: {found.url} cannot move to {url}, which belongs to {rival.url}."
                    " Choose another URL, or merge the two."
                )

    def _spelled(self, found: SourceUrl, decision: Decision) -> str:
        """The URL that a person typed, as the export spells URLs."""
        if decision.url == self.earlier.get(found.url):
            return decision.url
        parts = urlsplit(decision.url.replace("\\", "/"))
        names = [name for name in unquote(parts.path).split("/") if name]
        if parts.query or parts.fragment or ".." in names or len(names) > slugs.MAX_DEPTH + 2:
            raise CpfError(
                f"{decision.where}: {decision.url!r} cannot be a new URL. Give a plain path, such as /news/fair/."
            )
        url = f"http://new{slugs.join(names, folder=False)}"
        if not found.address.is_page:
            return self.target.file_url(slugs.file_names(url, "/", found.media_type))
        page = self.target.page_url(slugs.page_names(url, "/", ""))
        is_named_file = url.endswith(".html") and not url.endswith("/index.html") and self.target.static
        return f"{page[:-1]}.html" if is_named_file and page != "/" else page

    def _suggested(self, found: SourceUrl) -> str:
        if found.address.is_page:
            return self.target.page_url(slugs.page_names(found.url, self.root, found.address.title))
        return self.target.file_url(slugs.file_names(found.url, self.root, found.media_type, found.file_name))

    def _arrange(self, inventory: list[SourceUrl]) -> list[MappedUrl]:
        """Children come in the order in which their parent links to them, or to anything below them."""
        pages = {each.address.target_url: each.address for each in inventory if each.address.is_page}
        parents = {folder for url in pages for folder in _folders_above(url)} | {"/"}
        sections = [
            MappedUrl(kind=MappedUrl.Kind.SECTION, target_url=url, title=_title_of(url))
            for url in sorted(parents - pages.keys())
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
                    if (above := slugs.parent_of(url)) == folder or above not in self.taken:
                        pages[url].position = min(pages[url].position, position)
                    url = above
        for address in [*(each.address for each in inventory), *sections]:
            address.target_path = self.target.path(address, address.target_url in parents)
        return sections


def _folders_above(url: str) -> list[str]:
    folders = []
    while url := slugs.parent_of(url):
        folders.append(url)
    return folders


def _title_of(url: str) -> str:
    return unquote(url.strip("/").rpartition("/")[2]).replace("-", " ").capitalize() or "Home"
