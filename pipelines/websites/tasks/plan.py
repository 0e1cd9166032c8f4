"""The `plan-addresses` task, which saves the project's URL map, and the way to read that map back."""

from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction

from pipelines.http.urls import absolute, origin_of
from pipelines.models import Job
from pipelines.sdk import JobError, PathField, Project, ProjectTask, ResourceField
from pipelines.websites.export.folder import ExportFolder, ExportRecord
from pipelines.websites.export.targets import TARGETS, Target
from pipelines.websites.models.migration import Address, Crawl, Migration
from pipelines.websites.models.page_template import PageTemplate
from pipelines.websites.planning.decisions import Action, Decision, load_decisions
from pipelines.websites.planning.inventory import gather, source_links
from pipelines.websites.planning.review import review_notes
from pipelines.websites.planning.url_plan import History, UrlPlan
from pipelines.websites.tasks.record import steps_of
from projects.db import bulk
from projects.db.storable import storable_json
from projects.errors import CpfError

_COLUMNS = [field.attname for field in Address._meta.fields if field.attname not in ("id", "migration_id", "facts")]


class FolderUrlField(forms.CharField):
    """The address of a folder, which is only written into the export and never connected to."""

    def clean(self, value: Any) -> str:
        if not (text := super().clean(value)):
            return ""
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
            choices=[(name, target.label) for name, target in TARGETS.items()],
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
        include_private = forms.BooleanField(initial=False, help_text="Also export what a stranger cannot fetch.")
        decisions = ResourceField(required=False, help_text="A resource with the edited manifest, as CSV or Excel.")
        decisions_file = PathField("imports", required=False, help_text="The same as decisions, from a file.")

    def run(self, project: Project) -> None:
        try:
            self._run(project)
        except CpfError as error:
            raise JobError(str(error)) from None

    def _run(self, project: Project) -> None:
        options, target = self.options, self.options["target"]
        crawl = recorded_crawl(project.id, project.name)
        start_url = absolute(crawl.options["start_url"]) or ""
        folder = ExportFolder(options["folder"] or self.job.path(f"{project.slug}-{target}", "exports"))
        earlier = folder.check(start_url, target)
        if earlier and earlier.files and Job.objects.get(pk=self.job.id).plan["limit"]:
            raise CpfError(f"A trial would replace the whole export in {folder.root}. Try it in another folder.")
        record = earlier or _inherited(project, start_url, target)
        record.project = project.name
        if options["site_url"] and record.media_url == f"{record.site_url}media/":
            record.media_url = ""
        record.site_url = options["site_url"] or record.site_url or f"{origin_of(start_url)}/"
        record.media_url = options["media_url"] or record.media_url or f"{record.site_url}media/"

        # The crawl's failures are recorded, and a retry is about to write every page again.
        others = steps_of(self.job.id, "web-selector", "address-selector")
        rows = (row for row in self.job.report() if row.step not in others)
        failed_rows = {row.uri: row for row in rows if row.error or row.bin != "output"}
        inventory = list(gather(project.id, crawl.visits, failed_rows))
        self.job.checkpoint()
        start = crawl.visits.get(start_url, {}).get("location", start_url)
        for page in project.load([start]):
            for found in inventory:
                if found.url == start and page.is_page:
                    found.menu = source_links(page)
        decided = {url: Decision(Action(action), to) for url, (action, to) in record.decisions.items()}
        history = History(record.targets, record.digests, decided)
        plan = UrlPlan(
            inventory,
            start_url,
            TARGETS[target],
            history,
            self._decisions(),
            include_private=options["include_private"],
        )
        written = [each for each in plan.addresses if each.is_written and each.source_url]
        if not any(each.is_page for each in written):
            raise CpfError(_why_nothing(plan))
        for address in written:
            address.review = review_notes(address)
        for notice in plan.unmatched:
            self.log.warning("%s", notice)

        record.targets |= {each.source_url: each.target_url for each in written}
        record.digests = {each.source_url: each.digest for each in written}
        record.decisions = plan.lasting_decisions()
        folder.begin(self.job.id, record)
        migration = Migration(
            project_id=project.id,
            job_id=self.job.id,
            start_url=start_url,
            target=target,
            folder=str(folder.root),
            site_name=options["site_name"] or _learnt_site_name(project.id),
            site_url=record.site_url,
            media_url=record.media_url,
            notices=plan.unmatched,
        )
        _save(migration, plan.addresses)
        self.log.info("Planned %d URLs, of which %d are migrated.", len(plan.inventory), len(written))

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


def recorded_crawl(project_id: int, name: str) -> Crawl:
    if not (crawl := Crawl.objects.filter(project=project_id).first()):
        raise CpfError(f"The project {name!r} has no recorded crawl to start from. Migrate it once online first.")
    return crawl


def _inherited(project: Project, start_url: str, target: str) -> ExportRecord:
    """A new folder starts from the URLs and decisions of the project's last export, if that was alike."""
    record = ExportRecord(project.name, start_url, target)
    last = Migration.objects.filter(project=project.id, start_url=start_url, target=target).first()
    if last and (earlier := ExportFolder(Path(last.folder)).record()):
        record.created, record.targets, record.decisions = earlier.created, earlier.targets, earlier.decisions
    return record


def _learnt_site_name(project_id: int) -> str:
    templates = PageTemplate.objects.filter(project=project_id)
    names = [name for template in templates for name in template.rules.get("site_names") or ()]
    return min((name.strip(" -–—|:·•»«/") for name in names), key=len, default="")


def _why_nothing(plan: UrlPlan) -> str:
    reasons = [each.reason for each in plan.addresses if each.is_page and each.reason]
    hint = (
        " To export private pages, set plan-addresses.include_private."
        if any("Private" in each for each in reasons)
        else ""
    )
    return f"There is no page to export. {reasons[0] if reasons else 'The crawl stored none.'}{hint}"


@transaction.atomic
def _save(migration: Migration, addresses: list[Address]) -> None:
    Migration.objects.filter(project=migration.project_id).delete()
    migration.save()
    rows = (
        (migration.pk, storable_json(each.facts), *(getattr(each, name) for name in _COLUMNS)) for each in addresses
    )
    bulk.insert(Address, f"migration_id facts {' '.join(_COLUMNS)}", rows)


def planned_site(migration: Migration) -> Target:
    return TARGETS[migration.target](migration, list(migration.addresses.order_by("id")))


# A worker takes up a stage many times, and each plan has a primary key of its own.
remembered_site = lru_cache(maxsize=1)(planned_site)
