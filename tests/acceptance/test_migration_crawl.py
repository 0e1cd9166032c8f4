"""What a migration's crawl takes and leaves: extras, other hosts, hash routes, and a crawl that was stopped."""

import pytest

from pipelines.engine import jobs, worker
from pipelines.grants import COMMAND_LINE
from pipelines.models import Job
from pipelines.websites import migrating
from pipelines.websites.crawler.other_hosts import may_use_other_hosts
from pipelines.websites.models import Site as MigratedSite
from tests.support import eventually, work
from tests.support.loopback import Reply, Site, image, page
from tests.support.samples.app import app
from tests.support.samples.old_town import manifest


@pytest.fixture
def serve():
    sites = []
    yield lambda routes: sites.append(Site(routes)) or sites[-1]
    for site in sites:
        site.stop()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "export"


@pytest.fixture
def migrate(project, out):
    def migrate(site, **crawling):
        pipeline = migrating.stock_migration()
        given = {"web-selector": {"start_url": site.url} | crawling, "plan-addresses": {"folder": out}}
        job = migrating.start_migration(
            project, pipeline, COMMAND_LINE, site.url, migrating.options_for(pipeline, given)
        )
        work(60)
        job.refresh_from_db()
        return job

    return migrate


def test_feeds_api_replies_and_smaller_sizes_cost_no_request(serve, migrate):
    def head(name):
        feeds = "".join(
            f'<link rel=alternate type="application/rss+xml" href="{url}">' for url in ("/feed/", f"/{name}/feed/")
        )
        api = f'<link rel=alternate type="application/json" href="/api/{name}">'
        return f'{feeds}{api}<link rel=shortlink href="/?p={name}">'

    picture = '<img alt=Quay src="/q.png" srcset="/q-300.png 300w, /q.png 1200w, /q-600.png 600w">'
    routes = {
        "/": page("Home", "/a", head=head("home")),
        "/a": page("A", body=picture, head=head("a")),
        "/q.png": image(),
    }
    site = serve(routes | {"/feed/": Reply("<rss><channel></channel></rss>", "application/rss+xml")})
    assert migrate(site, detect_soft_404=False, sitemaps=False).status == "finished"
    assert sorted(each.path for each in site.asked) == ["/", "/a", "/feed/", "/q.png", "/robots.txt"]


def test_only_a_public_site_may_use_other_hosts_by_default():
    assert may_use_other_hosts("auto", "http://93.184.216.34/")  # An address needs no look-up, and gets no request.
    assert not may_use_other_hosts("auto", "http://10.0.0.7/")
    assert not may_use_other_hosts("never", "http://93.184.216.34/")


@pytest.mark.parametrize("other_hosts", ["auto", "always"])
def test_pictures_come_from_another_host_only_if_that_is_allowed(serve, migrate, out, settings, other_hosts):
    settings.CPF_ALLOWED_NETWORKS = ["127.0.0.0/8"]
    other = serve({"/quay.png": image("quay"), "/player": page("Player")})
    body = f'<img alt=Quay src="{other.url}quay.png"><img alt=Lost src="{other.url}lost.png"><iframe src="{other.url}player"></iframe>'  # noqa: E501
    job = migrate(serve({"/": page("Home", f"{other.url}about", body=body)}), other_hosts=other_hosts)
    home = (out / "site/index.html").read_text()
    assert not job.failed
    assert f"{other.url}lost.png" in home
    if other_hosts == "always":
        assert sorted(each.path for each in other.asked) == ["/lost.png", "/quay.png", "/robots.txt"]
        assert f"{other.url}quay.png" not in home
        assert [path.read_bytes() for path in out.rglob("quay.png")] == [image("quay").body]
    else:
        assert not other.asked


@pytest.mark.slow
def test_hash_routes_become_pages_that_the_old_address_leads_to(serve, migrate, out, program):
    sync_api = pytest.importorskip("playwright.sync_api")
    views = {
        "/": ("Home", 'Read about <a href="#/deck/knots">knots</a>.'),
        "/deck/knots": ("Knots", "A bowline holds."),
    }
    site = serve(app(views))
    migrate(site)
    assert f"{site.url}#/deck/knots,migrated,site/deck/knots/index.html" in (out / "manifest.csv").read_text()
    assert "Chromium drew 2 pages: 2 empty without scripts." in (out / "report.html").read_text()
    pages = {f"/{path.parent.relative_to(out / 'site')}/".replace("/./", "/"): path for path in out.rglob("index.html")}
    new = serve({url: Reply(path.read_bytes()) for url, path in pages.items()})
    with sync_api.sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        tab.goto(f"{new.url}#/deck/knots", wait_until="commit")
        tab.wait_for_url(f"{new.url}deck/knots/")


def test_without_chromium_the_migration_finishes_and_says_what_to_install(serve, migrate, out, settings):
    settings.CPF_CHROMIUM = "no-such-browser"
    site = serve(app({"/": ("Home", "")}))
    assert migrate(site).status == "finished"
    assert "The scripts of 1 page could not be run. Install Chromium" in (out / "report.html").read_text()
    assert "Install Chromium" in (out / "manifest.csv").read_text()


def endless(asked):
    number = int(asked.path[1:] or 0)
    words = " ".join("abcdefghij"[int(digit)] * 3 for digit in str(number)).replace(" ", "")
    return page(f"Page {words}", f"/{number + 1}", f"/{number + 2}", body=f"<p>It tells of {words}.")


def test_the_command_exports_a_stopped_crawl_as_it_stands(serve, cpf, project, out):
    site = serve({"/": endless} | {f"/{digit}*": endless for digit in range(1, 10)})
    command = "migratesite", site.url, "--to", "html", "--out", out, "--project", project.slug
    process = cpf.start(*command)
    eventually(lambda: Job.objects.filter(done__gt=10).exists())
    process.terminate()
    assert process.wait(60) == 1
    asked = len(site.asked)
    assert "This export is partial" in cpf(*command, "--partial").stdout
    assert len(site.asked) == asked
    assert (out / "site/3/index.html").is_file()


def test_the_console_exports_a_stopped_crawl_and_a_whole_one_is_no_longer_partial(
    serve, migrate, project, out, client, user_in
):
    site = serve({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B", "/c"), "/c": page("C")})
    pipeline = migrating.stock_migration()
    given = {"web-selector": {"start_url": site.url}, "plan-addresses": {"folder": out}}
    job = migrating.start_migration(project, pipeline, COMMAND_LINE, site.url, migrating.options_for(pipeline, given))
    worker.work(closing=lambda: job.items.filter(uri=f"{site.url}b").exists())
    jobs.stop(job, COMMAND_LINE)
    client.force_login(user_in("Designer"))
    assert "Export as it stands" in client.get(f"/migrations/of/{project.slug}/").text
    client.post(f"/migrations/of/{project.slug}/partial/")
    work()
    assert "This export is partial" in (out / "report.html").read_text()
    assert "Not fetched" in manifest(out, site)["/b"]["reason"]
    assert MigratedSite.objects.get().partial
    migrate(site)
    assert not MigratedSite.objects.get().partial
    assert (out / "site/c/index.html").is_file()
