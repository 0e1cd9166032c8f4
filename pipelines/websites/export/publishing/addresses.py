"""Bringing an export's manifest, redirects and report in line with the addresses that WordPress really gave."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from urllib.parse import unquote

from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.manifest import MANIFEST, manifest
from pipelines.websites.export.publishing.contents import ExportContents
from pipelines.websites.export.publishing.destination import Destination
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.export.report import REPORT, report
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.slugs import parent_of
from pipelines.websites.planning.topics import DATE

Kind = MappedUrl.Kind
UNPUBLISHED = "It is not in WordPress: see the job that published the site."


def record_addresses(to: Destination, job_id: int) -> list[str]:
    """Write the files that hold addresses again, and return what the user should know. The saved plan stays."""
    contents = ExportContents(to.folder, to.old_site.project_id)
    site, plan = contents.site, contents.site.migration
    real, unpublished = _real_addresses(to, contents)
    moved = {url: real[url] for url, each in site.by_target.items() if url in real and each.kind != Kind.FILE}
    plan.site_url = to.site.home
    redirects = Redirects(site, real)
    addresses = [copy(each) for each in site.addresses]
    for address in addresses:
        if address.is_written and address.target_url in unpublished:
            address.review = f"{address.review} {UNPUBLISHED}".strip()
        address.target_url = real.get(address.target_url, address.target_url)
    notices = list(_notices(to, contents, moved))
    site.addresses, plan.notices = addresses, [f"Published to {to.site.home}.", *notices, *plan.notices]
    files = [*redirects.files(), (MANIFEST, [manifest(addresses)]), (REPORT, [report(site, redirects.unserved)])]
    set_aside = ExportFolder(to.folder).amend(job_id, files)
    return notices + [f"{name} had been changed by hand, so it was moved to set-aside/." for name in set_aside]


def _real_addresses(to: Destination, contents: ExportContents) -> tuple[dict[str, str], set[str]]:
    """Return the real address for each planned one that differs, and the planned ones that WordPress lacks."""
    given, home = dict(to.published.rows.exclude(url="").values_list("name", "url")), to.site.home
    planned, real, unpublished = contents.site.by_target, {}, set()
    for url in planned:
        if (name := contents.name_at(url)) and name not in given:
            unpublished.add(url)
        elif name and unquote(found := given[name]) != unquote(home + url[1:]):
            real[url] = found[len(home) - 1 :] if found.startswith(home) else found
    if any(parent_of(url) != parent_of(real[url]) or "?" in real[url] for url in real if planned[url].is_post):
        for url, address in planned.items():
            if url not in real and (query := _by_query(address, real)):
                real[url] = query
    return real, unpublished


def _by_query(address: MappedUrl, real: dict[str, str]) -> str:
    """Return an address that works under any permalink setting, for a feed or a listing that is no item of its own."""
    entry = address.entry
    if address.kind == Kind.FEED:
        return "/?feed=rss2"
    if address.kind == Kind.LISTING and entry.terms and entry.terms[0].taxonomy == DATE:
        return f"/?m={entry.terms[0].slug.replace('-', '')}"
    return real.get(entry.part_of, entry.part_of) if address.kind == Kind.LISTING else ""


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
