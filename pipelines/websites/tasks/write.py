"""The tasks that write the site that `plan-addresses` planned."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import Any

from django.utils import timezone

from pipelines.exports.ownership import is_spared, publish_folder
from pipelines.html.links import rewrite
from pipelines.html.long_runs import is_huge
from pipelines.html.page import body_of
from pipelines.inputs.documents import RepositoryLoader
from pipelines.sdk import Item, ItemError, JobError, Loader, ObjectTask, Project, ProjectTask, Selector, Task
from pipelines.websites.account.page import Accountant, is_accountable
from pipelines.websites.account.settling import settle_account
from pipelines.websites.account.written import Written
from pipelines.websites.entries.parts import append_parts
from pipelines.websites.entries.pictures import show_one_size
from pipelines.websites.export.folder import ExportFolder
from pipelines.websites.export.links import relink
from pipelines.websites.export.manifest import MANIFEST, manifest
from pipelines.websites.export.page_inputs import PageInputs
from pipelines.websites.export.redirects import Redirects
from pipelines.websites.export.report import REPORT, report
from pipelines.websites.export.targets import Target
from pipelines.websites.export.written_pages import WRITING, WrittenPages
from pipelines.websites.models import Entry, MappedUrl, Reason, SiteMigration
from pipelines.websites.planning.removals import export_removals
from pipelines.websites.planning.store import planned_site
from pipelines.websites.tasks.file_pages import FilePages, may_become_page
from pipelines.websites.tasks.record import SITE_EXPORT
from projects.large_files import Content, whole
from projects.wording import counted


def _migration(task: Task) -> SiteMigration:
    planned = SiteMigration.objects.filter(site__project=task.project.id).select_related("site").defer("urls")
    if not (migration := planned.first()):
        raise JobError(f"{task.name} needs the project's URL map. Put plan-addresses before it.")
    return migration


@lru_cache(maxsize=1)  # A worker takes up a stage many times, and each plan has a primary key of its own.
def _watched(migration: SiteMigration) -> PageInputs:
    return PageInputs(planned_site(migration))


def _staging(site: Target) -> WrittenPages:
    staging = WrittenPages(site)
    if not staging.record_path.exists():
        raise JobError(
            "The planned export is no longer waiting to be written. Run the migration again, offline if you like."
        )
    return staging


@contextmanager
def _writing_to(migration: SiteMigration) -> Iterator[ExportFolder]:
    try:
        yield ExportFolder.of(migration)
    except OSError as error:
        raise JobError(f"Cannot write {error.filename or migration.folder}: {error.strerror}.") from None


class _OnPlannedSite(ObjectTask):
    @cached_property
    def watched(self) -> PageInputs:
        return _watched(_migration(self))

    @cached_property
    def site(self) -> Target:
        return self.watched.site

    def address_of(self, item: Item) -> MappedUrl:
        address = self.site.by_source.get(item.uri)
        if not (address and address.is_carried_over):
            raise ItemError("The URL map does not migrate this item. Select items with address-selector.")
        return address


class AddressSelector(Selector):
    """Select the stored pages and files that the project's URL map migrates, unless they would be written as before."""

    name = "address-selector"
    pure = True

    def select(self) -> Iterator[Item]:
        if is_spared(self, SITE_EXPORT):
            return iter(())
        migration, kept = _migration(self), set[str]()
        if done := {url: note.get("digest", "") for url, note in self.job.done(WRITING.format(migration.target))}:
            with _writing_to(migration):
                kept = _staging(_watched(migration).site).keep(done)
            self.log.info("Passed over %s, which would be written the same.", counted(len(kept), "file"))
        stored = (MappedUrl.Kind.PAGE, MappedUrl.Kind.FILE)
        migrated = migration.addresses.filter(status=MappedUrl.Status.MIGRATED, kind__in=stored).order_by("id")
        return (Item(url) for url in list(migrated.values_list("source_url", flat=True)) if url not in kept)

    def loader(self, share: int) -> Loader:
        return RepositoryLoader(self, self.project)


