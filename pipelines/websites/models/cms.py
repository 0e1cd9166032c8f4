"""What the old site's CMS says that it has, and what has been published to a new one."""

from django.db import models

from pipelines.websites.models.site import Site


class CmsRecord(models.Model):
    """What the old site's CMS said of one URL, when it was last read."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="cms_records", db_index=False)
    key = models.CharField(max_length=32)  # The same for every way of escaping the URL.
    url = models.TextField()
    counted_as = models.TextField(blank=True)  # One of the names in `Site.counts`.
    is_listed = models.BooleanField(default=False)  # The crawl takes it whether or not anything links to it.
    is_made = models.BooleanField(default=False)  # Its page is made from the record, and not fetched.
    leads_to = models.TextField(blank=True)  # The URL that it only stands for.
    entry = models.JSONField(default=dict)
    body = models.BinaryField(default=b"")  # Compressed HTML.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="cms_record_key")]

    def __str__(self) -> str:
        return self.url


class PublishedItem(models.Model):
    """A post, file, term, author, comment or menu item that has been published to a running WordPress."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="published", db_index=False)
    wordpress = models.TextField()  # The address of the site that has it.
    key = models.CharField(max_length=32)  # Made from `wordpress` and `name`.
    name = models.TextField()  # What tells it from the export's other items, and never changes.
    route = models.TextField()  # Its collection in the REST API.
    remote_id = models.BigIntegerField()
    url = models.TextField(blank=True)  # The address that WordPress gave it.
    sent = models.CharField(max_length=32)  # A digest of what was last sent,
    held = models.CharField(max_length=32)  # and one of what WordPress then held, by which edits there are known.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="published_item_key")]

    def __str__(self) -> str:
        return self.name
