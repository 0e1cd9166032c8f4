"""The model of a site: the site and its inventory, the entries that its pages hold, and each target's URL map."""

from pipelines.websites.models.cms import CmsRecord, PublishedItem
from pipelines.websites.models.decisions import Approval, SiteChange, SiteDecision
from pipelines.websites.models.entry import Comment, Entry, EntryType, Media, MenuItem, Term
from pipelines.websites.models.inventory import Evidence, Link, Reason, SiteUrl
from pipelines.websites.models.migration import MappedUrl, SiteMigration
from pipelines.websites.models.page_template import PageTemplate
from pipelines.websites.models.site import Site
from pipelines.websites.models.verification import Verification

__all__ = [
    "Approval", "CmsRecord", "Comment", "Entry", "EntryType", "Evidence", "Link", "MappedUrl", "Media", "MenuItem",
    "PageTemplate", "PublishedItem", "Reason", "Site", "SiteChange", "SiteDecision", "SiteMigration", "SiteUrl", "Term",
    "Verification",
]  # fmt: skip
