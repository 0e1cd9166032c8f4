from django.db import models

from projects.models import Project


class Receipt(models.Model):
    """What a stage last made of a document, and from what. `engine/receipts.py` says how it is used."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    work = models.CharField(max_length=100)  # The name of what was done.
    key = models.CharField(max_length=32)  # The document's. It is empty for work on the whole project.
    fingerprint = models.CharField(max_length=32)  # Of the document, as the stage left it.
    stamp = models.CharField(max_length=32)  # A digest of all else that went in. It is empty if that is not known.
    # What the steps kept: JSON, and any bytes. Both are compressed.
    note = models.BinaryField()
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "work", "key"], name="receipt_key")]

    def __str__(self) -> str:
        return f"{self.work} {self.key}"
