"""Plans for small made-up sites, with no crawl and no database."""

from itertools import chain

from pipelines.websites.export.folder import ExportRecord, Staging
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import Entry, MappedUrl, Site, SiteMigration
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.overruling import History
from pipelines.websites.planning.url_plan import UrlPlan

OLD = "http://old.example"


def page(path, title="", *, same="", links=(), canonical="", wording="", anchors="", **entry):
    """Pages with equal `same` have equal content."""
    address = MappedUrl(
        source_url=OLD + path,
        kind="page",
        title=title,
        digest=same or path,
        anchors=anchors,
        entry=Entry.from_metadata(entry),
    )
    return SourceUrl(
        address,
        media_type="application/xhtml+xml",
        has_content=True,
        wording=wording or same or path,
        canonical=canonical and OLD + canonical,
        links=[OLD + link for link in links],
    )


def post(path, title="", date="2013-01-05T10:00:00", **entry):
    return page(path, title or path.strip("/").rpartition("/")[2].capitalize(), type="post", date=date, **entry)


def listing(path, name="", taxonomy="tag", slug="", **entry):
    """With no name, it lists all posts."""
    terms = [{"name": name, "taxonomy": taxonomy, "slug": slug, "url": OLD + path}] if name else []
    return page(path, name or "News", type="listing", terms=terms, **entry)


def feed(path):
    return SourceUrl(MappedUrl(source_url=OLD + path, kind="feed", digest=path), media_type="application/rss+xml")


def left_out(path, reason="left-out"):
    return SourceUrl(MappedUrl(source_url=OLD + path, status="dropped", reason_code=reason, elsewhere=OLD + path))


def file(path, media_type="application/pdf", name=""):
    address = MappedUrl(source_url=OLD + path, kind="file", digest=path)
    return SourceUrl(address, media_type=media_type, file_name=name, has_content=True, wording=path)


def redirect(path, to):
    return SourceUrl(MappedUrl(source_url=OLD + path, status="redirected"), location=to if "//" in to else OLD + to)


def dead(path):
    return SourceUrl(MappedUrl(source_url=OLD + path, status="failed", reason="HTTP 404 Not Found"))


def plan(*inventory, to="html", start="/", history=None, decisions=None, **options):
    return UrlPlan(inventory, OLD + start, TARGETS[to], history or History(), decisions or {}, **options)


def by_path(planned):
    return {each.source_url.removeprefix(OLD): each for each in planned.addresses if each.source_url}


def targets(planned):
    return {path: each.target_url for path, each in by_path(planned).items()}


def site(*inventory, to="html", site_url="https://new.example/", menu=(), layout="", **options):
    """`menu` has each item's title, path or URL, and depth."""
    items = [{"title": title, "url": OLD + to if to[:1] == "/" else to, "depth": depth} for title, to, depth in menu]
    migration = SiteMigration(
        site=Site(start_url=f"{OLD}/", menus={"main": items}),
        target=to,
        site_url=site_url,
        media_url=f"{site_url}media/",
        layout=layout,
    )
    return TARGETS[to](migration, plan(*inventory, to=to, **options).addresses)


def export(planned, folder, content="<p>Text</p>"):
    """Write the site as the tasks do, with the same content on every page. Return the folder of its files."""
    staging = Staging(folder, ExportRecord)
    record = ExportRecord(project="old", start_url=OLD, target="", created="2024-05-06T07:08:09+00:00")
    record.write(staging.record_path)
    for each in planned.addresses:
        if each.is_carried_over:
            staging.write(planned.staged_name(each), [planned.page(each, content) if each.is_page else "file"])
    for name, pieces in chain(planned.site_files(staging), Redirects(planned).files()):
        staging.write(name, pieces)
    return staging.files
