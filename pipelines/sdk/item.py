"""What a task sees."""

from collections.abc import Iterable
from copy import copy, deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pipelines.sdk.content_types import HTML, XHTML, is_xml, split_content_type
from pipelines.sdk.exceptions import ItemError
from projects.large_files import Content, pieces, whole

if TYPE_CHECKING:
    from lxml.etree import _Element
    from turbohtml import Document


class Source(NamedTuple):
    """An item as it was fetched, before any step changed it."""

    content: Content
    content_type: str


class Item:
    """A piece of content on its way through a pipeline. One with no content is a reference, for a selector to load.

    `content`, `text`, `html` and `tree` are views of the same thing: assign to any, or change `tree` in place.
    A large file has none of them, and is read through `size` and `pieces`.
    """

    parent: "Item | None" = None
    level = "page"  # Splitters give their children another, by which bins count them.
    source: Source | None = None
    # The stored document that this was read from: its project's id, its URI and its version.
    stored: tuple[int, str, int] | None = None
    inherited: str | None = None  # As JSON, the metadata that it had before this run, if its changes are recorded.
    attempts = 0  # How often it has been postponed.

    _content: Content | None
    _text: str | None = None
    _html: "Document | None" = None
    _tree: "_Element | None" = None
    _tree_markup = b""  # The tree when `_content` last matched it.

    def __init__(
        self,
        uri: str,
        content: Content | str | None = None,
        media_type: str = "",
        metadata: dict[str, Any] | None = None,
        origin: dict[str, Any] | None = None,
    ) -> None:
        self.uri = uri
        self.media_type, self.charset = split_content_type(media_type)
        self.metadata = metadata or {}
        if origin:
            self.origin = origin
        if isinstance(content, str):
            self._content, self._text, self.charset = None, content, "utf-8"
        else:
            self._content = content

    def __repr__(self) -> str:
        return f"<Item {self.uri}>"

    @cached_property
    def origin(self) -> dict[str, Any]:
        """How the item was reached. It is kept with the report and the document, and is no part of a version."""
        return {}

    @cached_property
    def collections(self) -> set[str]:
        return set()

    @cached_property
    def found(self) -> list["Item"]:
        """Further items that loading this one revealed. They join the job even if this one fails."""
        return []

    @property
    def is_reference(self) -> bool:
        return self._content is None and self._text is None and self._tree is None and self._html is None

    @property
    def is_page(self) -> bool:
        return self.media_type in (HTML, XHTML)

    @property
    def is_markup(self) -> bool:
        return self.media_type == HTML or is_xml(self.media_type)

    @property
    def stored_version(self) -> int:
        """The number of the version that this was read from, or 0 if it was not read from a document."""
        return self.stored[2] if self.stored else 0

    @property
    def content_type(self) -> str:
        return f"{self.media_type}; charset={self.charset}" if self.charset else self.media_type

    @property
    def raw(self) -> Content:
        """The content as bytes or, for a large file, as a `LargeFile`, which has not been read into memory."""
        self._apply_tree_changes()
        if self._content is None and self._text is not None:
            self._content = self._text.encode(errors="replace")
        elif self._content is None and self._html is not None:
            from pipelines.sdk import markup

            self._content = markup.to_html(self._html) if self.media_type == HTML else markup.to_xhtml(self._html)
        return self._content or b""

    @property
    def content(self) -> bytes:
        return whole(self.raw)

    @content.setter
    def content(self, content: Content) -> None:
        self._content, self._text, self._html, self._tree = content, None, None, None

    @property
    def size(self) -> int:
        return len(self.raw)

    def pieces(self) -> Iterable[bytes]:
        """Return the content in pieces that fit in memory, whatever its size."""
        return pieces(self.raw)

    def replace(self, content: Content | str, media_type: str) -> None:
        """Give the item new content of another type. A charset may follow the type."""
        self.media_type, self.charset = split_content_type(media_type)
        if isinstance(content, str):
            self.text = content
        else:
            self.content = content

    @property
    def text(self) -> str:
        """The content decoded, markup and all."""
        if self._tree is not None:
            self._apply_tree_changes()
        if self._text is None:
            from pipelines.sdk.decoding import decode

            self._text = decode(self.content, self.media_type, self.charset)
        return self._text

    @text.setter
    def text(self, text: str) -> None:
        self._content, self._text, self._html, self._tree, self.charset = None, text, None, None, "utf-8"

    @property
    def html(self) -> "Document":
        """A page as a browser parses it. It costs far less than `tree`. To change it, change it and assign it back."""
        self._apply_tree_changes()
        if self._html is None:
            from pipelines.sdk import markup

            if self.media_type == XHTML:
                as_html = self.charset == "utf-8" and markup.respelled(self.content)
                self._html = markup.parse_html(as_html or markup.serialise(self.tree, HTML), "utf-8")
            else:
                self._html = markup.parse_html(self.content, self.charset)
        return self._html

    @html.setter
    def html(self, page: "Document") -> None:
        self._content, self._text, self._html, self._tree, self.charset = None, None, page, None, "utf-8"

    @property
    def tree(self) -> "_Element":
        """The root of a page or an XML document. A page's elements have no namespace here."""
        if self._tree is None:
            from pipelines.sdk import markup

            if self.media_type == HTML:
                tree = markup.parse_xhtml(markup.to_xhtml(self.html))
            elif self.media_type == XHTML:
                try:
                    tree = markup.parse_xhtml(self.content, self.charset)
                except ItemError:
                    # Many pages that call themselves XHTML use HTML's entities, or are not well-formed at all.
                    tree = markup.parse_xhtml(markup.to_xhtml(markup.parse_html(self.content, self.charset)))
            elif is_xml(self.media_type):
                tree = markup.parse_xml(self.content, self.charset)
            else:
                raise ItemError(f"An item of type {self.media_type or 'unknown'} has no tree.")
            self._tree, self._tree_markup = tree, markup.serialise(tree, self.media_type)
        return self._tree

    @tree.setter
    def tree(self, root: "_Element") -> None:
        self._tree, self._tree_markup = root, b""

    def tidy(self) -> None:
        """Make a page well-formed XHTML in UTF-8."""
        if self.media_type == HTML and self._tree is None:
            self.html = self.html
        else:
            self.tree = self.tree
        self.media_type, self.charset = XHTML, "utf-8"

    def copy(self) -> Self:
        """Return an item that later changes to this one do not reach."""
        if not self.is_reference and (self._tree is not None or self._html is not None):
            self._content = self.content
        twin = copy(self)
        twin._tree = twin._html = None
        for name, value in vars(self).items():
            if isinstance(value, dict | set):
                setattr(twin, name, deepcopy(value))
        return twin

    def ancestor(self, level: str) -> "Item | None":
        """Return the nearest item with this level, looking at this one and then at those above it."""
        item: Item | None = self
        while item and item.level != level:
            item = item.parent
        return item

    def become(self, other: "Item") -> None:
        """Copy every attribute of another item, except `attempts`. A loader fills in a reference with this."""
        vars(self).update(vars(other), attempts=self.attempts)

    def _apply_tree_changes(self) -> None:
        """Update the bytes if the tree has been changed. If it was only read, they stay exactly as they were."""
        if self._tree is not None:
            from pipelines.sdk import markup

            if (now := markup.serialise(self._tree, self.media_type)) != self._tree_markup:
                self._content = self._tree_markup = now
                self._text, self._html, self.charset = None, None, "utf-8"
