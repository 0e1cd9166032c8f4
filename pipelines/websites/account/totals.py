"""The whole site's account, from those of its pages. A piece is the template's only if several pages had it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from pipelines.websites.account.concerns import Concern
from pipelines.websites.account.tally import DEAD, block_key
from pipelines.websites.export.manifest import FATES
from pipelines.websites.extraction.pieces import Kind
from pipelines.websites.extraction.regions import Why
from pipelines.websites.models import MappedUrl

MANY = 10  # Pages. What so many have alike is reported once, and marks none of them for review.
MAX_NOTED = 20  # Of one page's losses, and of its concerns.
_MIN_ALIKE, _STAYED = 3, 0.6
_ELSEWHERE = {Concern.SHOWN_FILE: "shown", Concern.FRAME: "framed", Concern.LINKED_FILE: "linked"}
_MEANT, _NEVER_SHARED = (Why.OWN, DEAD), ("", Why.FIELD)  # Reasons why a block went.
_block_key = lru_cache(maxsize=1024)(block_key)

PageAccount = tuple[MappedUrl, dict[str, Any]]


@dataclass
class RemovedBlock:
    why: str
    rule: str
    text: str
    example: str  # A page that had it.
    pages: int = 0


@dataclass
class Totals:
    """Reads the pages' accounts twice: first to count the pages that share each piece, then to judge each page."""

    accounts: Sequence[PageAccount]
    texts: dict[str, str]  # The words behind each key.
    fates: dict[str, Counter[str]] = field(default_factory=lambda: {fate: Counter() for fate in FATES})
    blocks: dict[str, RemovedBlock] = field(default_factory=dict)
    sharing: Counter[str] = field(default_factory=Counter)  # By key, the pages that lack a piece or have a concern.
    common: dict[tuple[str, str], str] = field(default_factory=dict)  # A page with each loss or concern that many have.
    hosts: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(set)))
    ends: Counter[str] = field(default_factory=Counter)
    pages: int = 0
    sampled: int = 0

    def settle(self) -> dict[str, Any]:
        """Add each page's counts, losses and concerns to its measures, and return the site's account as JSON."""
        for address, account in self.accounts:
            self._count(address, account)
        for address, account in self.accounts:
            lost = list(self._judge(address, account))
            concerns = [(code, key) for code, key in account["concerns"] if self._matters(address, code, key)]
            address.measures |= {"lost": self._noted(address, lost), "concerns": self._noted(address, concerns)}
        return self._as_json()

    def _count(self, address: MappedUrl, account: dict[str, Any]) -> None:
        self.pages += 1
        gone = (key for *_, pieces in account["blocks"] for key in pieces)
        if keys := {*gone, *(key for _, key in account["concerns"])}:
            self.sharing.update(keys)
        if "ends" in account:
            self.sampled += 1
            self.ends.update(account["ends"])

    def _judge(self, address: MappedUrl, account: dict[str, Any]) -> Iterator[tuple[str, str]]:
        """Tally the page's pieces by fate, and yield the kind and key of each that was lost."""
        sums = dict.fromkeys(FATES, 0)

        def count(fate: str, numbers: Mapping[str, int]) -> None:
            for kind, number in numbers.items():
                self.fates[fate][kind] += number
                sums[fate] += number

        count("kept", account["kept"])
        count("moved", account["moved"])
        for why, rule, navigation, pieces in account["blocks"]:
            count("removed", navigation)
            is_meant, may_be_shared = why in _MEANT, why not in _NEVER_SHARED
            for key, kind in pieces.items():
                is_removed = is_meant or (may_be_shared and self.sharing[key] > 1)
                count("removed" if is_removed else "lost", {kind: 1})
                if not is_removed:
                    yield kind, key
            if may_be_shared and why != DEAD:
                if (key := _block_key(why, rule)) not in self.blocks:
                    text = self.texts.get(key) or self.texts.get(next(iter(pieces), ""), "")
                    self.blocks[key] = RemovedBlock(why, rule, text, address.source_url)
                self.blocks[key].pages += 1
        address.measures["account"] = sums

    def _matters(self, address: MappedUrl, code: Concern, key: str) -> bool:
        """Tally what is on other hosts. A player or someone else's document belongs there, and is only listed."""
        if code not in _ELSEWHERE:
            return True
        host = urlsplit(self.texts.get(key, "")).netloc
        self.hosts[host][_ELSEWHERE[code]].add(key)
        self.hosts[host]["pages"].add(address.source_url)
        own = urlsplit(address.source_url).netloc.removeprefix("www.")
        return code == Concern.SHOWN_FILE or (code == Concern.LINKED_FILE and host.endswith(f".{own}"))

    def _noted(self, address: MappedUrl, findings: Iterable[tuple[str, str]]) -> list[list[str]]:
        """Return the page's own findings in words, and set aside those that many pages have."""
        own = []
        for code, key in findings:
            if (pages := self.sharing[key]) >= MANY or (pages >= _MIN_ALIKE and 2 * pages > self.pages):
                self.common.setdefault((code, key), address.source_url)
            else:
                own.append([code, self.texts.get(key, "")])
        return own[:MAX_NOTED]

    def _as_json(self) -> dict[str, Any]:
        common = [[code, self.texts.get(key, ""), self.sharing[key], url] for (code, key), url in self.common.items()]
        most = max(_MIN_ALIKE, _STAYED * self.sampled)
        stayed = [(key, count) for key, count in self.ends.most_common(50) if count >= most]
        blocks = sorted(self.blocks.values(), key=lambda each: (-each.pages, each.rule))
        return {
            "pages": self.pages,
            "totals": {fate: {kind.value: counts[kind] for kind in Kind} for fate, counts in self.fates.items()},
            "blocks": list(map(asdict, blocks)),
            "common": sorted(common, key=lambda each: (-each[2], each[1])),
            "hosts": {host: {use: len(keys) for use, keys in uses.items()} for host, uses in self.hosts.items()},
            "stayed": sorted([self.texts.get(key, ""), count / self.sampled] for key, count in stayed),
        }
