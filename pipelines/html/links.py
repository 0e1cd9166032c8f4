"""What a link is: the attributes that hold addresses. The crawl fetches these, and a migration rewrites them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from turbohtml import Element, Node, Text

from pipelines.html.page import parse_body

_SETS = ("srcset", "imagesrcset")
_LISTS = frozenset({*_SETS, "style"})
# These name where a form or a click is reported to, or are read with the rest of their element.
_NO_LINKS = frozenset({"action", "formaction", "ping", "archive", "content", None})
_MEDIA_PARAMETERS = frozenset({"movie", "src", "filename", "url"})
_IMAGE_SET = re.compile(r"-(?<=image-)set\(((?:[^()]|\([^()]*\))*)\)", re.IGNORECASE)
_IMAGE_SET_OPTION = re.compile(r"""(?:^|,)\s*(?:"([^"]*)"|'([^']*)')""")
_IGNORED = str.maketrans("", "", "\t\n\r")
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,+|([^,]*))")  # Its URL ends at white space, and may hold commas.

Change = Callable[[str], str | None]


def parse_srcset(srcset: str) -> list[tuple[str, str]]:
    """Return each candidate's address and its size, such as `640w` or `2x`. The size may be empty."""
    return [(url, size.strip()) for url, size in _CANDIDATE.findall(srcset)]


def parse_css(css: str) -> list[str]:
    """Return the addresses in a stylesheet, or in a `style` attribute."""
    options = (option for options in _IMAGE_SET.findall(css) for option in _IMAGE_SET_OPTION.findall(options))
    return [link.url for link in Element("style", children=[Text(css)]).links()] + list(map("".join, options))


def is_address(value: str) -> bool:
    """Return whether the value is an address, where it might also be a flag, a name or a template."""
    return ("/" in value or "." in value) and "{" not in value


def as_browsers_read(address: str) -> str:
    """Return the address without the spaces at its ends, and without tabs and line breaks anywhere."""
    return (address if address.isprintable() else address.translate(_IGNORED)).strip()


def walk(root: Node) -> Iterator[tuple[Element, Any, str]]:
    """Yield each element and attribute that holds addresses, with its value. `addresses_in` takes that apart."""
    lists = set()
    for link in root.links():
        if (name := link[1]) in _LISTS:
            if (link[0], name) not in lists:  # The parser gives each address of a list.
                lists.add((link[0], name))
                yield link[0], name, link[0].attr(name) or ""
        elif name == "cite":
            if is_address(link[2]) and " " not in link[2].strip():  # Often it is a name or a remark.
                yield link[0], name, link[2]
        elif name not in _NO_LINKS:
            yield link[0], name, link[2]
    yield from ((anchor, "href", "") for anchor in root.select("a[href='']"))
    for parameter in root.select("param[value]"):
        value = parameter.attr("value") or ""
        if (parameter.attr("name") or "").lower() in _MEDIA_PARAMETERS and is_address(value):
            yield parameter, "value", value


def addresses_in(name: str, value: str) -> list[str]:
    """Return the addresses in an attribute's value."""
    if name in _SETS:
        return [address for address, _ in parse_srcset(value)]
    return parse_css(value) if name == "style" else [value]


def rewrite(root: Element, change: Change) -> None:
    """Replace each address by `change(address)`. With None it goes: a link leaves its text, an image its `alt`."""
    for element, name, written in walk(root):
        if name in _LISTS:
            changed = (_rewrite_style if name == "style" else _rewrite_set)(written, change)
        else:
            changed = change(as_browsers_read(written))
        if changed is None:
            del element.attrs[name]
        elif changed != written:
            element.attrs[name] = changed


def rewrite_fragment(markup: str, change: Change) -> str:
    """Return a piece of HTML, such as a comment, with its addresses replaced as `rewrite` does."""
    if "=" not in markup:
        return markup
    rewrite(body := parse_body(markup), change)
    return body.inner_html


def _rewrite_set(srcset: str, change: Change) -> str | None:
    candidates = [(change(url), size) for url, size in parse_srcset(srcset)]
    return ", ".join(f"{url} {size}".rstrip() for url, size in candidates if url) or None


def _rewrite_style(style: str, change: Change) -> str | None:
    holder = Element("p", {"style": style})
    holder.rewrite_links(lambda address: change(address) or "")
    return holder.attr("style")
