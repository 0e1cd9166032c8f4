"""What tasks are written with. Nothing here touches the database, so workers, preview and unit tests share it."""

from pipelines.sdk.context import JobContext, Project, Reach, ReportRow
from pipelines.sdk.exceptions import ItemError, JobError, Postpone, Skip
from pipelines.sdk.fields import AddressField, ListField, PathField, PatternField, ResourceField, Secret, SecretField
from pipelines.sdk.item import Item, Source
from pipelines.sdk.removal import Removal
from pipelines.sdk.subject import Subject
from pipelines.sdk.tasks import Condition, Loader, ObjectTask, ProjectTask, Router, Selector, Splitter, Task

__all__ = [
    "AddressField", "Condition", "Item", "ItemError", "JobContext", "JobError", "ListField", "Loader", "ObjectTask",
    "PathField", "PatternField", "Postpone", "Project", "ProjectTask", "Reach", "Removal", "ReportRow", "ResourceField",
    "Router", "Secret", "SecretField", "Selector", "Skip", "Source", "Splitter", "Subject", "Task",
]  # fmt: skip
