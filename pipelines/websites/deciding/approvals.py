"""Approving the pages of an export. An approval lapses when its page changes."""

from functools import lru_cache

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from pipelines.websites.deciding.selection import shown_path
from pipelines.websites.deciding.storage import begin_change
from pipelines.websites.models import Approval, MappedUrl, Site, SiteChange, SiteMigration
from projects import events
from projects.db import bulk
from projects.db.storable import storable_text
from projects.errors import CpfError
from projects.search import among
from projects.wording import counted

MAX_NOTE = 2000
APPROVABLE = Q(status=MappedUrl.Status.MIGRATED, kind=MappedUrl.Kind.PAGE)


def approval_filters(site_id: int) -> dict[str, Q]:
    """Return the conditions on a migration's rows that find its `approved`, `unapproved` and `lapsed` pages."""
    approvals = Approval.objects.filter(site=site_id)
    holds = Q(version__in=approvals.values("version"))
    return {
        "approved": APPROVABLE & holds,
        "unapproved": APPROVABLE & ~holds,
        "lapsed": APPROVABLE & Q(source_url__in=approvals.values("source")) & ~holds,
    }


def page_counts(migration: SiteMigration) -> dict[str, int]:
    """Return how many pages the migration has in `all`, and how many of them are `approved`."""
    approvals = Approval.objects.filter(site=migration.site_id).aggregate(Count("pk"), Max("pk"))
    return _page_counts(migration.pk, migration.site_id, (migration.published_at or object(), *approvals.values()))


@lru_cache(maxsize=32)
def _page_counts(migration_id: int, site_id: int, state: tuple[object, ...]) -> dict[str, int]:
    """Count them once for each state of an export and its approvals, since every page of the console asks."""
    approved = Count("pk", filter=approval_filters(site_id)["approved"])
    return MappedUrl.objects.filter(APPROVABLE, migration=migration_id).aggregate(all=Count("pk"), approved=approved)


def valid_approvals(migration: SiteMigration) -> QuerySet[Approval]:
    """Return the approvals that hold for the migration's pages as they now are. A page may have several."""
    versions = migration.addresses.filter(APPROVABLE).values("version")
    return Approval.objects.filter(site=migration.site_id, version__in=versions).order_by("id")


@transaction.atomic
def approve(site: Site, urls: list[str], note: str = "") -> SiteChange:
    """Approve those of the old URLs that are pages of the latest export, as they are in it."""
    if len(note := storable_text(note.strip())) > MAX_NOTE:
        raise CpfError(f"A note has at most {MAX_NOTE:,} characters.")
    if not ((migration := site.migrations.only("site", "published_at").first()) and migration.published_at):
        raise CpfError("There is no new page to approve yet. Export the site first.")
    pages = among(migration.addresses.filter(APPROVABLE).exclude(version=""), "source_url", urls)
    if not (rows := list(pages.values_list("source_url", "version"))):
        raise CpfError("Only the pages of the latest export can be approved, and none was chosen. Export again first.")
    name = shown_path(site, rows[0][0]) if len(rows) == 1 else counted(len(rows), "page")
    change = begin_change(site, SiteChange.Kind.APPROVAL, name, "approved", f"Approved {name}")
    same = {"site_id": site.pk, "change_id": change.pk, "user": change.user, "note": note}
    bulk.insert_alike(Approval, same | {"approved_at": bulk.timestamp(change.made_at)}, "source version", rows)
    return change


@transaction.atomic
def withdraw(site: Site, urls: list[str]) -> str:
    """Delete the approvals of these old URLs, and return a sentence that says so."""
    approvals = among(site.approvals.all(), "source", urls)
    if not (pages := set(approvals.values_list("source", flat=True))):
        raise CpfError("None of these pages has been approved.")
    name = shown_path(site, pages.pop()) if len(pages) == 1 else counted(len(pages), "page")
    events.note(site.project_id, "approval", name, "withdrawn")
    approvals.delete()
    return f"Withdrew the approval of {name}"
