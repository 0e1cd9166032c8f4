"""The Word, PDF and other files that a decision turns into pages.

The stored document stays a file, so the decision can be taken back. It is converted for the plan, and again when
it is written.
"""

from pipelines.formats.documents.convert import is_media, is_readable
from pipelines.sdk import Item, Task
from pipelines.websites.extraction.files import file_as_page
from pipelines.websites.planning.inventory import SourceUrl, page_at
from pipelines.websites.tasks.survey import SurveyPage
from projects.errors import CpfError


def may_become_page(item: Item) -> bool:
    return not item.is_page and not is_media(item) and is_readable(item)


class FilePages:
    def __init__(self, task: Task) -> None:
        self.survey = SurveyPage({}, task.job, task.log)
        self.survey.open()
        self.refusals: list[str] = []

    def convert(self, file: Item) -> None:
        file_as_page(file)
        self.survey.process(file)

    def plan(self, found: SourceUrl) -> SourceUrl:
        """Return what planning needs of the file's page. A file that cannot be read stays a file, with a notice."""
        file = next(self.survey.project.load([found.url]))
        self.survey.job.checkpoint()
        try:
            self.convert(file)
        except CpfError as error:
            self.refusals.append(f"{found.url} stays a file. {error}")
            return found
        page, was = page_at(found.url, file.metadata, {}), found.address
        for name in ("status", "reason_code", "reason", "referrers"):
            setattr(page.address, name, getattr(was, name))
        return page
