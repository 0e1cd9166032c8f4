"""The Decide step's lists, and decisions on large selections, at 20,000 pages and as many pictures."""

import time
from urllib.parse import urlencode

from benchmarks import bench
from benchmarks.audit import ORIGIN, PAGES, audited_site

HERE = "/migrations/of/large/"


def add_export(site):
    """Give the site a plan with a row for each of its URLs, and twenty links on each page."""
    from django.db import transaction
    from django.utils import timezone

    from pipelines.websites.models import Link, MappedUrl
    from projects.db import bulk
    from projects.db.storable import uri_key

    migration = site.migrations.create(job_id=1, target="html", site_url=f"{ORIGIN}/", published_at=timezone.now())
    kinds, rows, pages = {"page": "page", "post": "page", "picture": "file"}, [], []
    for pk, url, path, title, what in site.urls.values_list("pk", "url", "path", "title", "type"):
        row = MappedUrl(migration=migration, source_url=url, title=title, status="dropped", links=pk % 50 == 0)
        if kind := kinds.get(what):
            row.kind, row.status, row.target_url, row.target_path = kind, "migrated", path, f"site{path}"
            row.version, row.digest, row.review = uri_key(url), 2 * uri_key(url), "It has a form." * (pk % 40 == 1)
            row.entry.title, row.entry.description, row.measures = title, 12 * title, {"summary": 10 * title}
            pages += [pk] * (kind == "page")
        rows.append(row)
    links = ((site.pk, pk, pages[(n + step * 997) % PAGES]) for n, pk in enumerate(pages) for step in range(1, 21))
    with transaction.atomic():
        MappedUrl.objects.bulk_create(rows, 500)
        bulk.insert(Link, "site_id source_id target_id", links)


def main():
    bench.install()

    from django.conf import settings
    from django.contrib.auth.models import User
    from django.test import Client

    site, count, _, vacuum = audited_site()
    add_export(site)
    settings.ALLOWED_HOSTS = ["*"]
    console = Client()
    console.force_login(User.objects.create_superuser("editor"))

    def timed(what, send, status, rounds=1):
        def work():
            assert send().status_code == status, what

        started = time.process_time()
        return bench.seconds(work, rounds), (time.process_time() - started) / rounds, what

    def report(what, took):
        figure = f"{1000 * took[0]:.0f} ms ({1000 * took[1]:.0f} ms of CPU in CPF)"
        bench.report(f"Decide: {what}", figure, "target 300 ms")

    def act(what, path, **data):
        vacuum()  # As autovacuum soon would.
        report(what, timed(what, lambda: console.post(HERE + path, {"answered": 1, **data}), 302))

    def lists(state):
        vacuum()
        shown = ("", "pages", "review", "linked", "approved", "unapproved", "lapsed")
        decided = ("none", "any", "unexported", "drop", "move")
        paths = [*(f"urls/?show={each}" for each in shown), "urls/?q=page+1999", "urls/?page=last"]
        paths += [f"{each}?decision={choice}" for each in ("urls/", "audit/urls/") for choice in decided]
        paths += ["audit/tree/", "decisions/", "decisions/?q=2020", "history/", "menu/"]
        times = [timed(path, lambda path=path: console.get(HERE + path), 200, 3) for path in paths]
        report(f"the slowest of {len(paths)} lists of {count:,} URLs, {state} (`{max(times)[2]}`)", max(times))

    every_page = {"everything": "on", "list": "manifest", "filters": urlencode({"show": "pages"})}
    ticked = list(site.urls.filter(type="post").values_list("url", flat=True)[:100])
    lists("with no decision")
    act("dropping 100 ticked pages", "decide/?do=drop", url=ticked)
    act("moving a section with its children", "decide/?do=move", url="/services/", children="on", to="/help/")
    act(f"dropping {2 * PAGES:,} files by pattern", "decide/pattern/", pattern="/wp-content/*", verb="drop")
    act(f"approving all {PAGES:,} pages", "approve/", note="Read", **every_page)
    act(f"dropping all {PAGES:,} pages, as a filter's result", "decide/?do=drop", **every_page)
    lists("with all those")
    act("keeping them all instead", "decide/?do=keep", **every_page)
    act("undoing that", "undo/", change=site.changes.first().pk)


if __name__ == "__main__":
    main()