class RewriteLinks(_OnPlannedSite):
    """Point a surveyed page's links, fragments and images at their new addresses, and unlink those that are dead."""

    name = "rewrite-links"
    pure = True

    def inputs(self) -> object:
        return self.site.migration.site.spelling  # For a file that becomes a page. The rest are those of write-page.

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
    changes, saves, outside_effects, pure = False, True, True, True

    def open(self) -> None:
        target = SiteMigration.objects.filter(site__project=self.project.id).values_list("target", flat=True).first()
        self.receipt_for = WRITING.format(target)

    def inputs(self) -> object:
        return self.watched.shared()

    def inputs_of(self, uri: str, note: Mapping[str, Any]) -> object:
        return self.watched.of(uri, note.get("asked", "")), self.accountant.is_sampled(uri)

    @cached_property
    def staging(self) -> WrittenPages:
        return _staging(self.site)

    @cached_property
    def accountant(self) -> Accountant:
        return Accountant(self.site, self.project)

    def process(self, item: Item) -> None:
        address = self.address_of(item)
        if address.is_page and item.html.select_one("body"):
            with _with_fields(address.entry, item):
                content = self.site.page(address, _take_body(item))
                self._write(address, content.encode())
                if is_accountable(item):
                    written = Written(content, is_markdown=address.target_path.endswith(".md"))
                    self.job.kept.note["account"] = self.accountant.account(item, address, written)
        else:
            self._write(address, item.raw)
        self.job.kept.note["asked"] = self.watched.take_asked()

    def _write(self, address: MappedUrl, content: Content) -> None:
        staging, kept, migration = self.staging, self.job.kept, self.site.migration
        if self.site.is_part(address):
            kept.content = whole(content)
        else:
            try:
                kept.note["digest"] = staging.put(address.target_path, content)
            except OSError as error:
                raise JobError(f"Cannot write {address.target_path} in {migration.folder}: {error.strerror}.") from None
        kept.note["plan"] = migration.pk


def _take_body(page: Item) -> str:
    """Return what the body holds. A huge page lets go of its tree, since its target and its account each make one."""
    markup = body_of(page.html).inner_html
    if is_huge(len(markup)):
        page.content = page.content
    return markup


@contextmanager
def _with_fields(entry: Entry, item: Item) -> Iterator[None]:
    """Give the planned entry, for a while, the fields that steps have set on the item since."""
    planned, entry.fields = entry.fields, entry.fields | Entry.from_metadata(item.metadata).fields
    try:
        yield
    finally:
        entry.fields = planned


class PublishExport(ProjectTask):
    """Add the navigation, redirects, manifest and report, and put the new export in place of the earlier one."""

    name = "publish-export"
    outside_effects = True

    def run(self, project: Project) -> None:
        if not is_spared(self, SITE_EXPORT):
            migration = _migration(self)
            with _writing_to(migration) as folder:
                if not folder.is_sealed(migration.job_id):
                    site = _watched(migration).unwatched()
                    _watched.cache_clear()  # Completing it changes it.
                    self._complete(_staging(site))

    def publish(self) -> None:
        if is_spared(self, SITE_EXPORT):
            return
        migration = _migration(self)
        with _writing_to(migration) as folder:
            set_aside = publish_folder(self, folder, migration.job_id)
        if set_aside:
            migration.notices.append(f"Files that had been changed by hand were moved to set-aside/: {len(set_aside)}.")
        migration.published_at = timezone.now()
        migration.save(update_fields=["notices", "published_at"])

    def _complete(self, staging: WrittenPages) -> None:
        site, record, causes = staging.site, staging.record(), staging.gather(self.job.report())
        unwritten = [site.by_source[url] for url in causes]
        for address, cause in zip(unwritten, causes.values(), strict=True):
            address.settle(MappedUrl.Status.FAILED, Reason.ERROR, f"It was not written. {cause}")
            address.save(update_fields=["status", "reason_code", "reason"])
            del record.digests[address.source_url]
        if unwritten and not self.job.trial and (earlier := staging.folder.record()):
            for removal in export_removals(site.migration.folder, earlier.digests, unwritten):
                self.job.guard(removal)
        settle_account(site, staging.accounts)
        redirects = Redirects(site)
        for name, pieces in chain(site.site_files(staging), redirects.files()):
            staging.write(name, pieces)
        staging.write(MANIFEST, [manifest(site.addresses)])
        staging.write(REPORT, [report(site, redirects.unserved)])
        staging.seal(record)
