"""Pages that are old, and that nobody reads. It is judged anew whenever page views are joined."""

from datetime import date, timedelta

from pipelines.websites.audits.findings.base import Finding
from pipelines.websites.models import SiteUrl

MIN_YEARS, MIN_VIEWS = 2, 10
OLD_UNREAD = Finding(
    "old-unread", "Old and unread", f"Unchanged for {MIN_YEARS} years, and with under {MIN_VIEWS} page views."
)


def is_old_and_unread(kind: str, changed: date | None, views: int | None, today: date) -> bool:
    is_old = changed is not None and changed < today - timedelta(days=365 * MIN_YEARS)
    return kind in SiteUrl.ARTICLE_TYPES and is_old and views is not None and views < MIN_VIEWS
