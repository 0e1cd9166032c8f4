"""Bringing an export's manifest, redirects and report in line with the addresses that WordPress really gave."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import unquote

from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.manifest import MANIFEST, manifest
from pipelines.websites.export.publishing.contents import ExportContents
from pipelines.websites.export.publishing.destination import Destination
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.export.report import REPORT, report
from pipelines.websites.models import MappedUrl, SiteMigration
from pipelines.websites.planning.store import planned_site
from projects.errors import CpfError

UNPUBLISHED = "It is not in WordPress: see the job that published the site."


def plan_of(project_id: int, record: ExportRecord) -> SiteMigration:
    """Return the plan that an export was written from."""
    plans = SiteMigration.objects.filter(site__project=project_id, target=record.target, job_id=record.job_id)
    if not (plan := plans.select_related("site").first()):
        raise CpfError("This is not the project's latest export for WordPress. Run migratesite on its folder again.")
    return plan


def record_addresses(to: Destination, job_id: int) -> list[str]:
    """Write the files that hold addresses again, and return what the user should know. The saved plan stays."""
    contents = ExportContents(to.folder)
    site = planned_site(plan := plan_of(to.old_site.project_id, contents.record))
    given = dict(to.published.rows.exclude(url="").values_list("name", "url"))
    moved: dict[str, str] = {}
    for address in site.addresses:
        if not (address.target_url and (name := contents.name_at(address.target_url))):
            continue
        if not (url := given.get(name)):
            address.review = f"{address.review} {UNPUBLISHED}".strip() if address.is_written else address.review
            continue
        real = url[len(to.site.home) - 1 :] if url.startswith(to.site.home) else url
        if unquote(real) != unquote(address.target_url):
            if address.kind != MappedUrl.Kind.FILE and address.is_written:
                moved[address.target_url] = real
            address.target_url = real
    site.by_target = {each.target_url: each for each in site.addresses if each.is_written}
    notices = list(_notices(to, contents, moved))
    plan.site_url, plan.notices = to.site.home, [f"Published to {to.site.home}.", *notices, *plan.notices]
    redirects = Redirects(site)
    files = [*redirects.files(), (MANIFEST, [manifest(site.addresses)]), (REPORT, [report(site, redirects.unserved)])]
    set_aside = ExportFolder(to.folder).amend(job_id, files)
    return notices + [f"{name} had been changed by hand, so it was moved to set-aside/." for name in set_aside]


def _notices(to: Destination, contents: ExportContents, moved: dict[str, str]) -> Iterator[str]:
    if moved:
        planned, real = next(iter(moved.items()))
        yield (
            f"Addresses that WordPress gave otherwise than planned: {len(moved):,}, such as {real} for {planned}."
            " Links, the manifest and the redirects use these. If the permalink setting is the cause, change it as"
            " the report says, and publish again."
        )
    posts = to.published.rows.filter(route__in=to.site.types.values()).exclude(route__regex="/(media|menu-items)$")
    exported = set(contents.names.values())
    if left := [url for name, url in posts.exclude(url="").values_list("name", "url") if name not in exported]:
        yield f"No longer in the export, and left in WordPress for you to delete: {len(left):,}. {' '.join(left[:20])}"
    if contents.with_custom_fields:
        yield (
            f"Posts and pages whose custom fields or noindex were not published: {contents.with_custom_fields:,}."
            " WordPress's API does not take those, and its importer does."
        )
    if contents.pages_with_terms:
        yield f"Pages without their terms, which WordPress gives only to posts: {contents.pages_with_terms:,}."
    if to.published.get("unplaced menu"):
        yield "The theme has no free place for the menu. Choose it under Appearance, in Menus or the Editor."
