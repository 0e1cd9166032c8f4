"""The lists whose filters can choose what is decided."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import QuerySet

from pipelines.websites.audits.summary import audited_urls
from pipelines.websites.deciding.filters import ManifestFilterSet
from pipelines.websites.deciding.selection import latest_rows
from pipelines.websites.filters import InventoryFilterSet
from pipelines.websites.models import Reason, Site
from projects.errors import CpfError

LISTS = {"manifest": ManifestFilterSet, "inventory": InventoryFilterSet}


def found_by(site: Site, name: str, filters: Mapping[str, object], families: Sequence[str] = ()) -> list[str]:
    """Return the old URLs that pass a list's filters. An unknown or empty filter is refused, as it would pass all."""
    known = LISTS[name].base_filters
    if unknown := filters.keys() - known.keys():
        raise CpfError(f"The {name} has no filter {min(unknown)[:100]!r}. It has: {', '.join(known)}.")
    rows: QuerySet[Any] = latest_rows(site).exclude(source_url="").exclude(reason_code=Reason.PROBE)
    rows = rows.values_list("source_url", flat=True)
    if name == "inventory":
        rows = audited_urls(site).filter(**{"family__in": families} if families else {}).values_list("url", flat=True)
    given = LISTS[name](filters, rows)
    if given.is_valid() and (empty := [key for key in filters if given.form.cleaned_data[key] in (None, "")]):
        raise CpfError(f"The filter {empty[0]} has no value that can be used.")
    if not (urls := list(LISTS[name].apply(filters, rows))):
        raise CpfError(f"No URL of the {name} passes these filters.")
    return urls
