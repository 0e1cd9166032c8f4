"""Which decision holds for each URL: a file's overrules an earlier one, and one for the URL overrules a pattern."""

import mimetypes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from pipelines.http.urls import resolve
from pipelines.websites.crawler.routes import as_crawled
from pipelines.websites.crawler.scope import names_a_file
from pipelines.websites.models import MappedUrl, Reason
from pipelines.websites.planning import slugs
from pipelines.websites.planning.decisions import STAYING, Action, Decision, located
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.patterns import Patterns, as_pattern, fill, is_pattern, lower_escapes
from pipelines.websites.planning.privacy import MAX_HOPS
from projects.errors import CpfError

MEDIA_EXTENSIONS = {".avif", ".flac", ".m4a", ".m4v", ".ogg", ".ogv", ".webp"} | {
    extension
    for extension, kind in mimetypes.MimeTypes().types_map[True].items()  # Python's own, and not the machine's.
    if kind.startswith(("image/", "audio/", "video/"))
}


@dataclass
class History:
    """What people and earlier exports to the same folder settled, by source URL."""

    targets: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)  # Of what the last one wrote.
    decisions: dict[str, Decision] = field(default_factory=dict)
    exported: dict[str, Decision] = field(default_factory=dict)  # Those that the last export followed.
    site_url: str = ""  # Where the new site will be.
    shown: set[str] = field(default_factory=set)  # What an export to another target has had.
    ever_decided: set[str] = field(default_factory=set)  # Also what was undone or taken back.
    # The id, action and URL of each decision that stood in the database, and the last id that there was.
    rows: dict[str, tuple[int, tuple[str, str]]] = field(default_factory=dict)
    last_row: int = 0


class Rulings:
    """`chosen` has the decisions as people made them, and `by_url` what they say of each URL of the inventory.

    `moves` has the path of each URL that moves with others. Such a path is only a wish, which another page may
    have taken. `notices` tell of the decisions that were passed over.
    """

    def __init__(
        self, inventory: Mapping[str, SourceUrl], start_url: str, history: History, given: Mapping[str, Decision]
    ) -> None:
        self.inventory, self.start_url, self.history = inventory, start_url, history
        self.chosen, self.by_url, self.moves = dict(history.decisions), dict[str, Decision](), dict[str, str]()
        self.notices: list[str] = []
        self._overrule(given)
        self.patterns = Patterns(self.chosen)
        self._by_target = {target: url for url, target in history.targets.items()}
        self._survivors: dict[str, set[str]] = {}
        for url in inventory if self.patterns.ranked else self.chosen.keys() & inventory.keys():
            self._rule(url)

    def _overrule(self, given: Mapping[str, Decision]) -> None:
        settled = self.history.ever_decided | self.chosen.keys()
        earlier_patterns, passed_over = Patterns(settled), []
        for written, decision in given.items():
            source = self._source(written)
            if not (decision.action == Action.MERGE and self.spelled(decision.url) in self.inventory):
                decision = located(decision, self.start_url, self.history.site_url)
            if not (source in self.inventory or (is_pattern(source) and self._matches_any(source))):
                if decision.action != Action.PLACE or is_pattern(source):
                    self.notices.append(f"{decision.where}: the site has no {written}, so the row was passed over.")
                continue
            earlier = self.chosen.get(source, Decision(Action.PLACE))
            if decision.yields and (source in settled or earlier_patterns.find(source)):
                if decision.action == Action.PLACE and decision.url != self.history.targets.get(source):
                    passed_over.append(f"{decision.where}: an earlier decision stands. To overrule it, write keep.")
            elif not (decision.reports and self.inventory[source].address.kind == MappedUrl.Kind.NOTHING):
                self.chosen[source] = decision.after(earlier)
        if given and len(self.notices) == len(given):
            raise CpfError(f"None of the decisions is about a URL of {self.start_url}. Is the file for this site?")
        self.notices += passed_over

    def _source(self, written: str) -> str:
        url = self.spelled(written)
        return as_pattern(self.start_url, written) if "*" in written and url not in self.inventory else url

    def spelled(self, written: str) -> str:
        """Return the old URL that a typed address or path stands for."""
        url = resolve(self.start_url, as_crawled(written)) or written
        return lower_escapes(url) if url not in self.inventory and lower_escapes(url) in self.inventory else url

    def _matches_any(self, pattern: str) -> bool:
        return any(map(Patterns([pattern]).find, self.inventory))

    def _rule(self, url: str) -> None:
        own, shared = self.chosen.get(url), self._by_pattern(url)
        if not (decision := own or shared):
            return
        if decision.action == Action.REDIRECT and own:
            decision = replace(decision, url=fill(decision.url, "/*", url))
        elif decision.action in STAYING:
            # A page that is kept by name still moves with its section.
            mover = decision if decision.url or not (shared and shared.action in STAYING) else shared
            if mover.url and (mover is shared or "*" in mover.url):
                self.moves[url], decision = mover.url, replace(decision, url="")
        self.by_url[url] = decision

    def _by_pattern(self, url: str) -> Decision | None:
        """Return what a pattern says of the URL. What only leads to another URL goes on following that."""
        found = self.inventory[url]
        if not (pattern := self.patterns.find(url)) or found.location or found.address.reason_code == Reason.PROBE:
            return None
        decision = self.chosen[pattern]
        if (to := decision.url) and decision.action in STAYING and "*" not in to:
            to = f"{to.rstrip('/')}/*"
        if decision.action in STAYING and pattern.endswith(":*") and slugs.is_wiki_page(url):
            to = to.replace("*", _below_namespace(pattern, url))
        to = fill(to, pattern, url)
        if decision.action == Action.MERGE:
            if to not in self._survivors:
                self._survivors[to] = set(self._named_by(to))
            is_missing = "*" in decision.url and not self._survivors[to]
            if is_missing or url in self._survivors[to] or is_spared(url, to):
                return None
        return replace(decision, url=to, broad=True)

    def _named_by(self, written: str) -> Iterator[str]:
        """Yield the old URL that a merge's target names, and those that it redirects to."""
        for url in (self.spelled(written), self._by_target.get(written, "")):
            for _ in range(MAX_HOPS):
                if url in self.inventory:
                    yield url
                    url = self.inventory[url].location

    def released(self) -> set[str]:
        """Return the URLs whose move has been taken back since the last export, so that they go back."""
        moved = {source for source, each in self.history.exported.items() if each.url and each.action in STAYING}
        patterns = Patterns(moved)
        urls = self.history.targets if patterns.ranked else moved
        return {
            url
            for url in urls
            if (url in moved or patterns.find(url))
            and url not in self.moves
            and not ((now := self.by_url.get(url)) and (now.url or now.action not in STAYING))
        }


def _below_namespace(pattern: str, url: str) -> str:
    """Return a wiki page's new path from the namespace that the pattern names, so that it keeps its own sections."""
    above = slugs.page_names(resolve(url, pattern.replace("*", "page")) or url, "/", "")[:-1]
    return "/".join(slugs.page_names(url, "/", "")[len(above) :])


def spares_media(survivor: str) -> bool:
    """Return whether a merge would put a page where pages show a picture or play a recording."""
    return "*" not in survivor and not names_a_file(survivor)


def is_spared(url: str, survivor: str) -> bool:
    """Return whether merging several URLs leaves this one as it is: the survivor itself, a picture or a recording."""
    extension = url.partition("?")[0].rpartition(".")[2]
    return url == survivor or (f".{extension.lower()}" in MEDIA_EXTENSIONS and spares_media(survivor))
