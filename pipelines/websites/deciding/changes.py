"""Deciding about a selection of URLs, and undoing a change. Pages, routes and the command all come here."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from pipelines.websites.deciding.matching import decided_by
from pipelines.websites.deciding.selection import Selection, latest_rows, migrated_rows, old_url, shown_path
from pipelines.websites.deciding.storage import NO_CHOICE, Choice, save_choices, standing
from pipelines.websites.deciding.verdicts import verdicts_of
from pipelines.websites.models import MappedUrl, Site, SiteChange, SiteDecision, SiteUrl
from pipelines.websites.planning import slugs
from pipelines.websites.planning.decisions import LEAVING, STAYING, Action, Decision, located
from pipelines.websites.planning.overruling import is_spared
from pipelines.websites.planning.patterns import MAX_LENGTH
from pipelines.websites.planning.privacy import MAX_HOPS
from pipelines.websites.planning.url_assignment import plain_path
from projects import events
from projects.db.storable import storable_text, uri_key
from projects.errors import ConflictError, CpfError
from projects.models.project import lock_project_row
from projects.search import among, one_of
from projects.wording import counted

VERBS = {
    "keep": Action.KEEP, "drop": Action.DROP, "merge": Action.MERGE, "move": Action.PLACE, "convert": Action.CONVERT,
    "clear": Action.PLACE,
}  # fmt: skip
_DONE = {
    Action.KEEP: "Kept {}", Action.DROP: "Dropped {}", Action.MERGE: "Merged {} into {}",
    Action.PLACE: "Moved {} to {}", Action.CONVERT: "Converted {}", Action.REDIRECT: "Redirected {} to {}",
}  # fmt: skip
MAX_COUNTED = 2000  # The links to more URLs than this are counted only by the export.


class Decided(NamedTuple):
    change: SiteChange
    remarks: list[str]  # What follows from it that the person may not expect.

    def __str__(self) -> str:
        return " ".join([f"{self.change.summary}.", *self.remarks])


@transaction.atomic
def decide(selection: Selection, verb: str, to: str = "") -> Decided:
    """Save one of `VERBS` for the selection, as the acting user. It takes effect with the next export.

    `to` is the page to merge into, or the path to move to. For either it may be an address on another host.
    """
    site, to = selection.site, storable_text(to.strip())
    if bool(to) != (verb in ("merge", "move")) or len(to) > MAX_LENGTH:
        raise CpfError(f"To {verb}, say where to." if not to else f"{to[:200]!r} is no target for a {verb}.")
    lock_project_row(site.project_id)
    if verb == "clear":
        return Decided(_clear(selection), [])
    if unmatched := [each for each in selection.patterns if not selection.matching([each]).exists()]:
        raise CpfError(f"No URL of the site matches {unmatched[0]}.")
    decision = _checked(selection, Decision(VERBS[verb], to, f"Cannot {verb}"))
    urls, choices = selection.every_url, dict(_choices(selection, decision))
    if decision.action == Action.MERGE:
        urls = [url for url in urls if url in choices or not is_spared(url, decision.url)]
    if not (choices and urls):
        raise CpfError("Nothing is left to merge: a page is not merged into itself, nor a picture into a page.")
    if decision.action in STAYING:
        earlier = among(standing(site).filter(action__in=STAYING), "source", list(choices)).order_by()
        for source, action, url in earlier.values_list("source", "action", "url"):
            choices[source] = _after(choices[source], (action, url))
    change = save_choices(
        site, choices, _DONE[decision.action].format(selection.described(urls), shown_path(site, decision.url))
    )
    return Decided(change, list(_remarks(selection, decision)))


@lru_cache(maxsize=64)
def _after(choice: Choice, earlier: Choice) -> Choice:
    now = Decision(Action(choice[0]), choice[1]).after(Decision(Action(earlier[0]), earlier[1]))
    return str(now.action), now.url


def _clear(selection: Selection) -> SiteChange:
    """Take back the selection's decisions. A pattern's goes alone, and a section's with those of all its URLs."""
    sources = [*selection.all_patterns, *(selection.every_url if selection.sections else selection.single_urls)]
    if not (decided := list(among(standing(selection.site), "source", sources).values_list("source", flat=True))):
        raise CpfError("There is no decision to clear. For one that comes from a pattern, clear that, or keep the URL.")
    name = shown_path(selection.site, decided[0]) if len(decided) == 1 else counted(len(decided), "URL")
    return save_choices(selection.site, dict.fromkeys(decided, NO_CHOICE), f"Cleared the decision about {name}")


