"""Saving a site's decisions, and what planning reads of them and adds to them."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import F, QuerySet

from pipelines.websites.export.folder import ExportRecord
from pipelines.websites.models import Site, SiteChange, SiteDecision
from pipelines.websites.planning.decisions import Action, Decision
from pipelines.websites.planning.overruling import History
from projects import events
from projects.db import bulk
from projects.models.project import lock_project_row
from projects.search import among
from projects.wording import counted

Choice = tuple[str, str]  # An action and its URL.
NO_CHOICE: Choice = (Action.PLACE.value, "")


def standing(site: Site) -> QuerySet[SiteDecision]:
    """Return the decisions that hold, oldest first."""
    return site.decisions.exclude(action=Action.PLACE, url="").order_by("id")


def unexported(site: Site) -> QuerySet[SiteDecision]:
    """Return the decisions that were made, replaced or undone since the latest export was planned."""
    return SiteDecision.history.filter(site=site).exclude(stands=F("exported")).exclude(action=Action.PLACE, url="")


def begin_change(site: Site, kind: SiteChange.Kind, name: str, deed: str, summary: str) -> SiteChange:
    """Lock the project, and add a change by the acting user. The project's history gets its `name` and `deed`."""
    lock_project_row(site.project_id)
    events.note(site.project_id, kind.value, name, deed)
    return site.changes.create(kind=kind, summary=summary, user=events.acting_user())


@transaction.atomic
def save_choices(site: Site, choices: Mapping[str, Choice], summary: str) -> SiteChange:
    """Make these the decisions about their URLs and patterns, as one change."""
    name = next(iter(choices)) if len(choices) == 1 else counted(len(choices), "URL")
    deed = " ".join(kinds.pop()).strip() if len(kinds := set(choices.values())) == 1 else "decided"
    change = begin_change(site, SiteChange.Kind.DECISION, name, deed, summary)
    among(site.decisions.all(), "source", list(choices)).update(stands=False)
    same = {"site_id": site.pk, "change_id": change.pk, "user": change.user, "stands": True, "exported": False}
    same["decided_at"] = bulk.timestamp(change.made_at)
    bulk.insert_alike(SiteDecision, same, "source action url", [(source, *each) for source, each in choices.items()])
    return change


def history_of(site: Site, record: ExportRecord) -> History:
    """Return what people and earlier exports settled. The site's decisions overrule the copy in the export folder.

    A folder's URLs may be in use already, so they overrule those that the target gave out for another folder.
    """
    rows = SiteDecision.history.filter(site=site).order_by("id")
    history, decided, exported = History(site_url=record.site_url, digests=record.digests), dict(record.decisions), {}
    for pk, source, *choice, stands, was in rows.values_list("pk", "source", "action", "url", "stands", "exported"):
        decided.pop(source, None)
        history.last_row = pk
        history.ever_decided.add(source)
        if stands:
            history.rows[source] = pk, (choice[0], choice[1])
        if was:
            exported[source] = choice
    decided |= {source: list(choice) for source, (_, choice) in history.rows.items()}
    given = dict(site.migrations.values_list("target", "urls"))
    history.targets, history.shown = record.targets or given.get(record.target, {}), set().union(*given.values())
    history.decisions = _decisions(decided)
    history.exported = _decisions(record.decisions if record.targets else exported)
    return history


def _decisions(choices: Mapping[str, Sequence[str]]) -> dict[str, Decision]:
    return {
        source: Decision(Action(action), to) for source, (action, to) in choices.items() if (action, to) != NO_CHOICE
    }


@transaction.atomic
def save_decisions(site: Site, history: History, lasting: Mapping[str, Sequence[str]], user: str) -> None:
    """Save what planning added to the decisions that it read, and mark them all as exported.

    What somebody has decided meanwhile stays as it is, and waits for the next export.
    """
    lock_project_row(site.project_id)
    rows = SiteDecision.history.filter(site=site)
    later = set(rows.filter(pk__gt=history.last_row).values_list("source", flat=True))
    wanted = dict.fromkeys(history.rows, NO_CHOICE) | {source: (action, to) for source, (action, to) in lasting.items()}
    added = {
        source: choice
        for source, choice in wanted.items()
        if source not in later and choice != history.rows.get(source, (0, NO_CHOICE))[1]
    }
    rows.filter(exported=True).update(exported=False)
    among(rows, "pk", [pk for source, (pk, _) in history.rows.items() if source not in added]).update(exported=True)
    if added:
        with events.acting(user):
            change = save_choices(site, added, f"Added {counted(len(added), 'decision')} with an export")
        rows.filter(change=change).update(exported=True)
