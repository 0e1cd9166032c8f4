"""Any part of an audited inventory in numbers: by type, template, age and finding, as a tree, and as families."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.db.models import Case, Count, Func, Max, Min, Q, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Coalesce, Concat, Left, Replace, StrIndex, Substr
from django.db.models.lookups import Exact
from django.utils import timezone

from pipelines.http.urls import folder_of, origin_of
from pipelines.websites.audits.findings import FINDINGS
from pipelines.websites.audits.findings.base import Finding
from pipelines.websites.audits.findings.unread import OLD_UNREAD
from pipelines.websites.models import Evidence, Site, SiteUrl
from pipelines.websites.readers.reading import READERS

Rows = QuerySet[SiteUrl]
Type = SiteUrl.Type
MAX_BARS = 10
CONTENT_TYPES = (*SiteUrl.PAGE_TYPES, *SiteUrl.FILE_TYPES, Type.REDIRECT, Type.FAILED)
UNDATED = "undated"
# The label of each age, and the years at which it begins and ends.
AGES = {
    "0-1": ("Under a year", -1000, 1),
    "1-2": ("1 to 2 years", 1, 2),
    "2-5": ("2 to 5 years", 2, 5),
    "5-10": ("5 to 10 years", 5, 10),
    "10-": ("Over 10 years", 10, 2000),
}
AGE_LABELS = {age: label for age, (label, *_) in AGES.items()} | {UNDATED: "Undated"}
_COUNTS = {
    "urls": Count("pk"),
    "pages": Count("pk", filter=Q(type__in=SiteUrl.PAGE_TYPES)),
    "files": Count("pk", filter=Q(type__in=SiteUrl.FILE_TYPES)),
    "flagged": Count("pk", filter=~Q(findings="")),
    "total_views": Sum("views"),
    "first": Min("pk"),
    "last": Coalesce(Max("pk", filter=Q(size__isnull=False)), Max("pk")),  # A stored one, if there is one.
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


class Summary:
    """The totals, charts and findings of some of a site's URLs, from one pass over them."""

    def __init__(self, site: Site, rows: Rows) -> None:
        self.site, self.flagged, self.total_views = site, 0, None
        self.types, self.templates, self.ages, self.codes = (Counter[str]() for _ in range(4))
        age = Case(When(date=None, then=Value(UNDATED)), *(When(of_age(name), then=Value(name)) for name in AGES))
        groups = rows.values_list("type", "template", "findings", age).annotate(Count("pk"), Sum("views")).order_by()
        for kind, template, codes, years, count, views in groups:
            self.types[kind] += count
            self.templates.update({template: count} if template else {})
            self.ages.update({years: count} if kind in SiteUrl.ARTICLE_TYPES else {})
            self.codes.update(dict.fromkeys(codes.split(), count))
            self.flagged += count if codes else 0
            if views is not None:
                self.total_views = (self.total_views or 0) + views
        self.urls = self.types.total()
        self.pages, self.files = (
            sum(self.types[kind] for kind in kinds) for kinds in (SiteUrl.PAGE_TYPES, SiteUrl.FILE_TYPES)
        )

    @property
    def charts(self) -> dict[str, list[Bar]]:
        """Each chart's bars, under the name of its filter."""
        return {
            "type": _bars([(kind, label, self.types[kind]) for kind, label in Type.choices if self.types[kind]]),
            "template": _bars([(name, name, count) for name, count in self.templates.most_common(MAX_BARS)]),
            "age": _bars([(age, label, self.ages[age]) for age, label in AGE_LABELS.items()]),
        }

    @property
    def found(self) -> list[tuple[Finding, int]]:
        return [(each, self.codes[code]) for code, each in FINDINGS.items() if self.codes[code]]

    @property
    def not_found(self) -> list[str]:
        """The labels of the faults that no URL has. Without page views, nothing can be called unread."""
        judged = (each for each in FINDINGS.values() if each != OLD_UNREAD or self.total_views is not None)
        return [each.label for each in judged if each.tone != "info" and not self.codes[each.code]]


def _bars(counts: list[tuple[str, str, int]]) -> list[Bar]:
    longest = max((count for *_, count in counts), default=0) or 1
    return [Bar(*bar, percent=-(-100 * bar[2] // longest)) for bar in counts]


def details_of(site: Site, *findings: str) -> QuerySet[Any]:
    """Return what findings are about, each with its number of `urls`, the commonest first."""
    details = site.evidence.filter(finding__in=findings).values("detail")
    return details.annotate(urls=Count("pk")).order_by("-urls", "detail")


def details_by_url(finding: str, ids: Iterable[int]) -> dict[int, list[str]]:
    details = defaultdict[int, list[str]](list)
    for pk, detail in Evidence.objects.filter(url__in=ids, finding=finding).order_by("pk").values_list("url", "detail"):
        details[pk].append(detail)
    return details


def families(rows: Rows) -> QuerySet[Any]:
    """Return each family's counts, the largest first."""
    return _counted(rows.values("family"), "family")


def start_folder(site: Site) -> str:
    return folder_of(site.start_url).removeprefix(origin_of(site.start_url))


def root_of(site: Site, rows: Rows) -> str:
    """Return the top of the tree: the start URL's folder or the site's root if it has all rows, or else nothing."""
    if (folder := start_folder(site)) != "/" and not rows.exclude(in_section(folder)).exists():
        return folder
    borrowed = rows.filter(type__in=(*SiteUrl.FILE_TYPES, Type.FAILED)).exclude(in_section("/"))
    return "" if borrowed.exists() else "/"


def branches(site: Site, rows: Rows, section: str) -> QuerySet[Any]:
    """Return the counts of each `branch` right below a section: a folder with all that is in it, or a single URL."""
    rest: Func = Concat(Substr("path", len(section) + 1), Value("/"), output_field=TextField())
    if section and site.system in READERS and READERS[site.system].has_namespaces:
        rest = Replace(rest, Value(":"), Value("/"), output_field=TextField())
    branch = Left("path", StrIndex(rest, Value("/")) + len(section))
    return _counted(rows.filter(in_section(section)).values(branch=branch), "branch")


def _counted(groups: QuerySet[Any], name: str) -> QuerySet[Any]:
    counted: QuerySet[Any] = groups.annotate(**_COUNTS).order_by("-urls", name)
    return counted


def with_samples(groups: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return families or branches, each with two `samples` if it has so many rows, and the first one's `address`."""
    groups = list(groups)
    rows = SiteUrl.objects.only("url", "path", "title", "type", "findings").in_bulk(
        [each[end] for each in groups for end in ("first", "last")]
    )
    samples = ([rows[pk] for pk in dict.fromkeys((each["first"], each["last"]))] for each in groups)
    return [each | {"samples": found, "address": found[0].url} for each, found in zip(groups, samples, strict=True)]
