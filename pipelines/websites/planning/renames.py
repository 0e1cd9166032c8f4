"""Pages and files that the old site has renamed since the last export. What was settled about them moves with them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from pipelines.websites.models import MappedUrl, Site
from pipelines.websites.planning.decisions import STAYING, Action
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.overruling import History
from projects.db import bulk
from projects.models import Version


def follow_renames(site: Site, inventory: Iterable[SourceUrl], history: History) -> dict[str, str]:
    """Move decisions and given URLs in the history to the new names, and return those names by the old ones.

    A URL is renamed if it redirects to one that is new, or is gone while a new one has its content. Where several
    lead to the same new URL, or the reverse, nothing is concluded.
    """
    by_url = {each.url: each for each in inventory}
    settled = history.targets.keys() | history.decisions.keys()
    known = settled.union(*site.migrations.values_list("urls", flat=True))
    standing = {url for url, each in by_url.items() if each.address.is_written and not each.location}
    new, missing = standing - known, settled - standing
    if not (new and missing):
        return {}
    moved = {url: by_url[url].location for url in missing if url in by_url and not by_url[url].merge_reason}
    pairs = [(old, to) for old, to in moved.items() if to in new]
    with_content = [by_url[url] for url in new if by_url[url].has_content]
    counts = Counter(each.address.digest for each in with_content)
    unique = {each.address.digest: each.url for each in with_content if counts[each.address.digest] == 1}
    gone = [url for url in missing if url not in by_url or _is_gone(by_url[url])]
    pairs += [(old, unique[digest]) for old, digest in _digests(site, gone) if digest in unique]
    claims = Counter(to for _, to in pairs)
    renames = {old: to for old, to in pairs if claims[to] == 1}
    for old, to in renames.items():
        for facts in (history.targets, history.digests):
            if old in facts:
                facts[to] = facts.pop(old)
        if decision := history.decisions.get(old):
            history.decisions[to] = decision
            if decision.action in STAYING:
                del history.decisions[old]
    for url, decision in history.decisions.items():
        if decision.action == Action.MERGE and decision.url in renames:
            history.decisions[url] = replace(decision, url=renames[decision.url])
    return renames


def _is_gone(found: SourceUrl) -> bool:
    return not found.location and found.address.status in (MappedUrl.Status.DROPPED, MappedUrl.Status.FAILED)


def _digests(site: Site, urls: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the URLs with the digests that planning knew their stored documents by."""
    for chunk in bulk.chunks(urls):
        stored = Version.objects.current(site.project_id).at(*chunk)
        for url, content, metadata in stored.values_list("document__uri", "content", "metadata"):
            yield url, metadata.get("survey", {}).get("digest", content)
