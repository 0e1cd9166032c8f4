"""Taking a site's inventory from the report of its crawl, and saving it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import chain, repeat
from operator import attrgetter

from django.db import transaction

from pipelines.engine.receipts import Receipts
from pipelines.http.urls import absolute
from pipelines.sdk import ReportRow
from pipelines.websites.crawler.extras import API, SHORT_LINK, SMALLER_SIZE
from pipelines.websites.crawler.families import family_of
from pipelines.websites.crawler.family_judge import COMBINATION, FEED, INNER_LIST, REPEAT, UNWRITTEN, VIEW
from pipelines.websites.crawler.redirects import MADE_UP
from pipelines.websites.crawler.scope import OTHER_HOST, names_a_file
from pipelines.websites.models import Link, Reason, Site, SiteUrl
from projects.db import bulk
from projects.db.storable import uri_key

Status = SiteUrl.Status
NOT_FETCHED = str(Reason.NOT_FETCHED.label)
_LEFT_OUT = {
    OTHER_HOST: Reason.OTHER_HOST,
    MADE_UP: Reason.PROBE,
    UNWRITTEN: Reason.UNWRITTEN,
    FEED: Reason.FEED,
    NOT_FETCHED: Reason.NOT_FETCHED,
    SMALLER_SIZE: Reason.SMALLER_SIZE,
    **dict.fromkeys((VIEW, COMBINATION, INNER_LIST, API), Reason.MACHINERY),
}
_COLUMNS = ("status", "reason", "note", "http_status", "location", "via", "referrer")
_row = partial(bulk.instance, SiteUrl)


def take_inventory(rows: Iterable[ReportRow], stored: Mapping[str, bool]) -> dict[str, SiteUrl]:
    """Return what became of each URL. `stored` tells of each stored document whether it is gone.

    An outage takes no page out of an export: where the site did not answer, the earlier copy stands.
    """
    met: dict[str, SiteUrl] = {}
    passed: dict[str, SiteUrl] = {}  # What a row tells of other URLs, which holds unless they have rows too.
    stopped = False
    for row in rows:
        stopped = stopped or row.note == NOT_FETCHED
        found, end = _outcome(row), row.origin.get("location", row.uri)
        redirect = _row(status=Status.REDIRECTED, location=end, referrer=found.referrer)
        if row.error and stored.get(end) is False and _is_outage(row):
            found.status, found.reason = Status.STORED, Reason.EARLIER_COPY
            found.note = f"From an earlier crawl. This one failed: {row.error}"
            passed[end] = found
        elif row.note == NOT_FETCHED and stored.get(end) is False:
            found = _row(reason=Reason.EARLIER_COPY, note="From an earlier crawl. This one was stopped before it.")
        elif row.error:
            redirect = found
        if end != row.uri:
            found, found.http_status = copy(redirect), found.http_status
            found.via = "\n".join(row.origin.get("redirects", ())[1:])
        passed |= dict.fromkeys(row.origin.get("redirects", ()), redirect)
        if absolute(row.uri) and (row.uri not in met or met[row.uri].reason or met[row.uri].location):
            met[row.uri] = found
    met = passed | met
    # The links of a page that did not answer were not followed, so nothing can be concluded from what was not met.
    outage = any(each.reason == Reason.EARLIER_COPY and not names_a_file(url) for url, each in met.items())
    for url in stored.keys() - met.keys():
        if (outage or stopped) and not stored[url]:
            met[url] = _row(reason=Reason.EARLIER_COPY, note="From an earlier crawl. This one did not reach it.")
        else:
            met[url] = _row(status=Status.DROPPED, reason=Reason.GONE if stored[url] else Reason.UNREACHED)
    return met


def _outcome(row: ReportRow) -> SiteUrl:
    found = _row(http_status=row.origin.get("status", 0), referrer=row.origin.get("referrer") or "")
    if row.error:
        reason = Reason.TOO_LARGE if "too_large" in row.origin else Reason.ERROR
        found.status, found.reason, found.note = Status.FAILED, reason, row.error
    elif row.note in (REPEAT, SHORT_LINK):
        found.status, found.location = Status.REDIRECTED, row.origin.get("view_of", found.referrer)
    elif row.status == "omitted" or row.note in _LEFT_OUT:
        found.status, found.reason, found.note = Status.DROPPED, _LEFT_OUT.get(row.note, Reason.LEFT_OUT), row.note
        found.note = "" if row.note == NOT_FETCHED else row.note  # That reason has words of its own.
    elif row.bin != "output":
        found.status, found.reason = Status.DROPPED, Reason.BINNED
        found.note = row.note or f"The pipeline sent it to the bin {row.bin!r}."
    return found


def _is_outage(row: ReportRow) -> bool:
    """Return whether a failure says nothing about the page. A refusal and a "not found" page do say something."""
    status = row.origin.get("status", 0)
    refused = row.origin.get("soft_404") or (300 <= status < 500 and status not in (408, 425, 429))
    return not refused and not (status == 200 and row.origin.get("location", row.uri) != row.uri)


@transaction.atomic
def save_inventory(site: Site, job_id: int, inventory: Mapping[str, SiteUrl]) -> None:
    """Replace the site's inventory. A URL that stays keeps its row, and so its links."""
    columns_of = attrgetter(*_COLUMNS)
    rows = (
        (site.pk, job_id, url, uri_key(url), family_of(url), *columns_of(found)) for url, found in inventory.items()
    )
    changes = ", ".join(f"{name} = excluded.{name}" for name in ("job_id", "family", *_COLUMNS))
    columns = f"site_id job_id url key family {' '.join(_COLUMNS)}"
    bulk.insert(SiteUrl, columns, rows, f'ON CONFLICT (site_id, "key") DO UPDATE SET {changes}')
    site.urls.exclude(job_id=job_id).delete()


@transaction.atomic
def save_links(site: Site, links: Mapping[str, Sequence[str]]) -> None:
    """Make the site's links those that are given by page. Only the differences are written."""
    ids = dict(site.urls.values_list("url", "pk"))
    Receipts(site.project_id, "links").once([site.pk, ids, links], lambda: _save_links(site, ids, links))


def _save_links(site: Site, ids: Mapping[str, int], links: Mapping[str, Sequence[str]]) -> None:
    sources, table, stale = defaultdict[int | None, set[int]](set), Link._meta.db_table, []
    for page in links.keys() & ids.keys():
        source = ids[page]
        for target in map(ids.get, links[page]):
            sources[target].add(source)
    for pk, source, target in bulk.query(f"SELECT id, source_id, target_id FROM {table} WHERE site_id = %s", [site.pk]):
        if source in sources[target]:
            sources[target].remove(source)
        else:
            stale.append(pk)
    bulk.query_in(f"DELETE FROM {table} WHERE id IN ({{}})", [], stale)
    # In the order of the index, they are written three times as fast.
    rows = (zip(repeat(site.pk), sources[target], repeat(target)) for target in sorted(filter(None, sources)))
    bulk.insert(Link, "site_id source_id target_id", chain.from_iterable(rows))
