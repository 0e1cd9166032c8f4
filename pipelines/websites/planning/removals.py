"""What a crawl or a new export would take away from a site, for the job's guard. People's decisions do not count."""

from collections.abc import Iterable, Iterator, Mapping

from pipelines.sdk.removal import Removal, flattened
from pipelines.websites.crawler.scope import names_a_file
from pipelines.websites.models import MappedUrl, Reason, Site, SiteUrl
from pipelines.websites.planning.decisions import LEAVING, Action
from pipelines.websites.planning.patterns import Patterns

_DECIDED = (Reason.DROPPED, Reason.MERGED, Reason.SENT, Reason.FOLLOWS_DROPPED, Reason.DESIGN, Reason.REGENERATED)


def crawl_removal(site: Site, inventory: Mapping[str, SiteUrl]) -> Removal:
    """Return the pages that the site's inventory has, and a new one lacks."""
    unwanted = set(site.decisions.filter(action__in=LEAVING).values_list("source", flat=True))
    decided = set(site.decisions.exclude(action=Action.PLACE, url="").values_list("source", flat=True))
    stored, patterns = site.urls.filter(status=SiteUrl.Status.STORED).values_list("url", flat=True), Patterns(decided)
    pages = sorted(
        url
        for url in stored
        if (url if url in decided else patterns.find(url)) not in unwanted and not names_a_file(url)
    )
    lost = {url: inventory.get(url) for url in pages}
    reasons = {url: _why(met) for url, met in lost.items() if not met or met.status != SiteUrl.Status.STORED}
    return Removal(f"pages of {site.start_url}", len(pages), list(reasons), reasons=reasons)


def _why(met: SiteUrl | None) -> str:
    if met and met.location:
        return "It now redirects"
    return (met.note or Reason(met.reason).label) if met and met.reason else Reason.UNREACHED.label


def export_removals(place: object, earlier: Mapping[str, str], addresses: Iterable[MappedUrl]) -> Iterator[Removal]:
    """Yield what an export loses: of its pages, and of all that it has. `earlier` has the last export's digests."""
    known = [each for each in addresses if each.source_url in earlier]
    reasons = {
        each.source_url: "Same content as another page" if each.reason_code == Reason.SAME else each.reason
        for each in known
        if not (each.is_written or each.reason_code in _DECIDED)
    }
    # An error page may show the time, or the address that was asked for, and yet keep its title and its length.
    alike = flattened(
        (each.source_url, earlier[each.source_url], (each.title, each.measures.get("words")))
        for each in known
        if each.is_written and each.kind == MappedUrl.Kind.PAGE and each.digest != earlier[each.source_url]
    )
    pages = {url for url in earlier if not names_a_file(url)}
    yield Removal(f"pages in {place}", len(pages), [url for url in reasons if url in pages], alike, reasons)
    yield Removal(f"pages and files in {place}", len(earlier), list(reasons), alike, reasons)