def _checked(selection: Selection, decision: Decision) -> Decision:
    """Return the decision with its URL as it is saved, or refuse one that no export could follow."""
    site = selection.site
    is_single = len(selection.urls) == len(selection.single_urls) == 1 and not selection.all_patterns
    if decision.action == Action.CONVERT and selection.found:
        raise CpfError("Name the documents to convert, or give a pattern such as *.docx.")
    if not (decision.action == Action.MERGE and old_url(site, decision.url)):
        site_url = site.migrations.values_list("site_url", flat=True).first() or ""
        decision = located(decision, site.start_url, site_url)
    if decision.action == Action.PLACE:
        plain_path(decision)
        if is_single and site.urls.filter(key=uri_key(selection.urls[0])).exclude(status="stored").exists():
            return _checked(selection, replace(decision, action=Action.MERGE))  # It has no content to move.
        if is_single and "*" not in decision.url:
            _refuse_taken(site, selection.urls[0], decision.url)
    elif decision.action == Action.MERGE and ("*" not in decision.url or selection.single_urls):
        return replace(decision, url=_survivor(site, decision.url))
    return decision


def _refuse_taken(site: Site, url: str, path: str) -> None:
    """Refuse a new URL that another page has, or will have. The export reports any clash that this cannot see."""
    spelled = [path, slugs.join(slugs.page_names(f"http://new/{path.lstrip('/')}", "/", ""), folder=True)]
    holders = migrated_rows(site).filter(target_url__in=spelled)
    urls = [*holders.values_list("source_url", flat=True)] if site.migrations.exists() else [old_url(site, path)]
    leaving = {each for each, (now, _) in verdicts_of(site, urls).items() if now and (now.url or now.action in LEAVING)}
    moving = standing(site).filter(action__in=STAYING, url__in=spelled).values_list("source", flat=True)
    if rival := min({*urls, *moving} - (leaving - set(moving)) - {url, ""}, default=""):
        raise CpfError(
            f"{path} belongs to {shown_path(site, rival)}. Choose another URL, move that first, or merge the two."
        )


def _survivor(site: Site, written: str) -> str:
    """Return the old URL of the page that a merge names by either of its URLs."""
    pages = migrated_rows(site).filter(target_url__in=(written, f"{written}/"))
    url = pages.values_list("source_url", flat=True).first()
    moved = standing(site).filter(action__in=STAYING, url=written, source__startswith="http")
    url = url or old_url(site, written) or moved.values_list("source", flat=True).first() or ""
    for _ in range(MAX_HOPS):
        if not ((row := site.urls.filter(key=uri_key(url)).first()) and row.location):
            break
        url = row.location
    if not row or row.status != SiteUrl.Status.STORED:
        raise CpfError(f"The site has no page {written[:200]} to merge into. Give its old URL or its new one.")
    decision = verdict.decision if (verdict := verdicts_of(site, [url]).get(url)) else None
    dropped = latest_rows(site).filter(source_url=url, status=MappedUrl.Status.DROPPED)
    if decision.action in LEAVING if decision else not verdict and dropped.exists():
        raise CpfError(f"{shown_path(site, url)} is itself not migrated. Keep it first, or merge into another page.")
    return url


