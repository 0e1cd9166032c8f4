"""What has been decided about the rows of a list, and the filter on that."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from pipelines.http.urls import resolve
from pipelines.websites.deciding.matching import decided_by, spared_by
from pipelines.websites.deciding.storage import standing, unexported
from pipelines.websites.models import Reason, Site, SiteDecision, SiteUrl
from pipelines.websites.planning.decisions import STAYING, Action
from pipelines.websites.planning.overruling import is_spared
from pipelines.websites.planning.patterns import Patterns, is_pattern
from projects.db.storable import uri_key
from projects.search import among

CHOICES = {
    "keep": Q(action__in=(Action.KEEP, Action.INCLUDE, Action.CONVERT)),
    "drop": Q(action=Action.DROP),
    "merge": Q(action__in=(Action.MERGE, Action.REDIRECT)),
    "move": Q(action__in=STAYING) & ~Q(url=""),
    "any": ~Q(action=""),
}
DECISION_FILTERS = {
    "none": "Not decided", "any": "Decided", "unexported": "Not yet exported",
    "keep": "Kept", "drop": "Dropped", "merge": "Merged or redirected", "move": "Moved",
}  # fmt: skip


class Verdict(NamedTuple):
    decision: SiteDecision | None  # The URL's own, or a pattern's.
    is_unexported: bool  # Also if its decision has been undone since the export.


def only_patterns(decisions: QuerySet[SiteDecision]) -> QuerySet[SiteDecision]:
    return decisions.filter(source__contains="*").exclude(source__startswith="http")


def verdicts_of(site: Site, urls: Iterable[str]) -> dict[str, Verdict]:
    """Return the verdict on each of a few URLs, or patterns, about which there is something to say."""
    urls = list(urls)
    history = list(among(SiteDecision.history.filter(site=site), "source", urls).exclude(action=Action.PLACE, url=""))
    own = {each.source: each for each in history if each.stands}
    rows = among(site.urls.all(), "key", [*map(uri_key, urls)])
    shared = _by_pattern(site, rows, filter(is_pattern, urls))
    changed = {each.source for each in history if each.stands != each.exported}
    changed |= _deciding(only_patterns(unexported(site)), {url: url for url in urls if url not in own}).keys()
    verdicts = {url: Verdict(own.get(url) or shared.get(url), url in changed) for url in urls}
    return {url: each for url, each in verdicts.items() if any(each)}


def deciders_of(site: Site) -> dict[str, str]:
    """Return who decided about each URL, by name or by a pattern."""
    shared = {url: each.user for url, each in _by_pattern(site, site.urls.all()).items()}
    return {url: user for url, user in (shared | dict(standing(site).values_list("source", "user"))).items() if user}


def _by_pattern(site: Site, urls: QuerySet[Any], folders: Iterable[str] = ()) -> dict[str, SiteDecision]:
    """Return the pattern that holds for each row of the inventory, and each folder, but for decisions of their own."""
    if not (decisions := only_patterns(standing(site))):
        return {}
    places = {url: url for url in urls.filter(location="").values_list("url", flat=True)}
    places |= {folder: resolve(site.start_url, folder[:-1]) or "" for folder in folders}
    return _deciding(decisions, places)


def _deciding(patterns: Iterable[SiteDecision], places: Mapping[str, str]) -> dict[str, SiteDecision]:
    """Return which of these patterns decides each name, if one does. `places` has the URL that a name stands for."""
    decisions = {each.source: each for each in patterns}
    find = Patterns(decisions).find
    found = ((url, decisions.get(find(place))) for url, place in places.items())
    return {url: each for url, each in found if each and not (each.action == Action.MERGE and is_spared(url, each.url))}


def filter_decided(rows: QuerySet[Any], field: str, site: Site, choice: str) -> QuerySet[Any]:
    """Return the rows that pass one of `DECISION_FILTERS`. `field` holds their old URL."""
    wanted = unexported(site) if choice == "unexported" else standing(site).filter(CHOICES.get(choice, Q()))
    chosen = list(only_patterns(wanted).values_list("source", flat=True))
    passes = Q(**{f"{field}__in": wanted.values("source")})
    if chosen:
        rivals = chosen if choice == "unexported" else only_patterns(standing(site)).values_list("source", flat=True)
        follows = Q(location__gt="") if rows.model is SiteUrl else Q(reason_code=Reason.REDIRECTS)
        overruling = standing(site).exclude(CHOICES[choice] if choice in CHOICES else Q(exported=False))
        shared = decided_by(site, field, rivals, set(chosen)) & ~follows
        for pattern, survivor in only_patterns(wanted).filter(action=Action.MERGE).values_list("source", "url"):
            shared &= ~(decided_by(site, field, rivals, {pattern}) & spared_by(field, survivor))
        passes |= shared if choice in ("any", "none") else shared & ~Q(**{f"{field}__in": overruling.values("source")})
    return rows.exclude(passes) if choice == "none" else rows.filter(passes)
