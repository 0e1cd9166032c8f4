"""What lists and Compare show of decisions and approvals."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.http import urlencode

from pipelines.websites.deciding.selection import shown_path
from pipelines.websites.deciding.verdicts import Verdict, verdicts_of
from pipelines.websites.models import Approval, MappedUrl, Site, SiteChange

register = template.Library()
register.filter("query_of", urlencode)


@register.filter
def local(url: str, site: Site) -> str:
    return shown_path(site, url)


@register.simple_tag
def verdicts(site: Site, rows: Iterable[Any], field: str) -> dict[str, Verdict]:
    """Return the verdicts on a page of rows, by the old URL that each has in this field."""
    return verdicts_of(site, (getattr(row, field) for row in rows))


@register.simple_tag
def branch_verdicts(site: Site, rows: Iterable[Any], section: str) -> list[tuple[Any, str, Verdict | None]]:
    """Return each branch of a tree with its URL, or its pattern if it is a folder, and the verdict on that."""
    ticks = []
    for row in rows:
        branch, is_folder = row["branch"], row["urls"] > 1 and row["branch"] != section
        ticks.append((row, f"{'' if branch.startswith('/') else '//'}{branch}*" if is_folder else row["address"]))
    known = verdicts_of(site, (tick for _, tick in ticks))
    return [(row, tick, known.get(tick)) for row, tick in ticks]


@register.filter
def verdict_on(known: dict[str, Verdict], url: str) -> Verdict | None:
    return known.get(url)


@register.simple_tag
def standing_of(site: Site, page: MappedUrl) -> tuple[Verdict | None, list[Approval]]:
    """Return the verdict on one page, and its approvals, newest first."""
    url = page.source_url
    return verdicts_of(site, [url]).get(url), list(site.approvals.filter(source=url).order_by("-id")[:10])


@register.simple_tag
def last_change(site: Site, user: Any) -> SiteChange | None:
    """Return what Undo would take back for this user. Other people's changes are undone only from the history."""
    return site.changes.filter(user=user.get_username(), undone_at=None).defer("earlier_menu").first()