def _choices(selection: Selection, decision: Decision) -> Iterator[tuple[str, Choice]]:
    """Yield each URL and pattern with its action and URL. What moves with others keeps its own name in their folder."""
    action, to, patterns, urls = str(decision.action), decision.url, selection.all_patterns, selection.single_urls
    if action == Action.PLACE:
        folder = to.rstrip("*").rstrip("/") + "/"
        is_alone = len(selection.urls) + len(selection.found) + len(selection.sections) + len(selection.patterns) == 1
        for url in (*selection.urls, *selection.found):
            yield url, (action, to if is_alone else f"{folder}*")
        for pattern in selection.patterns:
            yield pattern, (action, to if is_alone else f"{folder}{_last_name(pattern)}*")
        for section in selection.sections:
            own = folder if is_alone else folder + _last_name(section.pattern)
            below = {url: f"{own}{between}*" for url, between in section.others.items()}
            places = below | {section.pattern: f"{own}*", section.url: own if own != folder or is_alone else f"{own}*"}
            yield from ((source, (action, place)) for source, place in places.items() if source)
        return
    if action == Action.MERGE:
        urls = [url for url in urls if url != to and (len(urls) == 1 or not is_spared(url, to))]
    named, choice = set(selection.urls), (action, to)
    broad = (str(Action.INCLUDE), to) if action == Action.KEEP else choice
    yield from ((pattern, choice) for pattern in patterns)
    yield from ((url, choice if url in named else broad) for url in urls)


def _last_name(pattern: str) -> str:
    """Return the last folder or namespace before the pattern's star, with a slash after it."""
    found = re.search(r"([^/:=]+)[/:][^/:]*$", pattern.partition("*")[0])
    return f"{found[1]}/" if found else ""


def _remarks(selection: Selection, decision: Decision) -> Iterator[str]:
    site, urls = selection.site, selection.every_url
    own = standing(site).filter(decided_by(site, "source", selection.all_patterns), source__startswith="http")
    if selection.all_patterns and (count := own.exclude(one_of("source", selection.single_urls)).count()):
        yield f"Left as they are, since they have decisions of their own: {counted(count, 'URL')}."
    if decision.action == Action.KEEP and len(selection.urls) < len(urls):
        yield "Private pages, duplicates and listings stay as planned, unless you keep them by name."
    if decision.action not in LEAVING or len(urls) > MAX_COUNTED:
        return
    types = dict(among(site.urls.all(), "key", [*map(uri_key, urls)]).values_list("pk", "type"))
    rows = latest_rows(site).exclude(target_url="")
    chosen = among(rows.filter(status=MappedUrl.Status.MIGRATED), "source_url", urls)
    if SiteUrl.Type.LISTING in types.values() or chosen.filter(kind=MappedUrl.Kind.LISTING).exists():
        yield "A category or tag leaves its posts with its listing."
    if decision.action == Action.DROP:
        if count := among(site.links.all(), "target", [*types]).exclude(one_of("source", [*types])).count():
            yield f"Links that will become plain text: {count:,}. To keep them working, merge instead."
        pages = among(chosen, "source_url", selection.single_urls).values("target_url")
        twins = rows.filter(status=MappedUrl.Status.MERGED, target_url__in=pages)
        if count := twins.exclude(one_of("source_url", urls)).count():
            yield f"What was merged into it goes too: {counted(count, 'URL')}."


@transaction.atomic
def undo(site: Site, number: int | None = None) -> SiteChange:
    """Undo the change with this number, or else the latest. What later changes decided about its URLs stays."""
    lock_project_row(site.project_id)
    changes = site.changes.filter(undone_at=None)
    if not (change := (changes if number is None else changes.filter(pk=number)).first()):
        raise ConflictError("There is nothing to undo." if number is None else f"There is no change {number} to undo.")
    if change.kind == SiteChange.Kind.MENU:
        if changes.filter(kind=change.kind, pk__gt=change.pk).exists():
            raise ConflictError("The menu has been edited since. Undo that first.")
        Site.objects.filter(pk=site.pk).update(own_menu=change.earlier_menu)
    change.undone_at, change.undone_by = timezone.now(), events.acting_user()
    change.save()
    site.approvals.filter(change=change).delete()
    rows = SiteDecision.history.filter(site=site)
    earlier = rows.filter(source__in=rows.filter(change=change, stands=True).values("source"))
    earlier = earlier.exclude(change__in=site.changes.exclude(undone_at=None).values("pk"))
    rows.filter(pk__in=earlier.values("source").annotate(last=Max("pk")).values("last")).update(stands=True)
    rows.filter(change=change).update(stands=False)
    events.note(site.project_id, change.kind, change.summary, "undone")
    return change
