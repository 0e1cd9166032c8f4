"""A site's inventory: every URL that its latest crawl met, and the links between them."""

from django.db import models

from pipelines.websites.models.site import Site


class Reason(models.TextChoices):
    """Why a URL is not simply migrated. A label that ends in a space is followed by a URL."""

    # What the crawl finds. These have no fixed wording: the row's note gives the cause.
    ERROR = "error", ""
    TOO_LARGE = "too-large", ""  # It failed, but is still on the old site, so links to it stay.
    LEFT_OUT = "left-out", ""
    OTHER_HOST = "other-host", ""
    MACHINERY = "machinery", ""  # A view, an action or an API's reply: a link to it is no link to content.
    UNWRITTEN = "unwritten", ""  # A wiki's page that does not exist yet.
    FEED = "feed", ""
    SMALLER_SIZE = "smaller-size", ""
    PROBE = "probe", ""
    BINNED = "binned", ""
    EARLIER_COPY = "earlier-copy", ""
    NOT_FETCHED = "not-fetched", "Not fetched: the crawl was stopped before its end."
    GONE = "gone", "No longer on the site."
    UNREACHED = "unreached", "The crawl no longer reaches it."
    # What planning finds.
    SAME = "same-content", "Same content as "
    PART = "further-page", "A further page of "
    OTHER_SIZE = "other-size", "Another size of "
    REDIRECTS = "redirects", "Redirects to "
    MERGED = "merged-by-decision", "Merged by decision into "
    SENT = "redirected-by-decision", "Redirected by decision to "
    DROPPED = "dropped-by-decision", "Dropped by decision."
    FOLLOWS_DROPPED = "follows-dropped", "It only leads to a page that is not migrated: "
    PRIVATE = "private", "Private: a stranger cannot fetch it."
    DESIGN = "design", "Part of the old design: no page's content uses it."
    REGENERATED = "regenerated", "The new site makes its own: "
    EMPTY_FEED = "empty-feed", "A feed, but the new site has no posts to make one of."
    REPLACED = "replaced", "The export has its own."


class SiteUrl(models.Model):
    """One URL of the old site, and what the crawl got from it."""

    class Status(models.TextChoices):
        STORED = "stored"  # Its document is to be used.
        REDIRECTED = "redirected"
        DROPPED = "dropped"
        FAILED = "failed"

    class Type(models.TextChoices):
        PAGE = "page", "Pages"
        POST = "post", "Posts"
        PART = "part", "Further pages"  # Of a page or a post.
        LISTING = "listing", "Listings"
        ATTACHMENT = "attachment", "Attachment pages"
        PICTURE = "picture", "Pictures"
        FILE = "file", "Files"
        DESIGN = "design", "Files of the design"
        REDIRECT = "redirect", "Redirects"
        ALIAS = "alias", "Other addresses"  # Such as a short link or a smaller size, which only stands for another URL.
        FAILED = "failed", "Failed"
        LEFT_OUT = "left-out", "Left out"

    ARTICLE_TYPES = (Type.PAGE, Type.POST)
    PAGE_TYPES = (*ARTICLE_TYPES, Type.PART, Type.LISTING, Type.ATTACHMENT)
    FILE_TYPES = (Type.PICTURE, Type.FILE)

    site = models.ForeignKey(Site, models.CASCADE, related_name="urls", db_index=False)
    job_id = models.BigIntegerField(default=0)  # The crawl that last met it.
    url = models.TextField()
    key = models.CharField(max_length=32)
    family = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.STORED)
    reason = models.CharField(max_length=30, blank=True)  # A `Reason`.
    note = models.TextField(blank=True)
    http_status = models.PositiveIntegerField(default=0)
    location = models.TextField(blank=True)  # Where it redirects to.
    via = models.TextField(blank=True, db_default="", default="")  # The URLs that it passes on the way, one a line.
    referrer = models.TextField(blank=True)  # The page on which the crawl met it.

    # What the latest audit found. It gives no type to CPF's own probes, nor to what lies unfetched on other hosts.
    type = models.CharField(max_length=10, blank=True, db_default="", default="")  # A `Type`.
    path = models.TextField(blank=True, db_default="", default="")  # With the host before it, if that is another.
    title = models.TextField(blank=True, db_default="", default="")
    template = models.TextField(blank=True, db_default="", default="")
    date = models.DateField(null=True)  # Of its last change, or else of its publication.
    words = models.PositiveIntegerField(null=True)
    size = models.BigIntegerField(null=True)
    views = models.BigIntegerField(null=True)  # Null until a table of page views is joined.
    findings = models.TextField(blank=True, db_default="", default="")  # Their codes, with spaces between them.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "key"], name="site_url_key")]
        indexes = [
            models.Index(fields=["site", "type"], name="site_url_type"),
            # Through the other two, SQLite would read a whole site's rows in several passes, or at random.
            models.Index(fields=["site"], name="site_url_site"),
        ]

    def __str__(self) -> str:
        return self.url


class Link(models.Model):
    """A link or an embed in a page's content. A join passes over one whose URL has left the inventory."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="links", db_index=False, db_constraint=False)
    source = models.ForeignKey(SiteUrl, models.DO_NOTHING, related_name="links", db_index=False, db_constraint=False)
    target = models.ForeignKey(
        SiteUrl, models.DO_NOTHING, related_name="backlinks", db_index=False, db_constraint=False
    )

    class Meta:
        indexes = [models.Index(fields=["site", "target"], name="link_target")]


class Evidence(models.Model):
    """What one of a URL's findings is about, such as the dead URL that it links to, or the title that it shares."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="evidence", db_index=False, db_constraint=False)
    url = models.ForeignKey(SiteUrl, models.DO_NOTHING, related_name="evidence", db_constraint=False)
    finding = models.CharField(max_length=30)
    detail = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["site", "finding"], name="evidence_finding")]
