"""Pointing the links of a surveyed page at the new site."""

from functools import lru_cache
from string import punctuation
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from pipelines.http.urls import is_index
from pipelines.websites.models import Comment, MappedUrl, Reason

if TYPE_CHECKING:
    from pipelines.websites.export.targets import Target


def comment_anchor(comment: Comment, number: int) -> str:
    """Return the id of a page's comment, counted from 1. Most systems spell it so, and old links to it then hold."""
    name = "-".join(str(comment.id).split()) or str(number)
    return name if name.startswith("comment") else f"comment-{name}"


@lru_cache(maxsize=512)
def _anchor_set(anchors: str) -> frozenset[str]:
    return frozenset(anchors.split("\n"))


def landing(page: MappedUrl, fragment: str) -> str:
    """Return the fragment with its sign, if the page has such a place. A file's is not ours to judge."""
    anchors = _anchor_set(page.anchors)
    if fragment.startswith("comment") and (comments := page.entry.comments):
        anchors |= {"comments", *(comment_anchor(each, number) for number, each in enumerate(comments, 1))}
    known = fragment and (not page.is_page or fragment in anchors or unquote(fragment) in anchors)
    if known and (" " in fragment or not fragment.isascii()):
        fragment = quote(fragment, safe=punctuation)
    return f"#{fragment}" if known else ""


def relink(site: "Target", page: MappedUrl, reference: str) -> str | None:
    """Return what an absolute link of a surveyed page becomes on the new site; None if it is dead."""
    url, sign, fragment = reference.partition("#")
    if not url:
        return landing(page, fragment) or "#"
    if (old := site.by_source.get(url)) is None:
        view = _viewed(site, url) if "?" in url else None
        return site.link(page, view) + landing(view, fragment) if view else reference
    if old.reason_code in (Reason.MACHINERY, Reason.UNWRITTEN):
        new = _viewed(site, url) if old.reason_code == Reason.MACHINERY else None
    elif (new := site.by_target.get(old.target_url)) is None and old.elsewhere:
        return old.elsewhere + sign + fragment
    if new is None:
        return None
    place = landing(new, fragment)
    return place if new is page and place else site.link(page, new) + place


def _viewed(site: "Target", url: str) -> MappedUrl | None:
    """Return the page of which a URL is a view or an action: the one that it names with none or one of its parameters.

    A script's bare address is passed over, since `/?s=boats` is no view of the home page.
    """
    path, _, query = url.partition("?")
    is_script = path.endswith(".php") or (is_index(path) and path.count("/") <= 3)
    for candidate in [*(f"{path}?{pair}" for pair in query.split("&")), *([] if is_script else [path])]:
        if (old := site.by_source.get(candidate)) and (new := site.by_target.get(old.target_url)):
            return new
    return None
