"""Pages that say nearly the same."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pipelines.websites.audits.findings.base import Found, Site, finding
from pipelines.websites.audits.findings.duplicates import equal_pages, members
from pipelines.websites.audits.sketches import Sketch, shared

MIN_SHARE = 0.9
MIN_PAIRS = 20
_INDEXED, _LOOKED_UP, _NEIGHBOURS = 24, 3, 3


@finding("Near-duplicates", "Nine tenths of the text is shared. Keep one, and merge the others into it.", "Like")
def near_duplicate(site: Site) -> Found:
    distinct = [urls for urls in equal_pages(site) if site.pages[urls[0]].sketch.pairs >= MIN_PAIRS]
    distinct.sort(key=lambda urls: (site.pages[urls[0]].sketch.pairs, min(urls)))
    groups = alike([site.pages[urls[0]].sketch for urls in distinct])
    return members([url for place in group for url in distinct[place]] for group in groups)


def alike(sketches: Sequence[Sketch]) -> list[list[int]]:
    """Return the groups of texts that are joined by likeness, as places in a list that is in order of length."""
    groups = [[place] for place in range(len(sketches))]
    for one, other in _candidates(sketches):
        if groups[one] is not groups[other] and shared(sketches[one], sketches[other]) >= MIN_SHARE:
            smaller, larger = sorted((groups[one], groups[other]), key=len)
            larger += smaller
            for place in smaller:
                groups[place] = larger
    return [group for place, group in enumerate(groups) if len(group) > 1 and group[0] == place]


def _candidates(sketches: Sequence[Sketch]) -> Iterator[tuple[int, int]]:
    """Pair each text with a few of about its length that have its rarest hashes, so that no site takes long."""
    counts = Counter(value for each in sketches for value in each.lowest[:_INDEXED])
    holders = defaultdict[int, list[int]](list)
    common = [[value for value in each.lowest[:_INDEXED] if counts[value] > 1] for each in sketches]
    for place, values in enumerate(common):
        for value in values:
            holders[value].append(place)
    for place, values in enumerate(common):
        near = set[int]()
        for value in sorted(values, key=counts.__getitem__)[:_LOOKED_UP] if 2 * len(values) > _INDEXED else ():
            at = bisect_left(holders[value], place)
            near.update(holders[value][max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1])
        for other in sorted(near):
            if min(sketches[place].pairs, sketches[other].pairs) >= MIN_SHARE * sketches[max(place, other)].pairs:
                yield place, other
