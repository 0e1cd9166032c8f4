"""A piece of text within a page: a block, a stream, a chunk or a token."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pipelines.sdk.item import Item


class Subject(Item):
    """A part of a page's text. `first` is that text as it was found, and `text` is as steps have changed it.

    `first` is `whole[start:end]`, where `whole` is the text that was split: its parent's at the time or, for a page,
    its blocks with one on each line.
    """

    media_type, charset, _content = "text/plain", "utf-8", None
    heading_text: str | None = None  # On a block: the last heading at or before it.
    links: Sequence[tuple[int, int, str]] = ()  # Each link's start and end in the first form, and its address.
    children: Sequence["Subject"] = ()  # A stream's tokens once it is split, or what a chunk groups.

    def __init__(self, level: str, whole: str, start: int, end: int) -> None:
        # There are millions of these, so the rest of an item is made only when asked for.
        self.level = level
        self.whole = whole
        self.start = start
        self.end = end
        self._text = whole[start:end]
        self.flags: set[str] = set()

    @cached_property
    def uri(self) -> str:  # type: ignore[override]
        above = self.parent.uri if self.parent else ""
        return f"{above}{'/' if isinstance(self.parent, Subject) else '#'}{self.level}={self.start}-{self.end}"

    @property
    def first(self) -> str:
        return self.whole[self.start : self.end]

    @property
    def heading(self) -> str | None:
        block = self.ancestor("block")
        return block.heading_text if isinstance(block, Subject) else None

    @property
    def link(self) -> str | None:
        """The address of the link that it lies in."""
        return next((address for start, end, address in self.links if start <= 0 and end >= len(self.first)), None)

    @property
    def metadata(self) -> dict[str, Any]:
        """What tasks have put there, and the facts above as they are now, so that `store` keeps them."""
        facts = {name: getattr(self, name) for name in ("level", "start", "end", "first", "heading", "link")}
        metadata: dict[str, Any] = vars(self).setdefault("_metadata", {})
        metadata.update(facts, flags=sorted(self.flags))
        return metadata

    @metadata.setter
    def metadata(self, metadata: dict[str, Any]) -> None:
        self._metadata = metadata
