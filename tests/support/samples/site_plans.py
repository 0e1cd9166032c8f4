"""Plans for small made-up sites, with no crawl and no database."""

from pipelines.websites.export.targets import TARGETS
from pipelines.websites.models import Entry, MappedUrl, Site, SiteMigration
from pipelines.websites.planning.inventory import SourceUrl
from pipelines.websites.planning.url_plan import History, UrlPlan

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


def site(*inventory, to="html", site_url="https://new.example/", **options):
    migration = SiteMigration(
        site=Site(start_url=f"{OLD}/"), target=to, site_url=site_url, media_url=f"{site_url}media/"
    )
    return TARGETS[to](migration, plan(*inventory, to=to, **options).addresses)
