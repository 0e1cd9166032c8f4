"""The fate of every URL that a crawl met. The same findings give the same plan, in whatever order they come."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from urllib.parse import urlsplit

from pipelines.http.urls import path_of, resolve
from pipelines.websites.export.targets import Target
from pipelines.websites.models import EntryType, MappedUrl, Reason
from pipelines.websites.planning.decisions import KEEPING, LEAVING, SAVED, STAYING, Action, Decision
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.overruling import History, Rulings
from pipelines.websites.planning.privacy import mark_private_files
from pipelines.websites.planning.regeneration import Regeneration, set_apart
from pipelines.websites.planning.url_assignment import UrlAssignment
from pipelines.websites.planning.versions import mark_versions
from projects.errors import CpfError

Status, Kind, Change = MappedUrl.Status, MappedUrl.Kind, MappedUrl.Change
MAX_REFERRERS = 50
_DESIGN_TYPES = ("image/", "font/", "text/css", "text/javascript", "application/javascript", "application/x-javascript")
_DESIGN_ENDINGS = (".css", ".eot", ".ico", ".js", ".map", ".otf", ".ttf", ".webmanifest", ".woff", ".woff2")


class UrlPlan:
    """Making one settles every finding's address. `addresses` then holds them all, with the sections that are new."""

    def __init__(
        self,
        inventory: Iterable[SourceUrl],
        start_url: str,
        target: type[Target],
        history: History,
        decisions: Mapping[str, Decision] = {},
        *,
        include_private: bool = False,
        convert: Callable[[SourceUrl], SourceUrl] = lambda found: found,
    ) -> None:
        self.inventory = {each.url: each for each in sorted(inventory, key=lambda each: each.url)}
        self.start_url, self.history = start_url, history
        self.rulings = Rulings(self.inventory, start_url, history, decisions)
        self.decisions = self.rulings.by_url
        self.unmatched = self.rulings.notices  # A message for each decision that was passed over.
        self.kept = {url for url, each in self.decisions.items() if each.action in KEEPING and not each.broad}
        self.leads_to: dict[str, str] = {}

        for url, found in self.inventory.items():
            if self._action(url) == Action.CONVERT and found.address.kind == Kind.FILE:
                self.inventory[url] = convert(found)
        set_apart(self.inventory, self.kept)
        self._leave_out(include_private)
        self._merge_duplicates()
        self._apply_decisions()
        pages = [each for each in self.inventory.values() if self._stands(each) and each.address.is_page]
        self._drop_terms(pages)
        assignment = UrlAssignment(target, start_url, self._end(start_url), pages, self.rulings)
        regeneration = Regeneration(self.inventory, self.leads_to, assignment)
        self._drop_design()
        sections = assignment.place(list(filter(self._stands, self.inventory.values())), self._end(start_url))
        self._follow()
        made = regeneration.finish()
        self._name_referrers()
        mark_versions(self.inventory)
        self.addresses = [*(each.address for each in self.inventory.values()), *self._compare(), *sections, *made]

    def lasting_decisions(self) -> dict[str, list[str]]:
        """Return the action and URL of each decision that is to hold in later runs, for any target."""
        lasting, find = {}, self.rulings.patterns.find
        merges = ((url, each) for url, each in self.decisions.items() if each.broad and each.action == Action.MERGE)
        survivors = {find(url): each.url for url, each in merges}
        for source, decision in self.rulings.chosen.items():
            to = decision.url
            if decision.where != SAVED and "*" not in to and decision.action == Action.MERGE:
                to = self.decisions[source].url if source in self.decisions else survivors.get(source, to)
            elif decision.where != SAVED and "*" not in to and decision.action in STAYING and source in self.inventory:
                to = self._moved_to(source, decision)
            if to or decision.action != Action.PLACE:
                lasting[source] = [str(decision.action), to]
        return lasting

    def _moved_to(self, url: str, decision: Decision) -> str:
        """Return the URL that a person chose. A row that only repeats the URL that the page had chooses none."""
        found, earlier = self.inventory.get(url), self.history.decisions.get(url)
        given = found.address.target_url if decision.url and found and self._stands(found) else decision.url
        return given if given != self.history.targets.get(url) or (earlier and earlier.url) else ""

    def _action(self, url: str) -> Action | None:
        return self.decisions[url].action if url in self.decisions else None

    def _is_wanted(self, url: str) -> bool:
        """Return whether a decision keeps the URL, by name or with many others."""
        return self._action(url) in (*KEEPING, Action.INCLUDE)

    def _stands(self, found: SourceUrl) -> bool:
        return found.address.is_written and found.url not in self.leads_to

    def _leave_out(self, include_private: bool) -> None:
        mark_private_files(self.inventory, self.kept)
        for url, found in self.inventory.items():
            is_stored = found.address.kind != Kind.NOTHING
            kept = url in self.kept and is_stored
            if found.address.reason_code == Reason.UNREACHED and is_stored and self._is_wanted(url):
                found.address.settle(Status.MIGRATED)
            if found.location and not kept:
                self._lead(found, Status.MERGED if found.merge_reason else Status.REDIRECTED, found.location)
            elif kept or not found.address.is_written:
                continue
            elif found.address.entry.private and not include_private:
                found.drop(Reason.PRIVATE)
            elif path_of(url) in ("/robots.txt", "/sitemap.xml"):
                found.drop(Reason.REPLACED)
            elif file := self._shown_file(found):
                self._lead(found, Status.REDIRECTED, file)

    def _shown_file(self, found: SourceUrl) -> str:
        """Return the URL of the file that a page only presents, as an attachment's page does."""
        entry = found.address.entry
        is_frame = found.address.is_page and entry.type == EntryType.MEDIA and not entry.comments
        return entry.image.url if is_frame and entry.image and entry.image.url in self.inventory else ""

    def _lead(self, found: SourceUrl, status: MappedUrl.Status, to: str) -> None:
        found.address.status, self.leads_to[found.url] = status, to

    def _merge_duplicates(self) -> None:
        """Equal content is merged. A canonical link merges only equal words: many sites point it at the home page."""
        alike = defaultdict(list)
        for found in filter(self._stands, self.inventory.values()):
            if found.has_content and found.url not in self.kept:
                address = found.address
                alike[address.kind, address.digest, address.is_post and address.entry.date].append(found)
        canonical = {each.canonical for each in self.inventory.values()}
        for twins in alike.values():
            if len(twins) == 1 and not twins[0].canonical:
                continue
            first, *others = sorted(twins, key=lambda each: self._claim(each.url, canonical))
            survivor = next((each for each in others if self._gives_way(first.url, each.url)), first)
            for other in twins:
                if other is not survivor:
                    self._lead(other, Status.MERGED, survivor.url)
            named = self.inventory.get(self._end(survivor.canonical))
            is_equal = named and named is not survivor and self._stands(named) and named.wording == survivor.wording
            if named and is_equal and not self._gives_way(named.url, survivor.url):
                self._lead(survivor, Status.MERGED, named.url)

    def _gives_way(self, url: str, twin: str) -> bool:
        """Return whether a page that is dropped or merged leaves its place to a duplicate, which then stays.

        It takes the duplicate with it only if it was chosen by name, and an export has shown the two as one page or
        they differ only in the query. Else dropping one of two copies would lose both.
        """
        if not (decision := self.decisions.get(url)) or decision.action not in LEAVING or self._action(twin) in LEAVING:
            return False
        is_one_page = url in self.history.targets or url in self.history.shown or twin.startswith(f"{url}?")
        return decision.broad or not is_one_page or resolve(self.start_url, decision.url) == twin

    def _claim(self, url: str, canonical: set[str]) -> tuple[object, ...]:
        """Return a key by which the best claim to stand for a set of duplicates sorts first."""
        kept_its_url = url in self.history.digests
        return not kept_its_url, url not in canonical, url != self.start_url, "?" in url, url.count("/"), len(url)

    def _apply_decisions(self) -> None:
        by_target = {target: url for url, target in self.history.targets.items()}
        by_target |= {each.url: url for url, each in self.decisions.items() if each.action == Action.PLACE}
        self.by_target = by_target
        for url, decision in self.decisions.items():
            if found := self.inventory.get(url):
                if decision.action == Action.DROP:
                    self.leads_to.pop(url, None)
                    found.drop(Reason.DROPPED)
                    found.address.elsewhere = ""
                elif decision.action == Action.MERGE:
                    self._lead(found, Status.MERGED, url)
                elif decision.action == Action.REDIRECT:
                    self._lead(found, Status.REDIRECTED, decision.url)

    def _drop_terms(self, pages: list[SourceUrl]) -> None:
        """Take a category or tag off its posts if a decision removes its listing, which would else be made anew.

        Where the listing is merged into another term's, the posts get that term.
        """
        gone = {url: each for url, each in self.decisions.items() if each.action in LEAVING}
        terms = {term.url: term for each in pages for term in each.address.entry.terms} if gone else {}
        heirs = {url: terms.get(resolve(url, gone[url].url) or "") for url in terms.keys() & gone.keys()}
        names = {terms[url].name for url in heirs}
        for entry in (each.address.entry for each in pages if heirs and each.address.kind == Kind.PAGE):
            kept = (heirs.get(term.url, term) for term in entry.terms)
            entry.terms = [
                replace(term, parent="") if term.parent in names else term
                for term in kept
                if term and term.url not in heirs
            ]

    def _end(self, url: str) -> str:
        """Return where a chain of redirects and merges ends; in a loop, somewhere in the loop."""
        passed = set()
        while url in self.leads_to and url not in passed:
            passed.add(url)
            url = self.leads_to[url]
        return url

    def _drop_design(self) -> None:
        standing = list(filter(self._stands, self.inventory.values()))
        design = [
            each
            for each in standing
            if each.media_type.startswith(_DESIGN_TYPES) or path_of(each.url).endswith(_DESIGN_ENDINGS)
        ]
        used = set[str]().union(*(each.links for each in standing if design))
        used |= set(map(self._end, used & self.leads_to.keys()))
        used |= {self._end(url) for url in self.leads_to if self._shown_file(self.inventory[url])}
        # What a CMS keeps in its library is content, whether or not a page shows it.
        used |= {each.url for each in standing if (entry := each.address.entry).image and (entry.slug or entry.date)}
        # So is a page that is about a thing with such a name, as a wiki's "Node.js" is.
        pages = (each for each in standing if each.address.is_page)
        used |= {each.url for each in pages if each.address.entry.slug or each.address.title.endswith(_DESIGN_ENDINGS)}
        for found in design:
            if found.url not in used and not self._is_wanted(found.url):
                found.drop(Reason.DESIGN)

    def _follow(self) -> None:
        """Give each merged or redirected URL the target of the page that it ends at."""
        self._find_survivors()
        for url in self.leads_to:
            address, end = self.inventory[url].address, self._end(url)
            reached = self.inventory[end].address if end in self.inventory else None
            address.elsewhere = ""
            if end in self.leads_to:
                address.settle(Status.FAILED, Reason.ERROR, "It redirects in a loop.")
            elif reached is None or reached.elsewhere:
                address.settle(
                    Status.REDIRECTED, Reason.SENT if self._action(url) in LEAVING else Reason.REDIRECTS, end
                )
                address.elsewhere = end
            elif reached.is_written:
                reason = Reason.REDIRECTS if address.status == Status.REDIRECTED else Reason.SAME
                reason = self.inventory[url].merge_reason or reason
                address.settle(address.status, Reason.MERGED if self._action(url) == Action.MERGE else reason, end)
                address.target_url = reached.target_url
            else:
                address.settle(reached.status, Reason.FOLLOWS_DROPPED, end)

    def _find_survivors(self) -> None:
        """Find each merge's survivor. It may be named by its new URL, so this waits until the pages are placed."""
        by_target = self.by_target | {each.address.target_url: url for url, each in self.inventory.items()}
        merges = {url: each for url, each in self.decisions.items() if each.action == Action.MERGE}
        for url in merges.keys() & self.inventory.keys():
            written = merges[url].url
            spelled = self.rulings.spelled(written)
            path = urlsplit(resolve("http://new/", written) or "").path
            named = [by_target.get(written), spelled, by_target.get(path), by_target.get(f"{path}/")]
            if written.startswith("http"):
                named.insert(0, spelled)
            self.leads_to[url] = next((each for each in named if each in self.inventory and each != url), url)
        for url in sorted(merges.keys() & self.inventory.keys()):
            end = self.inventory.get(self._end(url))
            if end and self._stands(end):
                self.decisions[url] = replace(merges[url], url=self.leads_to[url])
            elif merges[url].where != SAVED:
                raise CpfError(
                    f"{merges[url].where}: {url} cannot be merged into {merges[url].url}, which is not another page"
                    " that is migrated. Put the surviving page's URL, old or new, in target_url."
                )
            elif self.leads_to[url] == url:
                del self.leads_to[url]
                self.inventory[url].drop(Reason.FOLLOWS_DROPPED, merges[url].url)

    def _name_referrers(self) -> None:
        """Name the pages whose content links to each URL or, failing those, the one on which the crawl met it."""
        referrers = defaultdict[str, list[str]](list)
        for found in filter(self._stands, self.inventory.values()):
            url = found.url
            for link in found.links:
                if link != url:
                    referrers[link].append(url)
        for url in referrers.keys() & self.inventory.keys():
            address, pages = self.inventory[url].address, referrers[url]
            address.referrers = "\n".join(pages[: 1 if address.target_url else MAX_REFERRERS])
            address.links = len(pages)

    def _compare(self) -> list[MappedUrl]:
        """Mark what differs from the last export. Gives a row for each URL that has vanished since."""
        before = self.history.digests
        for url, found in self.inventory.items() if before else ():
            address = found.address
            earlier = before.get(url), self.history.targets.get(url, address.target_url)
            if address.is_written and earlier != (address.digest, address.target_url):
                address.change = Change.CHANGED if url in before else Change.ADDED
            elif not address.is_written and url in before:
                address.change = Change.REMOVED
        vanished = [
            MappedUrl(source_url=url, change=Change.REMOVED) for url in sorted(before.keys() - self.inventory.keys())
        ]
        for address in vanished:
            address.settle(Status.DROPPED, Reason.GONE)
        return vanished
