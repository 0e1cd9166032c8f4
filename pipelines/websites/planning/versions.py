"""The version of each new page, by which an approval knows that its page has changed."""

from collections.abc import Mapping
from hashlib import blake2b

import orjson

from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.inventory import SourceUrl


def mark_versions(inventory: Mapping[str, SourceUrl]) -> None:
    """Give each migrated page a digest of what its reader gets, whatever the target and the page's new URL.

    That is its content and entry, the files that it shows or links to, and which of its links lead off the new site.
    """
    written = {each.address.target_url: each.address for each in inventory.values() if each.address.is_written}
    ends = {}
    for url, found in inventory.items():
        if not found.address.target_url.startswith("/"):
            ends[url] = found.address.elsewhere or "nowhere"
        elif (end := written.get(found.address.target_url)) and end.kind == MappedUrl.Kind.FILE:
            ends[url] = end.digest
    for url, found in inventory.items():
        if (page := found.address).kind == MappedUrl.Kind.PAGE and page.is_written:
            entry = page.entry
            facts = (
                url, page.digest, entry.date, entry.author, entry.description, entry.image, entry.comments,
                entry.fields, [term.name for term in entry.terms], list(filter(None, map(ends.get, found.links))),
            )  # fmt: skip
            page.version = blake2b(orjson.dumps(facts, str, orjson.OPT_SORT_KEYS), digest_size=16).hexdigest()
