from typing import Self

from django.db import models

from projects.db.storable import storable_uri, uri_key
from projects.models.project import Project
from projects.scope import ScopedManager


class Blob(models.Model):
    """Compressed bytes, addressed by their SHA-256. Each project has its own, so its one lock covers a purge."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="blob_digest")]


class BlobPart(models.Model):
    """A compressed piece of a large file. Its `Blob` is saved last, and holds only its size and checksum."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    digest = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest", "number"], name="blob_part_number")]


class Document(models.Model):
    """A URI in a project. Only `projects.repository` writes documents and versions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="documents", db_index=False)
    uri = models.TextField()
    key = models.CharField(max_length=32)
    version = models.PositiveIntegerField()
    hidden = models.BooleanField()
    # Of the current version, so that a write can tell what it changes without reading more.
    content = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=32)
    # How it was last fetched. This differs from one fetch to the next, so it is no part of a version.
    origin = models.JSONField()
    # The job that will hide it on finishing. That job no longer sees it, and any write takes the mark off.
    removing_job = models.BigIntegerField(null=True)

    objects = ScopedManager["Document"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="document_uri")]
        indexes = [
            models.Index(fields=["project", "hidden", "id"], name="document_listing"),
            models.Index(
                fields=["removing_job"], condition=models.Q(removing_job__isnull=False), name="document_removing"
            ),
        ]

    def __str__(self) -> str:
        return self.uri


class VersionQuerySet(models.QuerySet["Version"]):
    def current(self, project: Project | int) -> Self:
        """Return the current version of each document that is not hidden, oldest document first."""
        shown = self.filter(document__project=project, document__hidden=False, number=models.F("document__version"))
        return shown.select_related("document").order_by("document__id")

    def at(self, *uris: str) -> Self:
        return self.filter(document__key__in=[uri_key(storable_uri(uri)) for uri in uris])


class Version(models.Model):
    """An immutable revision of a document. `content` and `source` are digests of blobs."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    content = models.CharField(max_length=64)
    size = models.BigIntegerField()
    media_type = models.TextField()
    charset = models.TextField(blank=True)
    metadata = models.JSONField()
    collections = models.JSONField()
    source = models.CharField(max_length=64)
    source_type = models.TextField()  # With its charset, if one was given.
    job_id = models.BigIntegerField(null=True)
    user = models.TextField(null=True)  # Who wrote it, or started that job.
    created_at = models.DateTimeField()

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="version_number")]

    def __str__(self) -> str:
        return f"{self.document.uri} version {self.number}"

    @property
    def content_type(self) -> str:
        return f"{self.media_type}; charset={self.charset}" if self.charset else self.media_type


class VisibilityChange(models.Model):
    """A job hid a document, or brought it back. With the job's versions, these tell all that it changed."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    job_id = models.BigIntegerField(db_index=True)
    hidden = models.BooleanField()
    version = models.PositiveIntegerField()  # The one that was hidden, or that came to show.
