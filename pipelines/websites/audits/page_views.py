"""Joining a table of page views to a site's inventory."""

from collections import Counter
from collections.abc import Mapping
from urllib.parse import unquote

from django.db import transaction
from django.utils import timezone

from pipelines.engine.project import StoredProject
from pipelines.http.urls import INDEX_PAGE, Cleaner, bare_host, path_of
from pipelines.websites.audits.findings.unread import MIN_VIEWS, OLD_UNREAD, is_old_and_unread
from pipelines.websites.audits.views_table import PageViews, read_views
from pipelines.websites.crawler.routes import as_crawled
from pipelines.websites.crawler.url_list import listed_url
from pipelines.websites.models import Site, SiteUrl
from projects.db import bulk
from projects.errors import CpfError
from projects.models import Project
from projects.resources import save_resource
from projects.wording import counted

RESOURCE = "page-views"
_MIN_MATCHED = 0.05


def save_views(project: Project, content: bytes, name: str) -> str:
    """Join a table of page views to the site's audit, keep it for the later ones, and say how well it fits."""
    join_views(site := Site.objects.get(project=project), read_views(content, name))
    save_resource(project, RESOURCE, content)
    return site.views_note


def kept_views(site: Site) -> PageViews | None:
    project = StoredProject(site.project)
    return read_views(project.resource(RESOURCE), RESOURCE) if RESOURCE in project.resource_names() else None


def join_views(site: Site, table: PageViews) -> None:
    """Give each URL its views, and judge which pages are old and unread. Refuse a table that is another site's.

    A page that the table lacks was not read, unless the table could not have had it. Analytics does not see files.
    """
    rows = list(site.urls.exclude(type="").values_list("pk", "url", "type", "location", "date", "views", "findings"))
    pages = {url for _, url, kind, *_ in rows if kind in SiteUrl.PAGE_TYPES}
    views, missed = _matched(site, table, {url: location or url for _, url, _, location, *_ in rows}, pages)
    total, least = len(table.counts), min(table.counts.values())
    if total - len(missed) < _MIN_MATCHED * min(total, max(len(pages), 1)):
        raise CpfError(f"The page views are not those of this site, which lacks addresses such as {missed[0][:200]}")
    column = f"The column “{table.heading[:60]}”" if table.heading else "The table"
    notes = [f"{column} gives the views of {total - len(missed):,} of its {counted(total, 'address', 'addresses')}."]
    if missed:
        notes.append(f"The crawl did not meet the others, such as {max(missed, key=table.counts.__getitem__)[:200]}.")
    unread, queried = pages - views.keys(), {url for url in pages if "?" in url}
    summed = tuple(folder for folder, count in table.sums.items() if count >= MIN_VIEWS)
    doubts = {
        f"Its lowest count is {least:,}, so it seems cut short": unread if least >= MIN_VIEWS else set(),
        "It has no queries": queried if queried <= unread else set(),
        "It adds up pages that it does not list": {url for url in unread if unquote(path_of(url)).startswith(summed)},
    }
    for cause, unknown in doubts.items():
        if unknown := unknown & unread:
            notes.append(f"{cause}, which leaves {counted(len(unknown), 'page')} with no count.")
            unread = unread - unknown
    changes, today = [], timezone.localdate()
    for pk, url, kind, _, changed, earlier, findings in rows:
        count = 0 if url in unread else views.get(url)
        codes = [code for code in findings.split() if code != OLD_UNREAD.code]
        codes += [OLD_UNREAD.code] if is_old_and_unread(kind, changed, count, today) else []
        if (after := (count, " ".join(codes))) != (earlier, findings):
            changes.append((pk, *after))
    with transaction.atomic():
        bulk.update(SiteUrl, "views findings", changes)
        site.views_note = " ".join(notes)
        site.save(update_fields=["views_note"])


def _matched(site: Site, table: PageViews, ends: Mapping[str, str], pages: set[str]) -> tuple[Counter[str], list[str]]:
    """Return the views by URL, and the addresses that are not the site's. A redirect's count for the URL at its end."""
    clean = Cleaner.of(site.spelling)
    best_last = sorted(ends, key=lambda url: (url in pages, -len(url)))
    exactly, loosely = ({key(url): ends[url] for url in best_last} for key in (_after_host, _loosely))
    hosts = set(map(bare_host, ends))
    names = {pair.partition("=")[0] for url in ends if ends[url] in pages for pair in url.partition("?")[2].split("&")}
    urls = {each: clean(url) for each in table.counts if (url := listed_url(as_crawled(each), site.start_url))}
    if hosts.isdisjoint(named := Counter(map(bare_host, urls.values()))):  # The crawl was of a copy of the site.
        hosts = {host for host, _ in named.most_common(1)}
    views, missed = Counter[str](), [address for address in table.counts if address not in urls]
    for address, url in urls.items():
        # A parameter that leads to no page of the site, such as a campaign's, does not choose one.
        path, _, query = url.partition("?")
        plain = f"{path}?{'&'.join(pair for pair in query.split('&') if pair.partition('=')[0] in names)}"
        end = exactly.get(_after_host(url)) or loosely.get(_loosely(url)) or loosely.get(_loosely(plain))
        if end and bare_host(url) in hosts:
            views[end] += table.counts[address]
        else:
            missed.append(address)
    return views, missed


def _after_host(url: str) -> str:
    return url.split("/", 3)[3]


def _loosely(url: str) -> str:
    """Return what is left of a URL without its host, case, escapes, index page and last slash."""
    path, _, query = _after_host(url).partition("?")
    return unquote(f"{INDEX_PAGE.sub('', f'/{path}')}?{query}").casefold()
