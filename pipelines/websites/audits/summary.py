"""Any part of an audited inventory in numbers: by type, template, age and finding, as a tree, and as families."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Max, Min, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Concat, Left, StrIndex, Substr
from django.db.models.lookups import Exact
from django.utils import timezone

from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.audits.findings.unread import OLD_UNREAD
from pipelines.websites.models import Evidence, Site, SiteUrl

Rows = QuerySet[SiteUrl]
MAX_BARS = 10
# The label of each age, and the years at which it begins and ends.
AGES = {
    "0-1": ("Under a year", -1000, 1),
    "1-2": ("1 to 2 years", 1, 2),
    "2-5": ("2 to 5 years", 2, 5),
    "5-10": ("5 to 10 years", 5, 10),
    "10-": ("Over 10 years", 10, 2000),
}
UNDATED = "undated"
_IS_PAGE = Q(type__in=SiteUrl.PAGE_TYPES)
_COUNTS = {
    "urls": Count("pk"),
    "pages": Count("pk", filter=_IS_PAGE),
    "files": Count("pk", filter=Q(type__in=SiteUrl.FILE_TYPES)),
    "flagged": Count("pk", filter=~Q(findings="")),
    "total_views": Sum("views"),
    "first": Min("path"),
    "last": Max("path"),
}


class Bar(NamedTuple):
    value: str  # For the filter of the chart's name.
    label: str
    urls: int
    percent: int  # Of the longest bar.


def audited_urls(site: Site) -> Rows:
    """Return the URLs that an audit counts, which are neither CPF's probes nor links to other hosts."""
    return site.urls.exclude(type="")


def years_ago(years: int) -> date:
    return timezone.localdate() - timedelta(days=365 * years)


def of_age(age: str) -> Q:
    if age == UNDATED:
        return Q(date__isnull=True)
    return Q(date__lte=years_ago(AGES[age][1]), date__gt=years_ago(AGES[age][2]))


def in_section(section: str) -> Q:
    """Return the test for a path's beginning. SQLite's `startswith` would ignore case."""
    return Q(Exact(Left("path", len(section)), section)) if section else Q()


def with_finding(rows: Rows, code: str) -> Rows:
    spaced = Concat(Value(" "), "findings", Value(" "), output_field=TextField())
    return rows.exclude(findings="").alias(spaced=spaced).filter(spaced__contains=f" {code} ")


def totals(rows: Rows) -> dict[str, Any]:
    return rows.aggregate(**_COUNTS)


def charts(rows: Rows) -> dict[str, list[Bar]]:
    """Return the URLs by type, and the pages by template and by age, each under the name of its filter."""
    types = dict(rows.values_list("type").annotate(Count("pk")).order_by())
    pages = rows.filter(_IS_PAGE)
    templates = pages.exclude(template="").values_list("template").annotate(urls=Count("pk")).order_by("-urls")
    ages = pages.aggregate(**{age: Count("pk", filter=of_age(age)) for age in (*AGES, UNDATED)})
    return {
        "type": _bars([(kind, label, types[kind]) for kind, label in SiteUrl.Type.choices if kind in types]),
        "template": _bars([(name, name, count) for name, count in templates[:MAX_BARS]]),
        "age": _bars([(age, AGES[age][0] if age in AGES else "Undated", count) for age, count in ages.items()]),
    }


def _bars(counts: list[tuple[str, str, int]]) -> list[Bar]:
    longest = max((count for *_, count in counts), default=0) or 1
    return [Bar(*bar, percent=-(-100 * bar[2] // longest)) for bar in counts]


def finding_counts(rows: Rows) -> dict[str, int]:
    """Return how many URLs have each finding."""
    counts = Counter[str]()
    for codes, count in rows.exclude(findings="").values_list("findings").annotate(Count("pk")).order_by():
        counts.update(dict.fromkeys(codes.split(), count))
    return {code: counts[code] for code in FINDINGS}


def not_found(site: Site, counts: Mapping[str, int]) -> list[str]:
    """Return the labels of the faults that no URL has. Without page views, nothing can be called unread."""
    judged = (each for each in FINDINGS.values() if each.tone != "info" and (each != OLD_UNREAD or site.views_note))
    return [each.label for each in judged if not counts[each.code]]


def details_of(site: Site, finding: str) -> QuerySet[Evidence, Any]:
    """Return what a finding is about, each with its number of `urls`, the commonest first."""
    return site.evidence.filter(finding=finding).values("detail").annotate(urls=Count("pk")).order_by("-urls", "detail")


def families(rows: Rows) -> QuerySet[SiteUrl, Any]:
    """Return each family's counts and two samples, the largest first."""
    return rows.values("family").annotate(**_COUNTS).order_by("-urls", "family")


def root_of(rows: Rows) -> str:
    """Return the top of the tree: the site's root, or nothing if some of the rows are on other hosts."""
    return "" if rows.exclude(in_section("/")).exists() else "/"


def branches(rows: Rows, section: str) -> QuerySet[SiteUrl, Any]:
    """Return the counts of each `branch` right below a section: a folder with all that is in it, or a single URL."""
    slash = StrIndex(Substr("path", len(section) + 1), Value("/"))
    branch = Case(
        When(slash=0, then=F("path")), default=Left("path", F("slash") + len(section)), output_field=TextField()
    )
    below = rows.filter(in_section(section)).alias(slash=slash).values(branch=branch)
    return below.annotate(**_COUNTS, name=Max("title"), kind=Max("type"), address=Min("url")).order_by(
        "-urls", "branch"
    )
