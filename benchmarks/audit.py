"""An audit's pages and routes at 20,000 pages, with as many other URLs as a WordPress site of that size has."""

import random
from datetime import date, timedelta

from benchmarks import bench

PAGES = 2000 if bench.QUICK else 20_000
ORIGIN = "https://www.example.org"


def site_rows():
    """Yield each URL's path, type, title, date, words and findings with what they are about."""
    dice = random.Random(1)
    for number in range(PAGES):
        day = date.today() - timedelta(days=dice.randrange(5000))
        folder = f"/{day:%Y/%m}/" if number % 4 else "/" if number % 8 else f"/services/area-{number % 50}/"
        path, title = f"{folder}the-name-of-page-{number}/", f"The title of page {number}"
        found = [("broken-link", f"{ORIGIN}/gone-{gone}/") for gone in (0, *[number % 500] * (number % 5 == 1))]
        found += [("same-title", f"Title {number % 300}")] * (number % 9 == 0) + [("thin", "")] * (number % 7 == 0)
        found += [("external-link", f"host-{dice.randrange(3000)}.example") for _ in range(number % 4)]
        yield path, "post" if number % 4 else "page", title, day, dice.randrange(2000), found
        picture = f"/wp-content/uploads/{day:%Y/%m}/picture-{number}"
        yield f"{picture}.jpg", "picture", "", day, None, []
        yield f"{picture}-300x200.jpg", "left-out", "", None, None, []
        yield f"{path}feed/", "left-out", "", None, None, []
        yield f"/?p={number}", "alias", "", None, None, []
    for number in range(500):
        yield f"/gone-{number}/", "failed", "", None, None, [("dead", "HTTP 404 Not Found")]


def audited_site():
    from django.db import connection, transaction
    from django.utils import timezone

    from pipelines.websites.crawler.families import family_of
    from pipelines.websites.models import Evidence, Site, SiteUrl
    from projects.db import bulk
    from projects.db.storable import uri_key
    from projects.models import Project

    project, now = Project.objects.create(name="Large"), timezone.now()
    site = Site.objects.create(project=project, start_url=f"{ORIGIN}/", crawled_at=now, audited_at=now)
    rows, evidence = [], []
    for pk, (path, kind, title, day, words, found) in enumerate(site_rows(), 1):
        url, codes = ORIGIN + path, " ".join(dict(found))
        rows.append((
            pk, site.pk, 1, url, uri_key(url), family_of(url), "stored", "", "", 200, "", f"{ORIGIN}/a/referrer/",
            kind, path, title, f"template-{pk % 7}" if words else "", day and str(day), words, 50_000, codes,
        ))  # fmt: skip
        evidence += [(site.pk, pk, code, detail) for code, detail in found if detail]
    columns = "id site_id job_id url key family status reason note http_status location referrer"
    with transaction.atomic():
        bulk.insert(SiteUrl, f"{columns} type path title template date words size findings", rows)
        bulk.insert(Evidence, "site_id url_id finding detail", evidence)
    table = "Page path,Views\n" + "".join(f"{row[13]},{row[0] % 40}\n" for row in rows[::5])
    return site, len(rows), table.encode(), lambda: connection.vendor == "postgresql" and bulk.query("VACUUM ANALYZE")


def main():
    bench.install()

    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    from pipelines.websites.audits.page_views import save_views
    from tests.support.api import Api

    site, count, table, vacuum = audited_site()
    joining = bench.seconds(lambda: save_views(site.project, table, "views.csv"))
    bench.report(f"Audit: joining the views of {PAGES:,} pages to {count:,} URLs", f"{joining:.1f} s")
    vacuum()  # As autovacuum soon would.
    settings.ALLOWED_HOSTS = ["*"]
    console, user = Client(), User.objects.create_superuser("reader")
    console.force_login(user)

    def slowest(what, client, addresses):
        def get(address):
            assert client.get(address).status_code == 200, address

        times = {address: bench.seconds(lambda address=address: get(address), 3) for address in addresses}
        address = max(times, key=times.get)
        bench.report(f"Audit: {what}", f"{1000 * times[address]:.0f} ms, for `{address}`", "target 300 ms")

    filters = [
        "", "type=all", "search=page+1999", "type=post&age=5-10", "finding=old-unread", "finding=broken-link",
        "finding=dead", "finding=external-link", f"finding=broken-link&about={ORIGIN}/gone-0/", "section=/services/",
        "family=/*/*/*/", "template=template-3", "older_than=3&max_views=5", "type=all&search=zzz",
    ]  # fmt: skip
    pages = {"summary": "", "list": "urls/", "tree": "tree/", "families": "families/"}
    more = {
        "list": ["page=last", "type=all&page=last", "order=-views&page=100", "order=title"],
        "tree": ["below=/wp-content/", "below=/&from=2000"],
    }
    for what, path in pages.items():
        addresses = [f"/migrations/of/large/audit/{path}?{query}" for query in (*filters, *more.get(what, ()))]
        slowest(f"the {what}, at its slowest of {len(addresses)} filters", console, addresses)
    routes = ("audit/", "inventory/", "audit/tree/", "audit/families/")
    addresses = [f"/api/v1/projects/large/{route}?{query}" for route in routes for query in filters]
    addresses += [f"/api/v1/projects/large/audit/evidence/?{query}" for query in ("finding=dead", "search=zzz")]
    slowest(f"the routes, at their slowest of {len(addresses)} queries", Api(user).client, addresses)


if __name__ == "__main__":
    main()
