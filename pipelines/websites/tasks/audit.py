"""The `audit-site` task. The audit proper is imported only when a job needs it."""

from pipelines.exports.ownership import is_spared
from pipelines.models import Job
from pipelines.sdk import JobError, Project, ProjectTask
from pipelines.websites.models import Site
from pipelines.websites.tasks.record import SITE_EXPORT
from projects.errors import CpfError
from projects.wording import counted


class AuditSite(ProjectTask):
    """Record what each URL of the crawled site is, and what is wrong with it. It follows the stage of `survey-page`."""

    name = "audit-site"
    outside_effects = True

    def run(self, project: Project) -> None:
        from pipelines.websites.audits.audited_site import AuditedSite
        from pipelines.websites.audits.page_views import join_views, kept_views
        from pipelines.websites.audits.store import save_audit

        if is_spared(self, SITE_EXPORT):
            return
        if not (site := Site.crawled(project.id)):
            raise JobError("audit-site must follow a web-selector and record-crawl.")
        audited = AuditedSite(site, project, self.job.checkpoint)
        if not audited.pages:
            start = audited.rows.get(audited.home)
            raise JobError(f"There is no page to audit. {(start and start.note) or 'The crawl stored none.'}")
        # The next migration starts from these options, and from its own for the steps that an audit lacks.
        plan = Job.objects.get(pk=self.job.id).plan
        ran = {stage["head"] for stage in plan["stages"][plan["first_stage"] :]}
        site.options = {key: texts for key, texts in site.options.items() if key.rpartition(".")[0] not in ran}
        site.options |= plan["options"]
        save_audit(audited)
        try:
            if views := kept_views(site):
                join_views(site, views)
        except CpfError as error:
            self.log.warning("The table of page views was not used. %s", error)
        self.log.info("Audited %s.", counted(len(audited.pages), "page"))
