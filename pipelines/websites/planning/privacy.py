"""Files that are private only in that nothing public leads to them."""

from collections.abc import Collection, Mapping

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.inventory import SourceUrl

MAX_HOPS = 20


def mark_private_files(inventory: Mapping[str, SourceUrl], kept: Collection[str]) -> None:
    """Mark each file that private pages lead to, and no other page. A page that is `kept` takes its files with it."""
    pages = {url: each for url, each in inventory.items() if each.address.kind == MappedUrl.Kind.PAGE}
    private = {url for url, page in pages.items() if page.address.entry.private and url not in kept}
    if not private:
        return
    used: dict[bool, set[str]] = {True: set(), False: set()}  # By whether the page that uses it is private.
    for url, page in pages.items():
        image = page.address.entry.image
        used[url in private].update(page.links, [image.url] if image else ())
    for url, found in inventory.items():
        if found.address.referrers in pages:  # The page on which the crawl met it, perhaps outside the content.
            used[found.address.referrers in private].add(url)
    privately, publicly = ({_end(inventory, url) for url in used[key]} for key in (True, False))
    for url in privately - publicly:
        if url in inventory and inventory[url].address.kind == MappedUrl.Kind.FILE:
            inventory[url].address.entry.private = True


def _end(inventory: Mapping[str, SourceUrl], url: str) -> str:
    for _ in range(MAX_HOPS):
        if url not in inventory or not inventory[url].location:
            break
        url = inventory[url].location
    return url
