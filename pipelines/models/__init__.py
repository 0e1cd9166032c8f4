from pipelines.models import triggers
from pipelines.models.export import Export
from pipelines.models.item import BinValue, Omission, WorkItem
from pipelines.models.job import Job, SharedValue
from pipelines.models.pipeline import Attachment, LibraryVersion, Pipeline, Revision, TaskLibrary
from pipelines.models.receipt import Receipt
from pipelines.models.webhook import Delivery, Webhook
from pipelines.models.worker import Cluster, Lease

__all__ = [
    "Attachment", "BinValue", "Cluster", "Delivery", "Export", "Job", "Lease", "LibraryVersion", "Omission", "Pipeline",
    "Receipt", "Revision", "SharedValue", "TaskLibrary", "Webhook", "WorkItem",
    "triggers",
]  # fmt: skip
