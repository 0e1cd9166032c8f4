"""Reading and changing the addresses in a page's content."""

import re
from collections.abc import Callable

from turbohtml import Element, parse

from pipelines.html.page import body_of

_XLINK = "xlink:href"
_ATTRIBUTES = {
    "a": ("href", _XLINK), "area": ("href",), "audio": ("src",), "blockquote": ("cite",), "del": ("cite",),
    "embed": ("src",), "iframe": ("src",), "image": ("href", _XLINK), "img": ("src", "srcset", "longdesc"),
    "ins": ("cite",), "object": ("data",), "q": ("cite",), "source": ("src", "srcset"), "track": ("src",),
    "use": ("href", _XLINK), "video": ("src", "poster"),
}  # fmt: skip
_TAGS = tuple(_ATTRIBUTES)
_IGNORED = str.maketrans("", "", "\t\n\r")  # By browsers, anywhere in an address.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|([^,]*))")  # Its URL ends at white space, and may hold commas.

Change = Callable[[str], str | None]


def parse_srcset(srcset: str) -> list[tuple[str, str]]:
    """Return each candidate's address and its size, such as `640w` or `2x`. The size may be empty."""
    return [(url, size.strip()) for url, size in _CANDIDATE.findall(srcset)]


def rewrite(root: Element, change: Change) -> None:
    """Replace each address by `change(address)`. With None it goes: a link leaves its text, an image its `alt`."""
    for element in root.iter_elements(_TAGS):
        for name in _ATTRIBUTES[element.tag]:
            if (written := element.attr(name)) is None:
                continue
            if name == "srcset":
                changed = _rewrite_set(written, change)
            else:
                changed = change((written if written.isprintable() else written.translate(_IGNORED)).strip())
            if changed is None:
                del element.attrs[name]
            elif changed != written:
                element.attrs[name] = changed


def rewrite_fragment(markup: str, change: Change) -> str:
    """Return a piece of HTML, such as a comment, with its addresses replaced as `rewrite` does."""
    if "=" not in markup:
        return markup
    rewrite(body := body_of(parse(f"<body>{markup}")), change)
    return body.inner_html


def _rewrite_set(srcset: str, change: Change) -> str | None:
    candidates = [(change(url), size) for url, size in parse_srcset(srcset)]
    return ", ".join(f"{url} {size}".rstrip() for url, size in candidates if url) or None
