"""Attachments and the members of archives as items of their own, within limits that hold at any depth."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from pipelines.formats.documents.parts import Member
from pipelines.sdk import Item, ItemError

MAX_BYTES, MAX_DEPTH = 200_000_000, 5
MIN_WEIGHT = 20_000  # Each member counts for at least this many bytes, which limits their number too.


def allowance_of(item: Item) -> int:
    """Return how many bytes the item may unpack to, with all that is nested in it."""
    return int(item.origin.get("allowance", MAX_BYTES))


def items_of(container: Item, members: Sequence[Member]) -> list[Item]:
    """Return an item for each member, at a URI below the container's. They share what is left of its allowance."""
    depth, weights = container.origin.get("nesting", 0) + 1, [max(len(each.content), MIN_WEIGHT) for each in members]
    if members and depth > MAX_DEPTH:
        raise ItemError(f"Archives and messages are nested more than {MAX_DEPTH} deep.")
    if (left := allowance_of(container) - sum(weights)) < 0:
        raise ItemError(
            f"It holds too much. With all that is nested in it, a file may unpack to {MAX_BYTES:,} bytes in "
            f"{MAX_BYTES // MIN_WEIGHT:,} members. Unpack it, or name it in folder-selector."
        )
    nested = sum(weight for weight, each in zip(weights, members, strict=True) if _may_nest(each)) or 1
    items: dict[str, Item] = {}
    for weight, member in zip(weights, members, strict=True):
        uri = f"{container.uri}/{member.name}"
        uri = f"{container.uri}/{len(items) + 1}/{member.name}" if uri in items else uri
        origin = {
            "container": container.uri,
            "nesting": depth,
            "allowance": left * weight // nested * _may_nest(member),
        }
        items[uri] = Item(uri, member.content, member.media_type, origin=origin)
    return list(items.values())


def _may_nest(member: Member) -> bool:
    return member.media_type.startswith("message/") or "zip" in member.media_type.replace("epub+zip", "")


def list_of(container: Item, items: Sequence[Item]) -> str:
    """Return a list of links to the members."""
    folder = quote(container.uri.rpartition("/")[2])
    names = (item.uri.removeprefix(f"{container.uri}/") for item in items)
    links = "".join(f'<li><a href="./{folder}/{quote(name)}">{escape(name)}</a></li>' for name in names)
    return links and f"<ul>{links}</ul>"
