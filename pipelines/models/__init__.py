from pipelines.models import triggers
from pipelines.models.export import Export
from pipelines.models.job import BinValue, Job, Omission, SharedValue, WorkItem
from pipelines.models.pipeline import Attachment, LibraryVersion, Pipeline, Revision, TaskLibrary
from pipelines.models.worker import Cluster, Lease

__all__ = [
    "Attachment", "BinValue", "Cluster", "Export", "Job", "Lease", "LibraryVersion", "Omission", "Pipeline",
    "Revision", "SharedValue", "TaskLibrary", "WorkItem", "triggers",
]  # fmt: skip
