"""The `plan-addresses` task, which saves the project's URL map."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction

from pipelines.exports.ownership import is_spared, must_spare, own_export, spare
from pipelines.exports.places import default_folder
from pipelines.http.urls import absolute, origin_of
from pipelines.models import Job
from pipelines.sdk import JobError, PathField, Project, ProjectTask, ResourceField
from pipelines.sdk.fields import refuse_password
from pipelines.websites.crawler.inventory import save_links
from pipelines.websites.deciding.storage import history_of, save_decisions
from pipelines.websites.entries.whole_site import complete_entries
from pipelines.websites.export.drawn_pages import browser_notices
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.targets import TARGETS, target_choices
from pipelines.websites.export.targets.html.layout import read_layout
from pipelines.websites.models import Reason, Site, SiteMigration
from pipelines.websites.partial import partial_notices
from pipelines.websites.planning.decisions import Decision, load_decisions
from pipelines.websites.planning.inventory import gather, source_links
from pipelines.websites.planning.removals import export_removals
from pipelines.websites.planning.renames import follow_renames
from pipelines.websites.planning.store import (
    chosen_name,
    lasting_options,
    mark_changed_entries,
    option_notices,
    save_plan,
)
from pipelines.websites.planning.url_plan import UrlPlan
from pipelines.websites.tasks.file_pages import FilePages
from pipelines.websites.tasks.record import SITE_EXPORT, steps_of
from projects.errors import CpfError
from projects.wording import counted


class FolderUrlField(forms.CharField):
    """The address of a folder, which is only written into the export and never connected to."""

    def clean(self, value: Any) -> str:
        if not (text := super().clean(value)):
            return ""
        refuse_password(text)
        if not (url := absolute(text)) or urlsplit(url).query:
            raise forms.ValidationError("Enter a whole address with no query, such as https://example.org/.")
        return url.rstrip("/?") + "/"


class PlanAddresses(ProjectTask):
    """Decide what becomes of every URL that the crawl met, and give each page and file its new address."""

    name = "plan-addresses"
    outside_effects = True

    class Options(forms.Form):
        target = forms.ChoiceField(
            initial="html",
            choices=target_choices,
            help_text="The kind of site to write.",
        )
        folder = PathField(
            "exports",
            required=False,
            help_text="An empty folder, or an earlier export of the same site and target. By default, PROJECT-TARGET.",
        )
        site_name = forms.CharField(
            required=False, help_text="For the new site's header. By default, the name that the old titles share."
        )
        site_url = FolderUrlField(
            label="Site URL",
            required=False,
            help_text="Where the new site will be. By default as before, or else at the root of the old host.",
        )
        media_url = FolderUrlField(
            label="Media URL",
            required=False,
            help_text="For WordPress: where the media folder will be hosted. By default, /media/ on the new site.",
        )
        layout = ResourceField(required=False, help_text="For HTML: a resource that replaces the layout of its pages.")
        include_private = forms.BooleanField(initial=False, help_text="Also export what a stranger cannot fetch.")
        decisions = ResourceField(required=False, help_text="A resource with the edited manifest, as CSV or Excel.")
        decisions_file = PathField("imports", required=False, help_text="The same as decisions, from a file.")

    def run(self, project: Project) -> None:
        try:
            if not is_spared(self, SITE_EXPORT):
                self._run(project)
        except JobError:
            raise
        except CpfError as error:
            raise JobError(str(error)) from None

    def _run(self, project: Project) -> None:
        options, target = self.options, self.options["target"]
        if not (site := Site.crawled(project.id)):
            raise CpfError(f"The project {project.name!r} has no recorded crawl. Migrate it once online first.")
        layout = read_layout(name, self.project.resource(name)) if (name := options["layout"]) else ""
        start_url, job = site.start_url, Job.objects.get(pk=self.job.id)
        folder = ExportFolder(options["folder"] or default_folder(self.job, options["target"]))
        earlier = folder.check(start_url, target)
        export = own_export(project.id, folder.root, earlier.project) if earlier else None
        if earlier and earlier.files and must_spare(self.job, export):
            spare(self, SITE_EXPORT)
            return
        if earlier and export and not export.project:
            earlier.decisions = {}  # They were those of a project that has been deleted.
        record = earlier or ExportRecord(
            project.name, start_url, target, created=site.created_at.isoformat(timespec="seconds")
        )
        record.project = project.name
        if options["site_url"] and record.media_url == f"{record.site_url}media/":
            record.media_url = ""
        usual_url = site.migrations.values_list("site_url", flat=True).first() or f"{origin_of(start_url)}/"
        record.site_url = options["site_url"] or record.site_url or usual_url
        record.media_url = options["media_url"] or record.media_url or f"{record.site_url}media/"

        # The crawl's failures are recorded, and a retry is about to write every page again.
        others = steps_of(self.job.id, "web-selector", "address-selector")
        failed_rows = {row.uri: row for row in self.job.report(unusual=True) if row.step not in others}
        inventory = list(gather(site, failed_rows))
        complete_entries(site, project, inventory)
        self.job.checkpoint()
        start = next((each.location for each in inventory if each.url == start_url), "") or start_url
        for page in project.load([start]):
            for found in inventory:
                if found.url == start and page.is_page:
                    found.menu = source_links(page)
        history = history_of(site, record)
        for old, new in follow_renames(site, inventory, history).items():
            self.log.info("%s is now %s, and keeps what was settled about it.", old, new)
        file_pages = FilePages(self)
        plan = UrlPlan(
            inventory,
            start_url,
            TARGETS[target],
            history,
            self._decisions(),
            include_private=options["include_private"],
            convert=file_pages.plan,
        )
        plan.unmatched += file_pages.refusals
        written = [each for each in plan.addresses if each.is_written and each.source_url]
        if not any(each.is_page for each in written):
            raise CpfError(_why_nothing(plan))
        notices = [*partial_notices(site), *option_notices(site, job), *browser_notices(written), *plan.unmatched]
        if stale := sum(each.reason_code == Reason.EARLIER_COPY for each in written):
            notices.append(f"Taken from an earlier crawl, as this one did not get them: {stale:,} of {len(written):,}.")
        for notice in notices:
            self.log.warning("%s", notice)

        for removal in () if self.job.trial else export_removals(folder.root, record.digests, plan.addresses):
            self.job.guard(removal)

        record.targets = history.targets | {each.source_url: each.target_url for each in written}
        record.digests = {each.source_url: each.digest for each in written}
        mark_changed_entries(record, written)
        site.options = lasting_options(site, job)
        record.decisions = plan.lasting_decisions()
        self.job.draft(folder.staging(self.job.id).root)
        folder.begin(self.job.id, record)
        migration = SiteMigration(
            site=site,
            job_id=self.job.id,
            target=target,
            folder=str(folder.root),
            site_name=options["site_name"] or chosen_name(site.options) or site.name,
            site_url=record.site_url,
            media_url=record.media_url,
            urls=record.targets,
            layout=layout,
            menu=site.own_menu,
            notices=notices,
        )
        with transaction.atomic():
            save_plan(migration, plan.addresses)
            save_decisions(site, history, record.decisions, job.started_by)
            save_links(site, {each.url: each.links for each in inventory})
            Site.objects.filter(pk=site.pk).update(
                job_id=job.pk, name=site.name, menus=site.menus, options=site.options
            )
        self.log.info("Planned %s, with %d to migrate.", counted(len(plan.inventory), "URL"), len(written))

    def _decisions(self) -> dict[str, Decision]:
        name, path = self.options["decisions"], self.options["decisions_file"]
        return (load_decisions(name, self.project.resource(name)) if name else {}) | (
            decisions_in(path) if path else {}
        )


def decisions_in(path: Path) -> dict[str, Decision]:
    try:
        return load_decisions(path.name, path.read_bytes())
    except OSError as error:
        raise CpfError(f"The decisions in {path} cannot be read: {error.strerror}.") from None


def _why_nothing(plan: UrlPlan) -> str:
    pages = [each for each in plan.addresses if each.is_page and each.reason]
    private = any(each.reason_code == Reason.PRIVATE for each in pages)
    hint = " To export private pages, set plan-addresses.include_private." if private else ""
    return f"There is no page to export. {pages[0].reason if pages else 'The crawl stored none.'}{hint}"
