"""What a flow reads when its source is also its target."""

from itertools import takewhile

from pipelines.sdk import Item, JobContext
from projects import blobs
from projects.models import Version


def unharmonize(document: Item, job: JobContext) -> None:
    """Give a document that a flow has overwritten the content that it had before, or it would be mapped twice.

    A flow puts what it stores into its entity's collection. If no version lacks that, the document's source serves.
    """
    entity = job.parameters.get("entity")
    if not (entity in document.collections and document.stored and document.source):
        return
    project_id, uri, number = document.stored
    if project_id != job.project.id:
        return
    versions = Version.objects.filter(document__project=project_id, number__lte=number).at(uri).order_by("-number")
    current, *older = versions.defer("metadata")
    for version in takewhile(lambda each: each.source == current.source, older):
        if entity not in version.collections:
            document.replace(blobs.read_one(project_id, version.content), version.media_type)
            document.charset = version.charset
            return
    document.replace(*document.source)
