"""The addresses in a page's content: made absolute when the page is surveyed, and pointed at the new site later."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pipelines.websites.models import MappedUrl

if TYPE_CHECKING:
    from lxml.etree import _Element

    from pipelines.websites.export.targets import Target

_XLINK = "{http://www.w3.org/1999/xlink}href"
_ATTRIBUTES = {
    "a": ("href", _XLINK), "area": ("href",), "audio": ("src",), "blockquote": ("cite",), "del": ("cite",),
    "embed": ("src",), "iframe": ("src",), "image": ("href", _XLINK), "img": ("src", "srcset", "longdesc"),
    "ins": ("cite",), "object": ("data",), "q": ("cite",), "source": ("src", "srcset"), "track": ("src",),
    "use": ("href", _XLINK), "video": ("src", "poster"),
}  # fmt: skip
_IGNORED = str.maketrans("", "", "\t\n\r")  # By browsers, anywhere in an address.
_TAGS = [f"{{*}}{tag}" for tag in _ATTRIBUTES]
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|([^,]*))")  # Its URL ends at white space, and may hold commas.

Change = Callable[[str], str | None]


def rewrite(root: "_Element", change: Change) -> None:
    """Replace each address by `change(address)`. With None it goes: a link leaves its text, an image its `alt`."""
    for element in root.iter(*_TAGS):
        for name in _ATTRIBUTES[str(element.tag).rpartition("}")[2]]:
            if (written := element.get(name)) is None:
                continue
            changed = _rewrite_set(written, change) if name == "srcset" else change(written.strip().translate(_IGNORED))
            if changed is None:
                del element.attrib[name]
            elif changed != written:
                element.set(name, changed)


def _rewrite_set(srcset: str, change: Change) -> str | None:
    candidates = [(change(url), size.rstrip()) for url, size in _CANDIDATE.findall(srcset)]
    return ", ".join(url + size for url, size in candidates if url) or None


def anchors_in(root: "_Element") -> list[str]:
    names = root.xpath(".//@id | .//a/@name", smart_strings=False)
    return list(dict.fromkeys(name for name in names if name and "\n" not in name))


@lru_cache(maxsize=512)
def _anchor_set(anchors: str) -> frozenset[str]:
    return frozenset(anchors.split("\n"))


def _landing(page: MappedUrl, fragment: str) -> str:
    """The fragment with its sign, if the page has such a place. A file's is not ours to judge."""
    anchors = _anchor_set(page.anchors)
    known = fragment and (not page.is_page or fragment in anchors or unquote(fragment) in anchors)
    return f"#{fragment}" if known else ""


def relink(site: "Target", page: MappedUrl, reference: str) -> str | None:
    """What an absolute link of a surveyed page becomes on the new site; None if it is dead."""
    url, sign, fragment = reference.partition("#")
    if not url:
        return _landing(page, fragment) or "#"
    if (old := site.by_source.get(url)) is None:
        return reference
    if (new := site.by_target.get(old.target_url)) is None:
        return old.elsewhere + sign + fragment if old.elsewhere else None
    landing = _landing(new, fragment)
    return landing if new is page and landing else site.link(page, new) + landing
