"""Closing a migration's account, once all its pages are written."""

from collections.abc import Iterable

from django.db import transaction

from pipelines.sdk import ReportRow
from pipelines.websites.account.totals import Totals
from pipelines.websites.export.targets import Target
from pipelines.websites.models import MappedUrl
from pipelines.websites.planning.review import review_notes
from projects.db import bulk
from projects.db.storable import storable_json, storable_text

ACCOUNT = "account"  # The key in an item's origin under which its page's account reaches the job's report.


def settle_account(site: Target, rows: Iterable[ReportRow]) -> None:
    """Save the site's account, and each page's counts and what a person should look at."""
    accounts = [(site.by_source[row.uri], row.origin[ACCOUNT]) for row in rows if ACCOUNT in row.origin]
    accounts = sorted((each for each in accounts if each[0].is_written), key=lambda each: each[0].source_url)
    site.migration.account = Totals(accounts).settle()
    for address, _ in accounts:
        address.review = storable_text(review_notes(address))
    with transaction.atomic():
        changed = ((each.pk, each.review, storable_json(each.measures)) for each, _ in accounts)
        bulk.update(MappedUrl, "review measures", changed)
        site.migration.save(update_fields=["account"])
