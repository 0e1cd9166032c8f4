"""Tables of page views, as analytics tools export them, and joining one to the inventory."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from django.db import transaction
from django.utils import timezone

from pipelines.engine.project import StoredProject
from pipelines.formats.archives import check_size
from pipelines.formats.csv_file import decode_table
from pipelines.formats.tables import read_cells
from pipelines.http.urls import INDEX_PAGE, Cleaner
from pipelines.websites.audits.findings.unread import OLD_UNREAD, is_old_and_unread
from pipelines.websites.crawler.routes import as_crawled
from pipelines.websites.crawler.url_list import listed_url
from pipelines.websites.models import Site, SiteUrl
from projects.db import bulk
from projects.errors import CpfError
from projects.models import Project
from projects.resources import save_resource

RESOURCE = "page-views"
_ADDRESS = re.compile(r"(?i)https?://|/|[\w-]+(?:\.[\w-]+)+(?::\d+)?/")
_COUNT = re.compile(r"(\d{1,3}(?:([,.'’\s])\d{3})(?:\2\d{3}){0,3}|\d{1,15})(?:[.,]0+)?(?: *\([\d.,\s]+%\))?")
# The headings of counts, best first. Those of rates and averages, and of unique views, come only after the others.
_HEADINGS = [
    re.compile(f"(?i){pattern}")
    for pattern in (
        r"views?\b|aufrufe|ansichten|\bvues\b|vistas|visualiza|visualizza|weergaven|visningar|wyświetlenia|odsłony"
        r"|просмотр|表示回数|ページビュー|浏览|nb_hits",
        r"hits|viewed|requests|visit|besuch|sessions|sitzungen|users|nutzer|cli(?:ck|c|que)|klick|count|total",
    )
]
_DERIVED = re.compile(r"(?i)\b(?:per|pro|par|por|avg|average|rate|time)\b|[/%]")
_UNIQUE = re.compile(r"(?i)unique|eindeutig|einzeln|einmalig|únic")
_MIN_MATCHED = 0.05


@dataclass(frozen=True)
class PageViews:
    counts: Counter[str]  # By address, as it is written.
    heading: str


def read_views(content: bytes, name: str) -> PageViews:
    """Read the addresses and their counts. Notes, totals and other tables in the file are passed over."""
    rows = read_cells(_without_notes(content, name), name)
    found = Counter(place for row in rows for place, cell in enumerate(row) if _ADDRESS.match(cell))
    if not found:
        raise CpfError(f"{name} has no column of addresses or paths, such as /about/. Export the report by page path.")
    # Matomo has each page's name, which may look like a path, and its whole URL.
    whole = Counter(place for row in rows for place, cell in enumerate(row) if cell.startswith("http"))
    column = max(found, key=lambda place: (2 * found[place] > max(found.values()), whole[place], found[place]))
    header, lines = _first_table(rows, column)
    place = _column_of_counts(header, lines, column, name)
    counts = Counter[str]()
    for line in lines:
        if (count := _count_in(line, place)) is None:
            raise CpfError(f"{name}: {line[place][:40]!r}, beside {line[column][:200]}, is not a whole number.")
        counts[line[column]] += count
    return PageViews(counts, header[place] if place < len(header) else "")


def _without_notes(content: bytes, name: str) -> bytes:
    """Return a text file without the `#` lines that Google and Adobe put around their tables."""
    check_size(name, len(content))
    if content.startswith((b"PK", b"\xd0\xcf")):
        return content
    return re.sub(r'(?m)^"?#(?![,;\t]\w).*', "", decode_table(content, name)[0]).encode("utf-8-sig")


def _first_table(rows: Sequence[Sequence[str]], column: int) -> tuple[Sequence[str], list[Sequence[str]]]:
    """Return the header above the first address, if there is one, and the addresses down to the next header."""
    header: Sequence[str] = ()
    lines: list[Sequence[str]] = []
    for row in rows:
        if column < len(row) and _ADDRESS.match(row[column]):
            lines.append(row)
        elif sum(map(bool, row)) > 1 and not any(cell[:1].isdigit() for cell in row):
            if lines and row != header:
                break
            header = row
    return header, lines


def _column_of_counts(header: Sequence[str], lines: Sequence[Sequence[str]], addresses: int, name: str) -> int:
    numeric = [
        place
        for place in range(max(map(len, lines)))
        if place != addresses
        and any(place < len(line) and _COUNT.fullmatch(line[place]) for line in lines)
        and not (place < len(header) and _DERIVED.search(header[place]))
    ]
    headings = {place: header[place] for place in numeric if place < len(header)}
    for pattern in _HEADINGS:
        if named := [place for place, heading in headings.items() if pattern.search(heading)]:
            return min(named, key=lambda place: bool(_UNIQUE.search(headings[place])))
    if len(numeric) == 1:
        return numeric[0]
    problem = "several columns of numbers" if numeric else "no column of whole numbers"
    raise CpfError(f"{name} has {problem} beside its addresses. Give the one with the counts the heading Views.")


def _count_in(line: Sequence[str], place: int) -> int | None:
    if place >= len(line) or line[place] in ("", "-"):
        return 0
    return int(re.sub(r"\D", "", found[1])) if (found := _COUNT.fullmatch(line[place])) else None


@transaction.atomic
def save_views(project: Project, content: bytes, name: str) -> str:
    """Keep a table of page views for every later audit, join it to the present one, and say how well it fits."""
    save_resource(project, RESOURCE, content)
    join_views(site := Site.objects.get(project=project), read_views(content, name))
    return site.views_note


def kept_views(site: Site) -> PageViews | None:
    project = StoredProject(site.project)
    return read_views(project.resource(RESOURCE), RESOURCE) if RESOURCE in project.resource_names() else None


def join_views(site: Site, table: PageViews) -> None:
    """Give each page its views, and judge which are old and unread. Refuse a table that is another site's.

    A page that the table lacks was not read. Analytics does not see files, so one that it lacks has no count.
    """
    columns = ("pk", "url", "type", "location", "date", "findings")
    rows = list(site.urls.exclude(type="").values_list(*columns))
    views, site.views_note = _matched(site, table, rows)
    changes, today = [], timezone.localdate()
    for pk, url, kind, _, changed, findings in rows:
        count = views.get(url, 0 if kind in SiteUrl.PAGE_TYPES else None)
        codes = [code for code in findings.split() if code != OLD_UNREAD.code]
        changes.append(
            (pk, count, " ".join(codes + [OLD_UNREAD.code] * is_old_and_unread(kind, changed, count, today)))
        )
    bulk.update(SiteUrl, "views findings", changes)
    site.save(update_fields=["views_note"])


def _matched(site: Site, table: PageViews, rows: Iterable[Sequence[str]]) -> tuple[Counter[str], str]:
    """Return the views by URL, and a note on them. Those of a redirect count for the page at its end."""
    clean = Cleaner(site.spelling.get("ignore_parameters", ()), site.spelling.get("keep_parameters", ()))
    ends = {url: location or url for _, url, _, location, *_ in rows}
    by_length = sorted(ends, key=len, reverse=True)
    exactly, loosely = ({key(url): ends[url] for url in by_length} for key in (_without_scheme, _loosely))
    hosts = {url.split("/", 3)[2].removeprefix("www.") for url in ends}
    views, missed = Counter[str](), []
    for address, count in table.counts.items():
        url = clean(listed_url(as_crawled(address), site.start_url) or site.start_url)
        is_ours = url.split("/", 3)[2].removeprefix("www.") in hosts
        # A parameter that no page of the site has, such as a campaign's, does not choose another page.
        plain = url.partition("?")[0]
        if is_ours and (
            end := exactly.get(_without_scheme(url)) or loosely.get(_loosely(url)) or loosely.get(_loosely(plain))
        ):
            views[end] += count
        else:
            missed.append(address)
    total = len(table.counts)
    if total - len(missed) < _MIN_MATCHED * min(total, len(ends)):
        raise CpfError(f"The page views are not those of this site, which has no {missed[0][:200]}.")
    column = f"The column “{table.heading[:60]}”" if table.heading else "The table"
    note = f"{column} gives the views of {total - len(missed):,} of its {total:,} addresses."
    if missed:
        note += f" The crawl did not meet the others, such as {max(missed, key=table.counts.__getitem__)[:200]}."
    return views, note


def _without_scheme(url: str) -> str:
    return url.partition("//")[2].removeprefix("www.")


def _loosely(url: str) -> str:
    """Return what is left of a URL without its host, case, escapes, index page and last slash."""
    path, _, query = url.split("/", 3)[3].partition("?")
    return unquote(f"{INDEX_PAGE.sub('', f'/{path}')}?{query}").casefold()
