import pytest

from pipelines.engine import jobs
from pipelines.grants import COMMAND_LINE
from pipelines.sdk.building import pipeline
from projects import repository
from projects.repository import Write
from tests.support import documents, eventually, step


class Revisit:
    """A job that stamps each stored document. An item done twice, or never, shows in the stamps and the versions."""

    def __init__(self, project):
        self.project = project

    def start(self, count, pause=0.01, *more):
        repository.commit(self.project.pk, [Write(f"/{n}", b"text %d" % n, "text/plain") for n in range(count)])
        steps = step("repository-selector"), step("stamp", pause=pause), *more, step("store")
        self.count, self.job = count, jobs.start(self.project, pipeline("Revisit", *steps), COMMAND_LINE)

    def now(self):
        self.job.refresh_from_db()
        return self.job

    def goes_on(self):
        """Wait until more items have been done."""
        done = self.now().done
        eventually(lambda: self.now().done > done, 60)

    def ends_with_each_item_done_once(self, but=()):
        eventually(lambda: not self.now().is_active, 120)
        assert (self.job.status, self.job.done, self.job.failed) == ("finished", self.count - len(but), len(but))
        stamped = {uri: (item.stored[2], item.metadata.get("stamps")) for uri, item in documents(self.project).items()}
        assert stamped == {f"/{n}": (1, None) if f"/{n}" in but else (2, 1) for n in range(self.count)}


@pytest.fixture
def revisit(project, sample_tasks):
    return Revisit(project)
