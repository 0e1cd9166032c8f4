"""The addresses in a page's content: made absolute when the page is surveyed, and pointed at the new site later."""

from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from pipelines.websites.models import MappedUrl

if TYPE_CHECKING:
    from lxml.etree import _Element

    from pipelines.websites.export.targets import Target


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
