"""The fate of every URL that a crawl met. The same findings give the same plan, in whatever order they come."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pipelines.tasks.site.decisions import Action, Decision, Reason
from pipelines.tasks.site.placing import Finding, Placing
from pipelines.tasks.site.targets import Target
from pipelines.tasks.web.urls import resolve
from projects.errors import CpfError
from projects.models.address import Address

Status, Kind, Change = Address.Status, Address.Kind, Address.Change
MOST_REFERRERS = 50
_DESIGN_TYPES = ("image/", "font/", "text/css", "text/javascript", "application/javascript", "application/x-javascript")
_DESIGN_ENDINGS = (".css", ".eot", ".ico", ".js", ".map", ".otf", ".ttf", ".webmanifest", ".woff", ".woff2")


@dataclass
class History:
    """What earlier exports to the same folder settled, by source URL."""

    targets: dict[str, str] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)  # Of what the last one wrote.
    decisions: dict[str, Decision] = field(default_factory=dict)


class Plan:
    """Making one settles every finding's address. `addresses` then holds them all, with the sections that are new."""

    def __init__(
        self,
        findings: Iterable[Finding],
        start_url: str,
        target: type[Target],
        history: History,
        decisions: Mapping[str, Decision] = {},
        *,
        include_private: bool = False,
    ) -> None:
        self.findings = {each.url: each for each in sorted(findings, key=lambda each: each.url)}
        self.start_url, self.history = start_url, history
        self.unmatched: list[str] = []  # A message for each decision about a URL that the site does not have.
        self.decisions = self._match(decisions)
        self.leads_to: dict[str, str] = {}

        self._leave_out(include_private)
        self._merge_duplicates()
        self._apply_decisions()
        self._drop_design()
        placing = Placing(target, start_url, history.targets, self.decisions)
        sections = placing.place([each for each in self.findings.values() if self._stands(each)], self._end(start_url))
        self._follow()
        self._name_referrers()
        self.addresses = [*(each.address for each in self.findings.values()), *self._compare(), *sections]

    def lasting_decisions(self) -> dict[str, list[str]]:
        """Those to apply again next time. A new URL needs no decision once it has been given out."""
        return {
            url: [each.action, each.url if each.action == Action.MERGE else ""]
            for url, each in self.decisions.items()
            if each.action != Action.PLACE
        }

    def _match(self, given: Mapping[str, Decision]) -> dict[str, Decision]:
        """The earlier decisions, overruled by the given ones."""
        decisions = dict(self.history.decisions)
        for written, decision in given.items():
            url = resolve(self.start_url, written) or written
            if url not in self.findings:
                if decision.action != Action.PLACE:
                    self.unmatched.append(f"{decision.where}: the site has no {written}, so the row was passed over.")
            elif decision.action == Action.PLACE and url in decisions:
                # The row shows the page as migrated, and so takes back a drop or a merge.
                kept = decisions[url].action == Action.KEEP
                decisions[url] = Decision(Action.KEEP if kept else Action.PLACE, decision.url, decision.where)
            elif decision.action != Action.DROP or self.findings[url].address.kind != Kind.NOTHING:
                decisions[url] = decision
        if given and len(self.unmatched) == len(given):
            raise CpfError(f"None of the decisions is about a URL of {self.start_url}. Is the file for this site?")
        return decisions

    def _action(self, url: str) -> Action | None:
        return self.decisions[url].action if url in self.decisions else None

    def _stands(self, finding: Finding) -> bool:
        return finding.address.is_written and finding.url not in self.leads_to

    def _leave_out(self, include_private: bool) -> None:
        for url, finding in self.findings.items():
            kept = self._action(url) == Action.KEEP and finding.address.kind != Kind.NOTHING
            if kept and finding.address.reason == Reason.UNREACHED:
                finding.address.status, finding.address.reason = Status.MIGRATED, ""
            elif finding.location and not kept:
                self._lead(finding, Status.REDIRECTED, finding.location)
            elif kept or not finding.address.is_written:
                continue
            elif finding.address.facts.get("private") and not include_private:
                finding.drop(Reason.PRIVATE)
            elif urlsplit(url).path in ("/robots.txt", "/sitemap.xml"):
                finding.drop(Reason.REPLACED)

    def _lead(self, finding: Finding, status: Address.Status, to: str) -> None:
        finding.address.status, self.leads_to[finding.url] = status, to

    def _merge_duplicates(self) -> None:
        """Equal content is merged. A canonical link merges only equal words: many sites point it at the home page."""
        alike = defaultdict(list)
        for finding in filter(self._stands, self.findings.values()):
            if finding.has_content and self._action(finding.url) != Action.KEEP:
                alike[finding.address.kind, finding.address.digest].append(finding)
        canonical = {each.canonical for each in self.findings.values()}
        for twins in alike.values():
            survivor, *others = sorted(twins, key=lambda each: self._claim(each.url, canonical))
            for other in others:
                self._lead(other, Status.MERGED, survivor.url)
            named = self.findings.get(self._end(survivor.canonical))
            if named and named is not survivor and self._stands(named) and named.wording == survivor.wording:
                self._lead(survivor, Status.MERGED, named.url)

    def _claim(self, url: str, canonical: set[str]) -> tuple[object, ...]:
        """The best claim to stand for a set of duplicates sorts first."""
        kept_its_url = url in self.history.digests
        return not kept_its_url, url not in canonical, url != self.start_url, "?" in url, url.count("/"), len(url)

    def _apply_decisions(self) -> None:
        by_target = {target: url for url, target in self.history.targets.items()}
        by_target |= {each.url: url for url, each in self.decisions.items() if each.action == Action.PLACE}
        self.by_target = by_target
        for url, decision in self.decisions.items():
            if finding := self.findings.get(url):
                if decision.action == Action.DROP:
                    self.leads_to.pop(url, None)
                    finding.drop(Reason.DROPPED)
                elif decision.action == Action.MERGE:
                    self._lead(finding, Status.MERGED, url)

    def _end(self, url: str) -> str:
        """Where a chain of redirects and merges ends; in a loop, somewhere in the loop."""
        passed = set()
        while url in self.leads_to and url not in passed:
            passed.add(url)
            url = self.leads_to[url]
        return url

    def _drop_design(self) -> None:
        standing = list(filter(self._stands, self.findings.values()))
        used = {self._end(link) for link in {link for each in standing for link in each.links}}
        for finding in standing:
            design = finding.media_type.startswith(_DESIGN_TYPES) or urlsplit(finding.url).path.endswith(
                _DESIGN_ENDINGS
            )
            if design and finding.url not in used and self._action(finding.url) != Action.KEEP:
                finding.drop(Reason.DESIGN)

    def _follow(self) -> None:
        """Give each merged or redirected URL the target of the page that it ends at."""
        self._find_survivors()
        for url in self.leads_to:
            address, end = self.findings[url].address, self._end(url)
            reached = self.findings[end].address if end in self.findings else None
            address.elsewhere = ""
            if end in self.leads_to:
                address.status, address.reason = Status.FAILED, "It redirects in a loop."
            elif reached is None or reached.elsewhere:
                address.status, address.reason, address.elsewhere = Status.REDIRECTED, Reason.REDIRECTS + end, end
            elif reached.is_written:
                reason = Reason.REDIRECTS if address.status == Status.REDIRECTED else Reason.SAME
                address.reason = (Reason.MERGED if self._action(url) == Action.MERGE else reason) + end
                address.target_url = reached.target_url
            else:
                address.status, address.reason = reached.status, Reason.FOLLOWS_DROPPED + end

    def _find_survivors(self) -> None:
        """A merge may name its survivor by its new URL, so this waits until the pages are placed."""
        by_target = self.by_target | {each.address.target_url: url for url, each in self.findings.items()}
        merges = {url: each for url, each in self.decisions.items() if each.action == Action.MERGE}
        for url in merges.keys() & self.findings.keys():
            written = merges[url].url
            spelled = resolve(self.start_url, written) or written
            path = urlsplit(resolve("http://new/", written) or "").path
            named = [by_target.get(written), spelled, by_target.get(path), by_target.get(f"{path}/")]
            if written.startswith("http"):
                named.insert(0, spelled)
            self.leads_to[url] = next((each for each in named if each in self.findings and each != url), url)
        for url in sorted(merges.keys() & self.findings.keys()):
            end = self.findings.get(self._end(url))
            if end and self._stands(end):
                self.decisions[url] = Decision(Action.MERGE, self.leads_to[url])
            elif merges[url] != self.history.decisions.get(url):
                raise CpfError(
                    f"{merges[url].where}: {url} cannot be merged into {merges[url].url}, which is not another page"
                    " that is migrated. Put the surviving page's URL, old or new, in target_url."
                )
            elif self.leads_to[url] == url:
                del self.leads_to[url]
                self.findings[url].drop(Reason.FOLLOWS_DROPPED + merges[url].url)

    def _name_referrers(self) -> None:
        """The pages whose content links to a URL; failing those, the one on which the crawl met it."""
        referrers = defaultdict[str, list[str]](list)
        for finding in filter(self._stands, self.findings.values()):
            for link in finding.links:
                if link in self.findings and link != finding.url:
                    most = 1 if self.findings[link].address.target_url else MOST_REFERRERS
                    if len(referrers[link]) < most:
                        referrers[link].append(finding.url)
        for url, pages in referrers.items():
            self.findings[url].address.referrers = "\n".join(pages)

    def _compare(self) -> list[Address]:
        """Mark what differs from the last export. Gives a row for each URL that has vanished since."""
        before = self.history.digests
        for url, finding in self.findings.items() if before else ():
            address = finding.address
            earlier = before.get(url), self.history.targets.get(url, address.target_url)
            if address.is_written and earlier != (address.digest, address.target_url):
                address.change = Change.CHANGED if url in before else Change.ADDED
            elif not address.is_written and url in before:
                address.change = Change.REMOVED
        vanished = sorted(before.keys() - self.findings.keys())
        return [
            Address(source_url=url, status=Status.DROPPED, reason=Reason.GONE, change=Change.REMOVED)
            for url in vanished
        ]
