"""The tasks that write the site that `plan-addresses` planned."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from django.utils import timezone

from pipelines.exports.ownership import is_spared, publish_folder
from pipelines.html.links import rewrite
from pipelines.html.page import body_of
from pipelines.inputs.documents import RepositoryLoader
from pipelines.sdk import Item, ItemError, JobError, Loader, ObjectTask, Project, ProjectTask, Selector, Task
from pipelines.websites.account.page import Accountant
from pipelines.websites.account.settling import ACCOUNT, settle_account
from pipelines.websites.account.written import Written
from pipelines.websites.entries.parts import append_parts
from pipelines.websites.entries.pictures import show_one_size
from pipelines.websites.export.folder import ExportFolder, Staging
from pipelines.websites.export.links import relink
from pipelines.websites.export.manifest import MANIFEST, manifest
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.export.report import REPORT, report
from pipelines.websites.export.targets import Target
from pipelines.websites.models import Entry, MappedUrl, Reason, SiteMigration
from pipelines.websites.planning.removals import export_removals
from pipelines.websites.planning.store import planned_site, remembered_site
from pipelines.websites.tasks.file_pages import FilePages, may_become_page
from pipelines.websites.tasks.record import SITE_EXPORT


def _migration(task: Task) -> SiteMigration:
    if not (migration := SiteMigration.objects.filter(site__project=task.project.id).select_related("site").first()):
        raise JobError(f"{task.name} needs the project's URL map. Put plan-addresses before it.")
    return migration


def _staging(migration: SiteMigration) -> Staging:
    staging = ExportFolder(Path(migration.folder)).staging(migration.job_id)
    if not staging.record_path.exists():
        raise JobError(
            "The planned export is no longer waiting to be written. Run the migration again, offline if you like."
        )
    return staging


@contextmanager
def _writing_to(migration: SiteMigration) -> Iterator[ExportFolder]:
    try:
        yield ExportFolder(Path(migration.folder))
    except OSError as error:
        raise JobError(f"Cannot write {error.filename or migration.folder}: {error.strerror}.") from None


class _OnPlannedSite(ObjectTask):
    @cached_property
    def site(self) -> Target:
        return remembered_site(_migration(self))

    def address_of(self, item: Item) -> MappedUrl:
        address = self.site.by_source.get(item.uri)
        if not (address and address.is_carried_over):
            raise ItemError("The URL map does not migrate this item. Select items with address-selector.")
        return address


class AddressSelector(Selector):
    """Select the stored pages and files that the project's URL map migrates."""

    name = "address-selector"

    def select(self) -> Iterator[Item]:
        if is_spared(self, SITE_EXPORT):
            return iter(())
        stored = (MappedUrl.Kind.PAGE, MappedUrl.Kind.FILE)
        migrated = _migration(self).addresses.filter(status=MappedUrl.Status.MIGRATED, kind__in=stored)
        return map(Item, list(migrated.order_by("id").values_list("source_url", flat=True)))

    def loader(self, share: int) -> Loader:
        return RepositoryLoader(self, self.project)


class RewriteLinks(_OnPlannedSite):
    """Point a surveyed page's links, fragments and images at their new addresses, and unlink those that are dead."""

    name = "rewrite-links"

    def process(self, item: Item) -> None:
        if may_become_page(item) and (planned := self.site.by_source.get(item.uri)) and planned.is_page:
            FilePages(self).convert(item)
        if item.is_page:
            address = self.address_of(item)
            append_parts(item, address, self.site.by_source, self.project)
            body = body_of(page := item.html)
            show_one_size(body, self.site.by_source)
            rewrite(body, partial(relink, self.site, address))
            item.html = page


class WritePage(_OnPlannedSite):
    """Write a page in the target's form, or copy a file, into the export that is being prepared."""

    name = "write-page"
    changes, saves, outside_effects = False, True, True

    @cached_property
    def staging(self) -> Staging:
        return _staging(self.site.migration)

    @cached_property
    def accountant(self) -> Accountant:
        return Accountant(self.site)

    def process(self, item: Item) -> None:
        address = self.address_of(item)
        body = item.html.select_one("body") if address.is_page else None
        address.entry.fields |= Entry.from_metadata(item.metadata).fields if body else {}  # A later step's, too.
        content = self.site.page(address, body.inner_html) if body else None
        try:
            self.staging.write(self.site.staged_name(address), item.pieces() if content is None else [content])
        except OSError as error:
            raise JobError(
                f"Cannot write {address.target_path} in {self.site.migration.folder}: {error.strerror}."
            ) from None
        if isinstance(content, str) and address.kind == MappedUrl.Kind.PAGE:
            written = Written(content, is_markdown=address.target_path.endswith(".md"))
            item.origin[ACCOUNT] = self.accountant.account(item, address, written)


class PublishExport(ProjectTask):
    """Add the navigation, redirects, manifest and report, and put the new export in place of the earlier one."""

    name = "publish-export"
    outside_effects = True

    def run(self, project: Project) -> None:
        if not is_spared(self, SITE_EXPORT):
            migration = _migration(self)
            with _writing_to(migration) as folder:
                if not folder.is_sealed(migration.job_id):
                    self._complete(planned_site(migration), _staging(migration))

    def publish(self) -> None:
        if is_spared(self, SITE_EXPORT):
            return
        migration = _migration(self)
        with _writing_to(migration) as folder:
            set_aside = publish_folder(self, folder, migration.job_id)
        if set_aside:
            migration.notices.append(f"Files that had been changed by hand were moved to set-aside/: {len(set_aside)}.")
        migration.published_at = timezone.now()
        migration.save()

    def _complete(self, site: Target, staging: Staging) -> None:
        record, staged = staging.record(), staging.names()
        unwritten = [each for each in site.addresses if each.is_carried_over and site.staged_name(each) not in staged]
        errors = {row.uri: row.error for row in self.job.report() if row.error} if unwritten else {}
        for address in unwritten:
            cause = errors.get(address.source_url, "It did not reach write-page.")
            address.settle(MappedUrl.Status.FAILED, Reason.ERROR, f"It was not written. {cause}")
            address.save(update_fields=["status", "reason_code", "reason"])
            del record.digests[address.source_url]
        if unwritten and not self.job.trial and (earlier := ExportFolder(Path(site.migration.folder)).record()):
            for removal in export_removals(site.migration.folder, earlier.digests, unwritten):
                self.job.guard(removal)
        settle_account(site, self.job.report())
        redirects = Redirects(site)
        for name, pieces in chain(site.site_files(staging), redirects.files()):
            staging.write(name, pieces)
        staging.write(MANIFEST, [manifest(site.addresses)])
        staging.write(REPORT, [report(site, redirects.unserved)])
        staging.seal(record)
