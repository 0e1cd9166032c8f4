"""What has been found so far of one new page's pieces."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from pipelines.websites.account.concerns import Concern
from pipelines.websites.extraction.pieces import Kind, key_of

MAX_QUOTED = 160  # Characters.
DEAD = "dead"  # Why a link or a picture went whose address is dead or was dropped.


@dataclass
class Block:
    """What one rule took from a page. Pieces that only lead elsewhere are counted, and the others named."""

    navigation: Counter[str] = field(default_factory=Counter)
    pieces: dict[str, str] = field(default_factory=dict)  # Each one's kind, by its key.


@dataclass
class Tally:
    kept: Counter[str] = field(default_factory=Counter)
    moved: Counter[str] = field(default_factory=Counter)
    blocks: dict[tuple[str, str], Block] = field(default_factory=lambda: defaultdict(Block))  # By reason and rule.
    concerns: list[tuple[Concern, str, str]] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)  # Those that were kept.
    texts: dict[str, str] = field(default_factory=dict)

    def quote(self, text: str, key: str = "") -> str:
        """Keep the words for the report, and return their key."""
        key = key or key_of(text)
        self.texts[key] = text if len(text) <= MAX_QUOTED or "://" in text[:9] else f"{text[:MAX_QUOTED]}…"
        return key

    def quote_block(self, why: str, rule: str, text: str) -> None:
        """Keep the words that show what a rule took. Of several blocks, the one that says the most is quoted."""
        key = block_key(why, rule)
        self.texts[key] = max(self.texts.get(key, ""), text, key=len)

    def gone(self, kind: Kind, text: str, key: str = "", why: str = "", rule: str = "") -> None:
        """Note a piece that the new page lacks. With no `why`, nothing accounts for that."""
        self.blocks[why, rule].pieces[self.quote(text, key)] = kind.value


def block_key(why: str, rule: str) -> str:
    return key_of(f"{why} {rule}")
