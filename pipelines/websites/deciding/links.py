"""Counting the links of the new site's pages to what it lacks."""

from django.db.models import Count, Q, Sum

from pipelines.websites.models import MappedUrl, Reason, SiteMigration
from projects.wording import counted

# A link to a view, an unwritten page or a picture's smaller size needs nobody's attention.
_SEEN_TO = (Reason.MACHINERY, Reason.UNWRITTEN, Reason.SMALLER_SIZE)
_LACKING = (MappedUrl.Status.DROPPED, MappedUrl.Status.FAILED)
LINKED = Q(status__in=_LACKING, links__gt=0) & ~Q(reason_code__in=_SEEN_TO)


def links_line(migration: SiteMigration) -> str:
    """Return what became of the links to dead, dropped and left-out URLs. Several on one page count once."""
    rows = MappedUrl.objects.filter(LINKED, migration=migration.pk).values(is_text=Q(elsewhere=""))
    fates = {True: "Links that are now plain text", False: "Links that still lead to the old site"}
    return " ".join(
        f"{fates[each['is_text']]}: {each['total']:,}, to {counted(each['urls'], 'URL')}."
        for each in rows.annotate(total=Sum("links"), urls=Count("pk")).order_by("-is_text")
    )
