"""Reading and writing the project's documents."""

from pipelines.inputs.documents import DocumentSelector
from pipelines.inputs.rewinding import complete_record
from pipelines.sdk import Item, ObjectTask, Project, ProjectTask


class ClearProject(ProjectTask):
    """Hide the documents that the rest of the job does not store again, once the job has finished.

    Later steps no longer see them. Their history stays, and storing one again brings it back.
    """

    name = "clear-project"
    clears = True

    def run(self, project: Project) -> None:
        project.delete(document.uri for document in project.documents())


class Store(ObjectTask):
    """Save the item as it is now. If that differs from its document, it becomes a new version."""

    name = "store"
    changes, saves, pure = False, True, True

    def inputs(self) -> object:
        return self.job.parameters.get("entity")

    def process(self, item: Item) -> None:
        if entity := self.job.parameters.get("entity"):  # A harmonize flow writes into its entity's collection.
            item.collections.add(entity)
        complete_record(item)
        self.job.store(item)


class Delete(ObjectTask):
    """Hide the item's document, once the job has finished. Its history stays until the project is purged."""

    name = "delete"
    changes, saves, deletes = False, True, True

    def process(self, item: Item) -> None:
        self.job.delete(item)


class RepositorySelector(DocumentSelector):
    """Select stored documents, of this project or another."""

    name = "repository-selector"
    pure = True
