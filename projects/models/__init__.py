from projects.models.document import Blob, BlobPart, Document, Version, VisibilityChange
from projects.models.event import Event
from projects.models.former_access import FormerAccess
from projects.models.project import Project, Resource, Secret

__all__ = [
    "Blob",
    "BlobPart",
    "Document",
    "Event",
    "FormerAccess",
    "Project",
    "Resource",
    "Secret",
    "Version",
    "VisibilityChange",
]
