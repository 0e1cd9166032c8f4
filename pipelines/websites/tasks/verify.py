"""The `verify-site` task."""

from pathlib import Path

from django import forms

from pipelines.models import Job
from pipelines.sdk import AddressField, JobError, Project, ProjectTask
from pipelines.websites.export.verification import exported, verify
from pipelines.websites.models import Verification
from projects.errors import CpfError
from projects.wording import counted

LOG_EVERY = 1000


class VerifySite(ProjectTask):
    """Check a deployed site's pages, files and redirects against the project's latest export, and save the result."""

    name = "verify-site"
    outside_effects = True

    class Options(forms.Form):
        against = AddressField(
            label="Address of the new site", help_text="Its home page, where the export has been deployed."
        )

    def run(self, project: Project) -> None:
        def progress(verdict: Verification, left: int) -> None:
            self.job.checkpoint()
            if not (checked := sum(verdict.checked.values())) % LOG_EVERY:
                self.log.info("Checked %s: %d wrong, %d left.", counted(checked, "URL"), len(verdict.faults), left)

        try:
            migration = exported(project.id)
            verdict = verify(Path(migration.folder), self.options["against"], self.job.reach.allows, progress)
        except JobError:
            raise
        except CpfError as error:
            raise JobError(str(error)) from None
        verdict.save_for(migration, Job.objects.get(pk=self.job.id).started_by)
        (self.log.warning if verdict.faults else self.log.info)("%s", verdict.summary)
